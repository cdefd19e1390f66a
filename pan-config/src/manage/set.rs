//! Storing toggles in one place.

use std::collections::HashSet;

use anyhow::{Result, bail};
use indexmap::IndexMap;

use crate::error::problem;
use crate::harness::{Harness, across};
use crate::names::{CORE_SKILLS, InstalledId, PluginId, SkillId, ToggleKey};
use crate::scope::Scope;
pub use crate::settings::Setting;
use crate::settings::{Overrides, Settings};
use crate::state::{Level, Place, Registry, Subject, on_or_off};
use crate::store::catalog;
use crate::store::targets::Targets;
use crate::yaml::Edit;

type Change = (Subject, Setting);

/// Fails unless `subject` is known in `scope`. Clearing must work for packs and skills that are gone.
pub fn check(settings: &Settings, scope: &Scope, subject: &Subject, state: Setting) -> Result<()> {
    let (home, registry) = (&settings.home, &Registry::at(settings, scope)?);
    match subject {
        _ if state == Setting::Inherit || is_core(subject) => Ok(()),
        Subject::Pack(id) => registry.pack(id).map(drop),
        Subject::Plugin(name) => match PluginId::parse(name) {
            Some(id) => catalog::check_plugin(home, registry, id),
            None => bail!(problem(format_args!("invalid plugin: {name}"), "write PLUGIN@PACK")),
        },
        Subject::Installed(name) => Targets { home, registry, scope, turning_on: false }.find(name).map(drop),
        Subject::Skill(name) | Subject::Part(name) => catalog::check_skill(settings, registry, scope, name),
    }
}

/// Stores `state` for all of `subjects` in one write.
pub fn store(settings: &Settings, place: &Place, subjects: &[Subject], state: Setting) -> Result<()> {
    let mut changes = outranking(&place.toggles(settings)?, subjects, state);
    changes.extend(subjects.iter().map(|subject| (subject.clone(), state)));
    store_each(settings, place, &changes)
}

/// The changes that keep the `stored` values of a place from outranking `state` for `subjects` there.
///
/// A plain name is about all harnesses, and `pack/name` is about all namesakes.
fn outranking(stored: &Overrides, subjects: &[Subject], state: Setting) -> Vec<Change> {
    let meant: HashSet<_> =
        subjects.iter().map(|it| (it.among("packs", "skills"), it.key().name, it.key().harness)).collect();
    let of_packs = stored.packs.keys().cloned().map(Subject::Pack);
    let of_skills = stored.skills.keys().cloned().map(Subject::Skill);

    let mut changes = Vec::new();
    for old in of_packs.chain(of_skills).filter(|old| !old.key().is_mark) {
        let (map, ToggleKey { name, harness, .. }) = (old.among("packs", "skills"), old.key());
        let namesakes = all_namesakes(name).filter(|_| state != Setting::Inherit);
        let covers = |harness| namesakes.as_ref().is_some_and(|all| meant.contains(&(map, all, harness)));

        if covers(None) || (harness.is_some() && meant.contains(&(map, name, None))) {
            changes.push((old.clone(), Setting::Inherit));
        }
        for harness in Harness::all().map(|harness| Some(harness.name())).filter(|it| covers(*it)) {
            changes.push((old.in_harness(harness), state));
        }
    }
    changes
}

/// `pack/name`, for `pack/plugin:name`.
fn all_namesakes(toggle: &str) -> Option<String> {
    let SkillId { pack, name } = SkillId::parse(toggle)?;
    name.split_once(':').map(|(_, name)| SkillId { pack, name }.to_string())
}

/// Fails for what no place can hold.
pub fn check_state(subject: &Subject, state: Setting) -> Result<()> {
    if is_core(subject) {
        bail!(problem(
            format_args!("core skill cannot be overridden: {subject}"),
            "core skills are always on"
        ));
    }
    if state == Setting::Manual && (subject.pack().is_none() || SkillId::is_part(subject.name())) {
        let message = format!("{subject} cannot be manual, as only a pack's skills and commands can");
        bail!(problem(message, "turn it on or off"));
    }
    Ok(())
}

pub fn store_each(settings: &Settings, place: &Place, changes: &[Change]) -> Result<()> {
    changes.iter().try_for_each(|(subject, state)| check_state(subject, *state))?;

    match place {
        Place::Worktree(dir) => settings.edit_worktree(dir, |worktree| {
            for (subject, state) in changes {
                state.put(subject.name(), subject.flags_in(&mut worktree.toggles));
            }
        }),
        Place::Issue { project, id } => {
            let project = settings.projects()?.get(project)?.clone();
            refuse_what_no_repository_may_say(settings, &place.scope(settings, &project.path)?, changes)?;
            settings.edit_issue(&project, id, |edit| put(edit, &[], ["packs", "skills"], changes, |_| None))
        }
        Place::Project(key) => settings.edit_project(key, |edit, entry| {
            put(edit, entry, ["skill_pack_overrides", "skill_overrides"], changes, |_| None)
        }),
        Place::Global => settings.edit_config(|_, edit| {
            put(edit, &["skills"], ["pack_overrides", "overrides"], changes, default_of)
        }),
    }
}

/// Writes into the two maps below `at`. A value that only repeats its `default` is not stored.
fn put(
    edit: &mut Edit,
    at: &[&str],
    [packs, skills]: [&str; 2],
    changes: &[Change],
    default: fn(&Subject) -> Option<bool>,
) -> Result<()> {
    for map in [packs, skills] {
        let its = changes.iter().filter(|(subject, _)| subject.among(packs, skills) == map);
        let mut values = IndexMap::new();
        for (subject, state) in its {
            let is_default = state.value() == default(subject);
            values.extend(if is_default { Setting::Inherit } else { *state }.entries(subject.name()));
        }
        edit.put_flags(&[at, &[map]].concat(), values.iter().map(|(key, value)| (key.as_str(), *value)))?;
    }
    Ok(())
}

/// An issue file would hold these values to no effect.
fn refuse_what_no_repository_may_say(settings: &Settings, scope: &Scope, changes: &[Change]) -> Result<()> {
    for (subject, state) in changes {
        let (name, Some(on)) = (subject.key().name, state.value()) else { continue };
        let has_hooks = |key| -> Result<bool> {
            let installed = across::installed_plugins(&settings.home, scope)?;
            Ok(installed.iter().any(|(_, it)| it.key == key && it.has_hooks))
        };
        let what = match InstalledId::parse(name) {
            Some(InstalledId(key)) if on => format!("turn the installed {key} on"),
            Some(InstalledId(key)) if has_hooks(key)? => format!("hide {key}, which has hooks"),
            None if SkillId::is_part(name) && !Level::Issue.may_switch(name, on) => {
                format!("turn {name} {}", on_or_off(on))
            }
            _ => continue,
        };
        bail!(problem(
            format_args!("an issue file is part of the repository, and cannot {what}"),
            "use --worktree"
        ));
    }
    Ok(())
}

fn is_core(subject: &Subject) -> bool {
    matches!(subject, Subject::Skill(_)) && CORE_SKILLS.contains(&subject.key().name)
}

/// Overdeck stores no global value that only repeats the default of a pack or native skill.
fn default_of(subject: &Subject) -> Option<bool> {
    match subject {
        _ if !subject.key().is_plain() => None,
        Subject::Pack(_) => Some(false),
        Subject::Skill(name) if SkillId::is_native(name) => Some(true),
        _ => None,
    }
}
