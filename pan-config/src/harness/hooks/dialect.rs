//! What is particular to one harness's events, and to the answers that it reads.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use super::tools::Tools;
use crate::model::Translation;
use crate::model::hooks::{Event, Hook, Verdict};

/// The launch file with the events that a plugin has hooks for.
pub const EVENTS_FILE: &str = "events.json";

pub struct Dialect {
    /// Its name.
    pub harness: &'static str,
    pub events: &'static [Event],
    /// The tools and kinds of start that a matcher may name, and whose like it has without telling hooks.
    pub unreported: &'static [&'static str],
    /// What it cannot do for any hook on an event, as words that go before that hook's name.
    pub limits: &'static [(Event, &'static str)],
    /// Gives the fields of its message, other than a tool's name and input, Claude Code's names and values.
    /// A `tool_response` is text.
    pub read: fn(&mut Map<String, Value>),
    pub tools: Tools,
    /// It is given a verdict that asks nothing of it that it cannot do.
    pub answer: fn(Event, &Verdict) -> Value,
    /// Whether it can ask the user about a call.
    pub can_ask: bool,
    /// Whether its agent's commands can be given variables once it runs.
    pub takes_variables: bool,
    /// Whether plugins recognise it, and leave `hookSpecificOutput` out of their answers.
    pub gets_flat_answers: bool,
    /// Whether it starts the bridge in the session's directory.
    pub starts_in_session: bool,
}

impl Dialect {
    /// The event at which the bridge runs `hook`, if it does.
    pub fn event_of(&self, hook: &Hook) -> Option<Event> {
        Event::named(&hook.event).filter(|event| hook.command.is_some() && self.events.contains(event))
    }

    pub fn events_of(&self, hooks: &[Hook]) -> BTreeSet<Event> {
        hooks.iter().filter_map(|hook| self.event_of(hook)).collect()
    }

    /// Tells launches which events `hooks` wait for.
    pub fn subscribe(&self, hooks: &[Hook], translation: &mut Translation) {
        let events = self.events_of(hooks);
        if !events.is_empty() {
            translation.launch_files.push((EVENTS_FILE.into(), json!(events).to_string()));
        }
    }
}

/// An object with those of `fields` that have any text.
pub fn text_fields(fields: &[(&str, &str)]) -> Value {
    let filled = fields.iter().filter(|(_, text)| !text.is_empty());
    Value::Object(filled.map(|(key, text)| ((*key).to_owned(), (*text).into())).collect())
}
