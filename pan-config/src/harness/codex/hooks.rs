//! A plugin's hooks in the form that Codex runs, with the hashes by which it knows them as trusted.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use crate::harness::shell::{self, Exec};
use crate::model::{Bundle, PartKind, Plugin};
use crate::text::{sha256, shell_word};

pub const FILE: &str = "hooks/hooks.json";

struct Event {
    name: &'static str,
    /// As it stands in the key of a trusted hook.
    key: &'static str,
    has_matcher: bool,
    /// In seconds: the default, and the most that Codex allows.
    timeout: (u64, u64),
}

const fn event(name: &'static str, key: &'static str) -> Event {
    Event { name, key, has_matcher: true, timeout: (600, u64::MAX) }
}

const EVENTS: &[Event] = &[
    event("SessionStart", "session_start"),
    Event { timeout: (1, 3), ..event("SessionEnd", "session_end") },
    Event { has_matcher: false, ..event("UserPromptSubmit", "user_prompt_submit") },
    event("PreToolUse", "pre_tool_use"),
    event("PermissionRequest", "permission_request"),
    event("PostToolUse", "post_tool_use"),
    event("PreCompact", "pre_compact"),
    event("PostCompact", "post_compact"),
    event("SubagentStart", "subagent_start"),
    event("SubagentStop", "subagent_stop"),
    Event { has_matcher: false, ..event("Stop", "stop") },
];

struct Hook<'a> {
    event: &'a str,
    matcher: Option<&'a str>,
    config: &'a Value,
}

/// Those that the plugin declares for Codex, or else all.
fn declared(part: Option<&Value>) -> Vec<Hook<'_>> {
    let events = part.and_then(|part| part.get("codex").unwrap_or(&part["hooks"]).as_object());
    let mut hooks = Vec::new();
    for (event, groups) in events.into_iter().flatten() {
        for group in groups.as_array().into_iter().flatten() {
            let configs = group["hooks"].as_array().into_iter().flatten();
            hooks.extend(configs.map(|config| Hook { event, matcher: group["matcher"].as_str(), config }));
        }
    }
    hooks
}

impl Hook<'_> {
    /// Its event and its line of shell. Codex ignores `if`, and so would run that hook too often.
    fn translated(&self, plugin: &Plugin) -> Option<(&'static Event, String)> {
        let Self { config, .. } = self;
        (config["shell"].is_null() || config["shell"] == "bash").then_some(())?;
        let event = EVENTS.iter().find(|event| event.name == self.event)?;
        let command =
            config["command"].as_str().filter(|_| config["type"] == "command" && config["if"].is_null())?;
        Some((
            event,
            if config["args"].is_array() { Exec::new(plugin).line(config)? } else { command.to_owned() },
        ))
    }
}

/// The content of [`FILE`], and each hook's hash by the end of its key.
pub fn translate(bundle: &Bundle<'_>) -> (Value, BTreeMap<String, String>) {
    let (mut events, mut hashes) = (BTreeMap::<_, Vec<Value>>::new(), BTreeMap::new());
    for hook in declared(bundle.parts.get(&PartKind::Hooks)) {
        let Some((event, line)) = hook.translated(bundle.plugin) else { continue };
        let (usual, longest) = event.timeout;
        let mut handler = json!({
            "type": "command",
            "command": format!("{} -c {}", hook.config["shell"].as_str().unwrap_or("sh"), shell_word(&shell::script(bundle, &line))),
            "async": hook.config["async"] == true,
            "timeout": hook.config["timeout"].as_u64().unwrap_or(usual).clamp(1, longest),
        });
        if let Some(message) = hook.config["statusMessage"].as_str() {
            handler["statusMessage"] = message.into();
        }
        let mut group = Map::from_iter([("hooks".to_owned(), json!([handler]))]);
        group.extend(
            hook.matcher.filter(|_| event.has_matcher).map(|matcher| ("matcher".to_owned(), matcher.into())),
        );
        let groups = events.entry(event.name).or_default();
        hashes.insert(format!("{FILE}:{}:{}:0", event.key, groups.len()), hash(event, group.clone()));
        groups.push(group.into());
    }
    (json!({"hooks": events}), hashes)
}

/// The recipe is internal to Codex. A test holds it against what the real one lists.
fn hash(event: &Event, mut group: Map<String, Value>) -> String {
    group.insert("event_name".into(), event.key.into());
    let mut identity = Value::from(group);
    identity.sort_all_objects();
    format!("sha256:{}", sha256(identity.to_string()))
}

pub fn untranslated(plugin: &Plugin) -> Vec<String> {
    let part = plugin.parts.get(&PartKind::Hooks);
    let lost = declared(part).into_iter().filter(|hook| hook.translated(plugin).is_none());
    let mut lost: Vec<_> = lost.map(|hook| format!("a {} hook", hook.event)).collect();
    lost.dedup();
    lost.extend(part.filter(|part| !part["modules"][0].is_null()).map(|_| "the hook modules".to_owned()));
    lost.extend(
        part.filter(|part| part.get("codex").is_some_and(|own| *own != part["hooks"]))
            .map(|_| "the Claude Code hooks".to_owned()),
    );
    lost
}
