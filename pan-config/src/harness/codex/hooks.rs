//! A plugin's hooks in the form that Codex runs, with the hashes by which it knows them as trusted.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use crate::harness::hooks::{self, ShellLine};
use crate::harness::shell;
use crate::model::hooks::{Hook, Hooks};
use crate::model::{Bundle, Plugin};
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
fn declared(hooks: &Hooks) -> &[Hook] {
    hooks.for_codex.as_ref().unwrap_or(&hooks.declared)
}

fn translated(hook: &Hook, plugin: &Plugin) -> Option<(&'static Event, ShellLine)> {
    let event = EVENTS.iter().find(|event| event.name == hook.event)?;
    Some((event, ShellLine::of(hook, plugin)?))
}

/// The content of [`FILE`], and each hook's hash by the end of its key.
pub fn translate(bundle: &Bundle<'_>) -> (Value, BTreeMap<String, String>) {
    let mut events = BTreeMap::<_, Vec<Value>>::new();
    let mut hashes = BTreeMap::new();
    for hook in declared(&bundle.hooks) {
        let Some((event, ShellLine { shell, line })) = translated(hook, bundle.plugin) else { continue };

        let (usual, longest) = event.timeout;
        let mut handler = json!({
            "type": "command",
            "command": format!("{shell} -c {}", shell_word(&shell::script(bundle, &line))),
            "async": hook.is_async,
            "timeout": hook.timeout_seconds.unwrap_or(usual).clamp(1, longest),
        });
        if let Some(message) = hook.status_message.as_deref() {
            handler["statusMessage"] = message.into();
        }

        let mut group = Map::from_iter([("hooks".to_owned(), json!([handler]))]);
        if let Some(matcher) = hook.matcher.as_deref().filter(|_| event.has_matcher) {
            group.insert("matcher".into(), matcher.into());
        }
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
    let all = Hooks::of(plugin);
    let lost = declared(&all).iter().filter(|hook| translated(hook, plugin).is_none());
    let mut lost = hooks::describe_lost(lost, all.has_modules);
    if declared(&all) != all.declared {
        lost.push("the Claude Code hooks".into());
    }
    lost
}
