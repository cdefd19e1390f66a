//! The members that a new group gets.

use anyhow::{Result, bail};
use indexmap::IndexSet;

use super::set;
use crate::error::problem;
use crate::harness::Harness;
use crate::home::Home;
use crate::listing::{Rows, State};
use crate::names::ToggleKey;
use crate::scope::Scope;
use crate::settings::Setting;
use crate::settings::groups::{member, target_of};
use crate::state::Registry;
use crate::store::targets::{Targets, is_glob};

/// A glob stays one, and so follows updates. Other targets are stored as toggles spell them.
pub fn members_for(home: &Home, registry: &Registry, scope: &Scope, typed: &[String]) -> Result<Vec<String>> {
    let mut members = IndexSet::new();
    for (target, state) in typed.iter().map(|member| target_of(member)) {
        let found = Targets { home, registry, scope, turning_on: state.is_on() }.find(target)?;
        if found.iter().all(|subject| subject.kind() == "skill" && subject.pack().is_none()) {
            let message = format!("{target} is a native skill, and groups leave those alone");
            bail!(problem(message, "switch it with pan on or pan off"));
        }
        if state == Setting::Manual {
            found.iter().try_for_each(|subject| set::check_state(subject, state))?;
        }
        match is_glob(target) {
            true => drop(members.insert(member(target, state))),
            false => members.extend(found.iter().map(|subject| member(subject.name(), state))),
        }
    }
    Ok(members.into_iter().collect())
}

/// The fewest that bring exactly what the toggles of `rows` do.
pub fn members_of(rows: &Rows) -> Vec<String> {
    let by_harness: Vec<_> = Harness::all().map(|harness| (harness, toggles_in(rows, harness))).collect();

    let mut members = IndexSet::new();
    for (harness, toggles) in &by_harness {
        for toggle @ &(name, state) in toggles {
            let is_shared = by_harness.iter().all(|(_, others)| others.contains(toggle));
            let key = ToggleKey { name, harness: (!is_shared).then(|| harness.name()), is_mark: false };
            members.insert(member(&key.to_string(), state));
        }
    }
    members.into_iter().collect()
}

/// Those that differ from what they would inherit.
fn toggles_in(rows: &Rows, harness: Harness) -> IndexSet<(&str, Setting)> {
    let setting = |state: &State| state.toggle_in(harness).setting();
    let mut toggles = IndexSet::new();
    let mut note = |name, state, inherited| toggles.extend((state != inherited).then_some((name, state)));

    for pack in &rows.packs {
        let of_pack = setting(&pack.state);
        let of_plugin = |name: Option<&str>| {
            let plugin = pack.plugins.iter().find(|plugin| Some(&*plugin.key) == name);
            plugin.map_or(of_pack, |plugin| setting(&plugin.state))
        };
        // What cannot be manual is on where its plugin is manual.
        let plainly = |state: Setting| if state.is_on() { Setting::On } else { state };

        note(&*pack.id, of_pack, Setting::Off);
        for plugin in &pack.plugins {
            note(&plugin.name, setting(&plugin.state), of_pack);
        }
        for skill in &pack.skills {
            let inherited = if skill.opt_in { Setting::Off } else { of_plugin(skill.plugin.as_deref()) };
            let inherited = if skill.kind.can_be_typed() { inherited } else { plainly(inherited) };
            note(&skill.name, setting(&skill.state), inherited);
        }
        for part in &pack.parts {
            note(&part.target, setting(&part.state), plainly(of_plugin(Some(part.owner()))));
        }
    }
    toggles
}
