//! What a harness cannot do of a plugin's hooks, in the words of a preview.

use super::dialect::Dialect;
use crate::model::Plugin;
use crate::model::hooks::{Hook, Hooks, Timing};
use crate::text::enumerated;

pub const MODULES: &str = "the hook modules";

impl Dialect {
    pub fn untranslated(&self, plugin: &Plugin) -> Vec<String> {
        let Hooks { declared, has_modules, .. } = Hooks::of(plugin);
        let mut lost: Vec<_> = declared.iter().flat_map(|hook| self.losses(hook)).collect();
        if plugin.reads_transcript && declared.iter().any(|hook| self.event_of(hook).is_some()) {
            lost.push("Claude Code's kind of transcript for the hooks".into());
        }
        if has_modules {
            lost.push(MODULES.into());
        }
        lost
    }

    fn losses(&self, hook: &Hook) -> Vec<String> {
        let Some(event) = self.event_of(hook) else { return vec![label(hook)] };

        let limits = self.limits.iter().filter(|(limited, _)| *limited == event);
        let mut lost: Vec<_> = limits.map(|(_, limit)| format!("{limit} {}", label(hook))).collect();
        let unreported = self.unreported_to(hook);
        if !unreported.is_empty() {
            lost.push(format!("a {} hook for {}", hook.event, enumerated(unreported, "and")));
        }
        match hook.timing {
            Timing::Awaited => {}
            Timing::Async => lost.push(format!("the late answer of {}", label(hook))),
            Timing::Rewake => lost.push(format!("the background run of {}", label(hook))),
        }
        lost
    }

    fn unreported_to<'a>(&self, hook: &'a Hook) -> Vec<&'a str> {
        let conditional_tool = hook.condition.as_deref().and_then(|rule| rule.split('(').next());
        let named = conditional_tool.or(hook.matcher.as_deref()).unwrap_or_default();
        let mut names: Vec<_> = named.split(|c: char| !c.is_alphanumeric() && c != '_').collect();

        // A harness without `clear` starts a new session instead.
        if names.contains(&"startup") {
            names.retain(|name| *name != "clear");
        }
        names.retain(|name| self.unreported.contains(name));
        names
    }
}

/// As in `a PreToolUse prompt hook for Bash`.
pub fn label(hook: &Hook) -> String {
    let mut label = match hook.kind.as_str() {
        "command" => format!("a {} hook", hook.event),
        kind => format!("a {} {kind} hook", hook.event),
    };
    if let Some(subject) = hook.condition.as_ref().or(hook.matcher.as_ref()).filter(|it| !it.is_empty()) {
        label += &format!(" for {subject}");
    }
    label
}
