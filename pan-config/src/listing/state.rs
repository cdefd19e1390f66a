//! Whether a row is on, and why.

use std::fmt::{self, Display};

use indexmap::IndexMap;
use serde::Serialize;

use crate::harness::Harness;
use crate::resolve::Outcome;
use crate::state::Decision;

/// Whether the first harness that could have a row gets it, and which of the others differ.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct State {
    #[serde(flatten)]
    pub decision: Decision,
    /// Where that is not what the toggles say.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The harnesses in which it is the other way round, each with the reason if that is not the toggles.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub differs_in: IndexMap<&'static str, Option<String>>,
    #[serde(skip)]
    pub toggle: Decision,
    /// The one that `decision` is about.
    #[serde(skip)]
    pub(super) harness: Option<Harness>,
}

impl State {
    pub(super) fn of(toggle: Decision) -> Self {
        Self { decision: toggle, reason: None, differs_in: IndexMap::new(), toggle, harness: None }
    }

    pub(super) fn record(&mut self, harness: Harness, Outcome { decision, reason }: Outcome) {
        if self.harness.is_none() {
            (self.harness, self.decision, self.reason) = (Some(harness), decision, reason);
        } else if decision.enabled != self.is_on() {
            self.differs_in.insert(harness.name(), reason);
        }
    }

    pub fn is_on(&self) -> bool {
        self.decision.enabled
    }

    pub fn is_on_in(&self, harness: Harness) -> bool {
        self.is_on() != self.differs_in.contains_key(harness.name())
    }
}

impl Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.reason {
            Some(_) if !self.is_on() => write!(f, "left out, though {}", self.toggle),
            _ => self.decision.fmt(f),
        }
    }
}
