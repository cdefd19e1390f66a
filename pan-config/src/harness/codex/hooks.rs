//! A plugin's hooks in the form that Codex runs, with the hashes by which it knows them as trusted.

use crate::harness::hooks::{self, Hook};
use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use crate::harness::shell::{self};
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

/// Those that the plugin declares for Codex, or else all.
fn declared(part: Option<&Value>) -> Vec<Hook<'_>> {
    hooks::listed(part.map(|part| part.get("codex").unwrap_or(&part["hooks"])))
}

/// Its event and its line of shell.
fn translated(hook: &Hook<'_>, plugin: &Plugin) -> Option<(&'static Event, String)> {
    EVENTS.iter().find(|event| event.name == hook.event).zip(hook.line(plugin))
}

/// The content of [`FILE`], and each hook's hash by the end of its key.
pub fn translate(bundle: &Bundle<'_>) -> (Value, BTreeMap<String, String>) {
    let (mut events, mut hashes) = (BTreeMap::<_, Vec<Value>>::new(), BTreeMap::new());
    for hook in declared(bundle.parts.get(&PartKind::Hooks)) {
        let Some((event, line)) = translated(&hook, bundle.plugin) else { continue };
        let (usual, longest) = event.timeout;
        let mut handler = json!({
            "type": "command",
            "command": format!("{} -c {}", hook.shell(), shell_word(&shell::script(bundle, &line))),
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
    let lost = declared(part).into_iter().filter(|hook| translated(hook, plugin).is_none());
    let mut lost = hooks::describe_lost(lost, part);
    lost.extend(
        part.filter(|part| part.get("codex").is_some_and(|own| *own != part["hooks"]))
            .map(|_| "the Claude Code hooks".to_owned()),
    );
    lost
}
