//! A row for each hook event and each server of a plugin.

use indexmap::IndexMap;
use serde::Serialize;

use super::State;
use crate::harness::Harness;
use crate::model::{PartKind, Plugin, split_part};
use crate::names::{PackId, PluginId};
use crate::resolve::Outcome;
use crate::state::Item;
use crate::store::consent::CodeStates;

#[derive(Debug, Serialize)]
pub struct PartRow {
    /// `plugin@pack`.
    pub plugin: String,
    pub kind: PartKind,
    /// Of the event, or of the server.
    pub name: String,
    /// What `pan off` takes: `pack/hooks/EVENT`, or for a namesake `pack/plugin:hooks/EVENT`.
    pub target: String,
    #[serde(flatten)]
    pub state: State,
    /// By harness, what of it does not arrive.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub losses: IndexMap<&'static str, Vec<String>>,
    /// The names that a toggle may have for it, the most exact first.
    #[serde(skip)]
    pub spellings: Vec<String>,
    /// Its plugin, with no other part.
    #[serde(skip)]
    alone: Plugin,
}

impl PartRow {
    /// `part` is `hooks/EVENT` or `servers/NAME`.
    pub(super) fn new(pack: &PackId, plugin: &Plugin, part: &str, is_unique: bool, state: State) -> Self {
        let (kind, name) = split_part(part);
        let prefix = if is_unique { String::new() } else { format!("{}:", plugin.name) };
        let item = Item { plugin: Some(&plugin.name), ..Item::named(part) };
        Self {
            plugin: PluginId { plugin: &plugin.name, pack }.to_string(),
            kind,
            name: name.to_owned(),
            target: format!("{pack}/{prefix}{part}"),
            state,
            losses: IndexMap::new(),
            spellings: item.spellings().map(|name| format!("{pack}/{name}")).collect(),
            alone: plugin.with_part_alone(part),
        }
    }

    /// Its plugin's name in its pack.
    pub fn owner(&self) -> &str {
        &self.alone.name
    }

    /// `of_plugin` is what became of it as a part of its plugin.
    pub(super) fn record(&mut self, harness: Harness, of_plugin: Outcome, code: &CodeStates) {
        if !code.allows_own(self.owner()) {
            self.alone.own.clear();
        }
        let toggle = self.state.toggle_in(harness);
        let lost = harness.untranslated(&self.alone);
        if !lost.is_empty() {
            self.losses.insert(harness.name(), lost);
        }
        let outcome = if !of_plugin.decision.enabled {
            of_plugin
        } else if !code.allows(self.owner()) {
            Outcome::against(toggle, "its code is withheld")
        } else if !harness.runs_any(&self.alone) {
            Outcome::against(toggle, format!("{} cannot run it", harness.facts().title))
        } else {
            of_plugin
        };
        self.state.record(harness, outcome);
    }
}
