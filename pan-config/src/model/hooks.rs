//! A plugin's hooks, by Claude Code's contract.

use serde_json::Value;

use super::plugin::{PartKind, Plugin};
use super::program::Program;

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
    pub shell: Shell,
    /// `None` for a hook that asks a model or a server, and for a malformed one.
    pub command: Option<Command>,
    pub timeout_seconds: Option<u64>,
    pub is_async: bool,
    pub status_message: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shell {
    Sh,
    Bash,
    /// Such as PowerShell.
    Other,
}

#[derive(Debug, PartialEq)]
pub enum Command {
    /// For its shell.
    Line(String),
    Program(Program),
}

impl Hooks {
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
        let shell = match &config["shell"] {
            Value::Null => Shell::Sh,
            name if name == "bash" => Shell::Bash,
            _ => Shell::Other,
        };
        Self {
            event: event.to_owned(),
            matcher: matcher.map(str::to_owned),
            condition,
            shell,
            command: Command::read(config),
            timeout_seconds: config["timeout"].as_u64(),
            is_async: config["async"] == true,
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
        config["command"].as_str().map(|line| Self::Line(line.to_owned()))
    }
}
