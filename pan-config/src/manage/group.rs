//! The members that a new group gets.

use anyhow::{Result, bail};
use indexmap::IndexSet;

use crate::error::problem;
use crate::home::Home;
use crate::listing::Rows;
use crate::names::PluginId;
use crate::scope::Scope;
use crate::settings::groups::OFF;
use crate::state::Registry;
use crate::store::group::target_of;
use crate::store::targets::{Targets, is_glob};

/// A glob stays one, and so follows updates. Other targets are stored as toggles spell them.
pub fn members_for(home: &Home, registry: &Registry, scope: &Scope, typed: &[String]) -> Result<Vec<String>> {
    let mut members = IndexSet::new();
    for (target, on) in typed.iter().map(|member| target_of(member)) {
        let found = Targets { home, registry, scope, turning_on: on }.find(target)?;
        if found.iter().all(|subject| subject.kind() == "skill" && subject.pack().is_none()) {
            let message = format!("{target} is a native skill, and groups leave those alone");
            bail!(problem(message, "switch it with pan on or pan off"));
        }
        match is_glob(target) {
            true => drop(members.insert(member(target, on))),
            false => members.extend(found.iter().map(|subject| member(subject.name(), on))),
        }
    }
    Ok(members.into_iter().collect())
}

/// The fewest that bring exactly what the toggles of `rows` do.
pub fn members_of(rows: &Rows) -> Vec<String> {
    let mut members = IndexSet::new();
    for pack in &rows.packs {
        let mut note = |name: &str, on: bool, inherited: bool| {
            members.extend((on != inherited).then(|| member(name, on)))
        };
        let is_on = pack.decision.enabled;
        note(&pack.id, is_on, false);
        pack.plugins.iter().for_each(|plugin| note(&plugin.name, plugin.state.toggle.enabled, is_on));
        for skill in &pack.skills {
            let name = skill.plugin.as_deref().map(|plugin| PluginId { plugin, pack: &pack.id }.to_string());
            let plugin = pack.plugins.iter().find(|plugin| Some(&plugin.name) == name.as_ref());
            note(
                &skill.name,
                skill.state.toggle.enabled,
                plugin.map_or(is_on, |it| it.state.toggle.enabled) && !skill.opt_in,
            );
        }
    }
    members.into_iter().collect()
}

fn member(target: &str, on: bool) -> String {
    format!("{target}{}", if on { "" } else { OFF })
}
