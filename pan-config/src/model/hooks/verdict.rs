//! What hooks have to say about an event.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

use super::event::Event;

/// From the mildest to the strictest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Decision {
    /// The harness goes by its own rules.
    #[default]
    Undecided,
    Allow,
    Ask,
    Block,
}

/// Each of its texts is empty if there is nothing to say.
#[derive(Debug, Default, Serialize)]
pub struct Verdict {
    pub decision: Decision,
    pub reason: String,
    /// Why the agent has to stop working altogether.
    pub halt: String,
    /// For the model.
    pub context: String,
    /// For the user.
    pub notice: String,
    /// What the tool gets in place of its input.
    pub input: Option<Value>,
    /// What the model gets in place of the tool's output.
    pub output: Option<String>,
    /// For the agent's commands from now on.
    pub variables: BTreeMap<String, String>,
}

impl Verdict {
    pub fn block(reason: String) -> Self {
        Self { decision: Decision::Block, reason, ..Self::default() }
    }

    pub fn notice(notice: String) -> Self {
        Self { notice, ..Self::default() }
    }

    /// That of hooks which could not be run. A guard fails closed.
    pub fn failure(event: Event, why: &str) -> Self {
        let text = format!("pan could not run the {event} hooks of a plugin: {why}");
        if event.is_guard() { Self::block(text) } else { Self::notice(text) }
    }

    /// The stricter decision stands, and all else adds up.
    pub fn merge(&mut self, other: Self) {
        if other.decision > self.decision {
            self.decision = other.decision;
            self.reason = other.reason;
        } else if other.decision == self.decision {
            add_line(&mut self.reason, &other.reason);
        }

        add_line(&mut self.halt, &other.halt);
        add_line(&mut self.context, &other.context);
        add_line(&mut self.notice, &other.notice);
        self.input = other.input.or(self.input.take());
        self.output = other.output.or(self.output.take());
        self.variables.extend(other.variables);
    }

    /// Withdraws the decision, and returns its reason.
    pub fn undecide(&mut self) -> String {
        self.decision = Decision::Undecided;
        std::mem::take(&mut self.reason)
    }
}

fn add_line(text: &mut String, line: &str) {
    if !text.is_empty() && !line.is_empty() {
        text.push('\n');
    }
    text.push_str(line);
}
