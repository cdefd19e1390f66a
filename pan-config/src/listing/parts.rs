//! A row for each hook event and each server of a plugin.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::{Value, json};

use super::State;
use crate::harness::Harness;
use crate::model::{PartKind, Plugin};
use crate::resolve::Outcome;
use crate::state::Decision;

/// The kinds that have rows, each with the keys under which its part has one entry for each.
const KINDS: [(PartKind, &[&str]); 2] =
    [(PartKind::Hooks, &["hooks", "codex"]), (PartKind::McpServers, &["servers"])];

#[derive(Debug, Serialize)]
pub struct PartRow {
    /// `plugin@pack`.
    pub plugin: String,
    pub kind: PartKind,
    /// Of the event, or of the server.
    pub name: String,
    #[serde(flatten)]
    pub state: State,
    /// By harness, what of it does not arrive.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub losses: IndexMap<&'static str, Vec<String>>,
    /// Its plugin, with no other part.
    #[serde(skip)]
    alone: Plugin,
}

impl PartRow {
    /// `id` and `toggle` are those of the plugin.
    pub(super) fn all_of(plugin: &Plugin, id: &str, toggle: Decision) -> Vec<Self> {
        let mut rows = Vec::new();
        for (kind, keys) in KINDS {
            let Some(part) = plugin.parts.get(&kind) else { continue };
            for name in part[keys[0]].as_object().into_iter().flat_map(|entries| entries.keys()) {
                let parts = [(kind, only(name, part, keys))].into();
                let alone = Plugin { parts, own: BTreeMap::new(), ..plugin.clone() };
                rows.push(Self {
                    plugin: id.into(),
                    kind,
                    name: name.clone(),
                    state: State::of(toggle),
                    losses: IndexMap::new(),
                    alone,
                });
            }
        }
        rows
    }

    /// Its plugin's name in its pack.
    pub fn owner(&self) -> &str {
        &self.alone.name
    }

    /// `of_plugin` is what became of its plugin.
    pub(super) fn record(&mut self, harness: Harness, of_plugin: Outcome, is_allowed: bool) {
        let lost = harness.untranslated(&self.alone);
        if !lost.is_empty() {
            self.losses.insert(harness.name(), lost);
        }
        let outcome = if !of_plugin.decision.enabled {
            of_plugin
        } else if !is_allowed {
            Outcome::against(self.state.toggle, "its code is withheld")
        } else if !harness.runs_any(&self.alone) {
            Outcome::against(self.state.toggle, format!("{} cannot run it", harness.facts().title))
        } else {
            of_plugin
        };
        self.state.record(harness, outcome);
    }
}

/// `part`, with the entry `name` alone under each of its `keys`.
fn only(name: &str, part: &Value, keys: &[&str]) -> Value {
    let mut narrowed = json!({});
    for key in keys {
        if let Some(entries) = part[key].as_object() {
            let kept = entries.iter().filter(|(other, _)| *other == name);
            narrowed[key] = kept.map(|(name, entry)| (name.clone(), entry.clone())).collect();
        }
    }
    narrowed
}
