//! Declaring hooks to Codex, with the hashes by which it knows them as trusted.
//!
//! They go in overrides and not in the plugin, whose hooks Codex stops once a file is added to it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::dialect::DIALECT;
use super::overrides::Overrides;
use crate::harness::Draft;
use crate::harness::hooks::{Invocation, MODULES, TIMEOUT_SECONDS, label};
use crate::model::hooks::{Event, Hook, Hooks, Timing};
use crate::model::{Bundle, Mount, Plugin, Translation};
use crate::text::{quoted, sha256};

/// Where Codex says that a hook from an override is declared.
const SOURCE: &str = "/<session-flags>/config.toml";

/// The most that Codex allows as it ends.
const LAST_SECONDS: u64 = 3;

/// One hook, as Codex runs it.
#[derive(Serialize, Deserialize)]
pub struct Handler {
    event: Event,
    matcher: Option<String>,
    command: String,
    seconds: u64,
    is_async: bool,
    status_message: Option<String>,
}

/// The hooks that the plugin declares for Codex. Without such a declaration, the bridge gets its others.
pub fn translate(bundle: &Bundle<'_>, translation: &mut Translation) -> Vec<Handler> {
    let Some(own) = &bundle.hooks.for_codex else {
        DIALECT.subscribe(&bundle.hooks.declared, translation);
        return Vec::new();
    };

    let mut handlers = Vec::new();
    for (number, hook) in own.iter().enumerate() {
        let Some(event) = event_of_own(hook) else { continue };
        let command = Invocation::own_line(&DIALECT, &bundle.bridge, event, &bundle.launch_dir, number);
        handlers.push(Handler {
            matcher: hook.matcher.clone().filter(|_| event.matched_field().is_some()),
            is_async: hook.timing == Timing::Async,
            status_message: hook.status_message.clone(),
            ..Handler::new(event, command, hook.timeout.map_or(600, |timeout| timeout.as_secs()))
        });
    }
    handlers
}

/// Codex does not know `if`, and would run such a hook too often.
fn event_of_own(hook: &Hook) -> Option<Event> {
    DIALECT.event_of(hook).filter(|_| hook.condition.is_none())
}

pub fn untranslated(plugin: &Plugin) -> Vec<String> {
    let Hooks { for_codex: Some(own), has_modules, .. } = Hooks::of(plugin) else {
        return DIALECT.untranslated(plugin);
    };
    let lost = own.iter().filter(|hook| event_of_own(hook).is_none()).map(label);
    lost.chain(has_modules.then(|| MODULES.into())).collect()
}

/// Those that start the bridge.
pub fn bridged(draft: &mut Draft<'_>, mount: &Mount) -> Vec<Handler> {
    let invocations = Invocation::all(&DIALECT, draft, Some(mount)).into_iter();
    invocations.map(|(event, invocation)| Handler::new(event, invocation.line(), TIMEOUT_SECONDS)).collect()
}

/// The user has allowed these hooks already, so Codex is told that they are trusted, for this launch.
pub fn overrides(handlers: &[Handler], theirs: &Overrides) -> Vec<String> {
    if handlers.is_empty() {
        return Vec::new();
    }

    let mut events = BTreeMap::new();
    let mut trusted = theirs.trusted_hooks();
    for handler in handlers {
        let event = handler.event;
        let groups = events.entry(event).or_insert_with(|| theirs.hook_groups(&event.to_string()));
        let key = format!("{SOURCE}:{}:{}:0", snake_case(event), groups.len());
        trusted.push(format!("{}={{trusted_hash={}}}", quoted(&key), quoted(&handler.hash())));
        groups.push(handler.to_toml());
    }

    let declared = events.iter().map(|(event, groups)| format!("hooks.{event}=[{}]", groups.join(",")));
    declared.chain([format!("hooks.state={{{}}}", trusted.join(","))]).collect()
}

impl Handler {
    fn new(event: Event, command: String, seconds: u64) -> Self {
        let longest = if event == Event::SessionEnd { LAST_SECONDS } else { u64::MAX };
        let seconds = seconds.clamp(1, longest);
        Self { event, matcher: None, command, seconds, is_async: false, status_message: None }
    }

    /// A group that holds it alone.
    fn to_toml(&self) -> String {
        let optional = |key: &str, text: &Option<String>| match text {
            Some(text) => format!(",{key}={}", quoted(text)),
            None => String::new(),
        };
        format!(
            "{{hooks=[{{type=\"command\",command={},timeout={},async={}{}}}]{}}}",
            quoted(&self.command),
            self.seconds,
            self.is_async,
            optional("statusMessage", &self.status_message),
            optional("matcher", &self.matcher),
        )
    }

    /// The recipe is internal to Codex. A test holds it against what the real one lists.
    fn hash(&self) -> String {
        let mut hook = json!({"type": "command", "command": self.command, "timeout": self.seconds, "async": self.is_async});
        if let Some(message) = &self.status_message {
            hook["statusMessage"] = json!(message);
        }

        let mut identity = json!({"event_name": snake_case(self.event), "hooks": [hook]});
        if let Some(matcher) = &self.matcher {
            identity["matcher"] = json!(matcher);
        }
        identity.sort_all_objects();
        format!("sha256:{}", sha256(identity.to_string()))
    }
}

fn snake_case(event: Event) -> String {
    let mut name = String::new();
    for c in event.to_string().chars() {
        if c.is_ascii_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(c.to_ascii_lowercase());
    }
    name
}
