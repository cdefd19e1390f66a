//! Whether a row is on, and why.

use std::fmt::{self, Display};

use indexmap::IndexMap;
use serde::Serialize;

use crate::harness::Harness;
use crate::resolve::Outcome;
use crate::settings::Setting;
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
    /// What the toggles say in each harness, unless they say the same in all.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub toggles: IndexMap<&'static str, Decision>,
    /// What they say in the harness that `decision` is about.
    #[serde(skip)]
    pub toggle: Decision,
    /// The one that `decision` is about.
    #[serde(skip)]
    pub(super) harness: Option<Harness>,
}

impl State {
    pub(super) fn of(toggle_in: impl Fn(Harness) -> Decision) -> Self {
        let toggle = toggle_in(Harness::DEFAULT);
        let mut toggles = IndexMap::new();
        if Harness::all().any(|harness| harness != Harness::DEFAULT && toggle_in(harness) != toggle) {
            toggles.extend(Harness::all().map(|harness| (harness.name(), toggle_in(harness))));
        }
        Self { decision: toggle, reason: None, differs_in: IndexMap::new(), toggles, toggle, harness: None }
    }

    pub fn toggle_in(&self, harness: Harness) -> Decision {
        self.toggles.get(harness.name()).copied().unwrap_or(self.toggle)
    }

    /// Whether the toggles have it on in any harness.
    pub fn is_wanted(&self) -> bool {
        Harness::all().any(|harness| self.toggle_in(harness).enabled)
    }

    /// Whether it is on, or is off only by the toggles of the harness that reports speak of.
    pub fn is_on_somewhere(&self) -> bool {
        self.is_on() || (!self.toggle.enabled && self.is_wanted())
    }

    /// `off in codex, pi`, for the harnesses whose toggles say something else.
    pub fn elsewhere(&self) -> Option<String> {
        let mut others = Vec::new();
        for setting in [Setting::On, Setting::Manual, Setting::Off] {
            let its = self.toggles.iter().filter(|(_, toggle)| toggle.setting() == setting);
            let harnesses: Vec<_> = its.map(|(harness, _)| *harness).collect();
            if setting != self.toggle.setting() && !harnesses.is_empty() {
                others.push(format!("{} in {}", setting.word(), harnesses.join(", ")));
            }
        }
        (!others.is_empty()).then(|| others.join("; "))
    }

    /// What a table says in place of a description.
    pub fn remark(&self) -> Option<String> {
        let remarks: Vec<_> = self.reason.clone().into_iter().chain(self.elsewhere()).collect();
        (!remarks.is_empty()).then(|| remarks.join("; "))
    }

    pub(super) fn record(&mut self, harness: Harness, Outcome { decision, reason }: Outcome) {
        if self.harness.is_none() {
            self.toggle = self.toggle_in(harness);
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
        }?;
        self.elsewhere().map_or(Ok(()), |elsewhere| write!(f, ", but {elsewhere}"))
    }
}
