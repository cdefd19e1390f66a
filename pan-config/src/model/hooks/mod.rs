//! A plugin's hooks, by Claude Code's contract.

mod event;
mod verdict;

use std::time::Duration;

pub use event::Event;
use serde_json::Value;
pub use verdict::{Decision, Verdict};

use super::plugin::{PartKind, Plugin};
use super::program::Program;

/// No hook runs for longer, whatever its `timeout`.
pub const LONGEST_TIMEOUT: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Debug, Default)]
pub struct Hooks {
    /// In the order in which they are declared.
    pub declared: Vec<Hook>,
    /// Those that Codex gets in their place, if the plugin has any of its own for Codex.
    pub for_codex: Option<Vec<Hook>>,
    /// Whether it also has hooks in JavaScript, which only Claude Code loads.
    pub has_modules: bool,
}

#[derive(Debug, PartialEq)]
pub struct Hook {
    pub event: String,
    /// Which tools, or which kinds of the event, it is for.
    pub matcher: Option<String>,
    /// Its `if`: a permission rule that narrows the matcher.
    pub condition: Option<String>,
    /// Its `type`: `command`, or one that asks a model or a server.
    pub kind: String,
    /// `None` for any other kind, for a shell such as PowerShell, and for a malformed one.
    pub command: Option<Command>,
    pub timeout: Option<Duration>,
    pub timing: Timing,
    /// Its `onFailure`: whether a crash or a timeout counts as exit code 2.
    pub blocks_on_failure: bool,
    pub status_message: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Timing {
    Awaited,
    /// `async`: in the background.
    Async,
    /// `asyncRewake`: in the background, and exit code 2 wakes the agent.
    Rewake,
}

#[derive(Debug, PartialEq)]
pub enum Command {
    Line { shell: &'static str, line: String },
    Program(Program),
}

impl Hooks {
    /// Those that are meant for the harness with this name.
    pub fn meant_for(&self, harness: &str) -> &[Hook] {
        self.for_codex.as_ref().filter(|_| harness == "codex").unwrap_or(&self.declared)
    }

    pub fn of(plugin: &Plugin) -> Self {
        let Some(part) = plugin.parts.get(&PartKind::Hooks) else { return Self::default() };
        Self {
            declared: read_events(&part["hooks"]),
            for_codex: part.get("codex").map(read_events),
            has_modules: !part["modules"][0].is_null(),
        }
    }
}

fn read_events(events: &Value) -> Vec<Hook> {
    let mut hooks = Vec::new();
    for (event, groups) in events.as_object().into_iter().flatten() {
        for group in groups.as_array().into_iter().flatten() {
            for config in group["hooks"].as_array().into_iter().flatten() {
                hooks.push(Hook::read(event, group["matcher"].as_str(), config));
            }
        }
    }
    hooks
}

impl Hook {
    fn read(event: &str, matcher: Option<&str>, config: &Value) -> Self {
        let condition = match &config["if"] {
            Value::Null => None,
            Value::String(rule) => Some(rule.clone()),
            // It matches nothing, and still is a condition.
            malformed => Some(malformed.to_string()),
        };
        let timing = if config["asyncRewake"] == true {
            Timing::Rewake
        } else if config["async"] == true {
            Timing::Async
        } else {
            Timing::Awaited
        };
        let seconds = config["timeout"].as_f64().filter(|seconds| *seconds > 0.0);

        Self {
            event: event.to_owned(),
            matcher: matcher.map(str::to_owned),
            condition,
            kind: config["type"].as_str().unwrap_or("malformed").to_owned(),
            command: Command::read(config),
            timeout: seconds
                .map(|seconds| Duration::from_secs_f64(seconds.min(LONGEST_TIMEOUT.as_secs_f64()))),
            timing,
            blocks_on_failure: config["onFailure"] == "block",
            status_message: config["statusMessage"].as_str().map(str::to_owned),
        }
    }
}

impl Command {
    fn read(config: &Value) -> Option<Self> {
        if config["type"] != "command" {
            return None;
        }
        if config["args"].is_array() {
            return Program::read(config).map(Self::Program);
        }

        let shell = match &config["shell"] {
            Value::Null => "sh",
            name if name == "bash" => "bash",
            _ => return None,
        };
        // Claude Code puts no option into a line, where the shell would run its value.
        let line = config["command"].as_str().filter(|line| !line.contains("${user_config."))?;
        Some(Self::Line { shell, line: line.to_owned() })
    }
}
