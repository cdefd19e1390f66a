//! Storing toggles in one place.

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use crate::error::problem;
use crate::harness::across;
use crate::names::{CORE_SKILLS, InstalledId, PluginId, SkillId};
use crate::scope::Scope;
use crate::settings::Settings;
use crate::state::{Place, Registry, Subject};
use crate::store::catalog;
use crate::store::targets::Targets;
use crate::yaml::Edit;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Setting {
    On,
    Off,
    /// Clear the value, so that the next wider level decides
    Inherit,
}

impl Setting {
    pub fn value(self) -> Option<bool> {
        (self != Self::Inherit).then_some(self == Self::On)
    }
}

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
        Subject::Skill(name) => catalog::check_skill(settings, registry, scope, name),
    }
}

/// Stores `state` for all of `subjects` in one write.
pub fn store(settings: &Settings, place: &Place, subjects: &[Subject], state: Setting) -> Result<()> {
    // `pack/name` is about all namesakes, which a `pack/plugin:name` in the same place would outrank.
    let is_covered = |stored: &String| {
        let Some(SkillId { pack, name }) = SkillId::parse(stored) else { return false };
        let all = name.split_once(':').map(|(_, name)| Subject::Skill(SkillId { pack, name }.to_string()));
        state != Setting::Inherit && all.is_some_and(|all| subjects.contains(&all))
    };
    let covered = place.toggles(settings)?.skills.into_keys().filter(is_covered);

    let mut changes: Vec<_> = covered.map(|name| (Subject::Skill(name), Setting::Inherit)).collect();
    changes.extend(subjects.iter().map(|subject| (subject.clone(), state)));
    store_each(settings, place, &changes)
}

pub fn store_each(settings: &Settings, place: &Place, changes: &[Change]) -> Result<()> {
    if let Some((core, _)) = changes.iter().find(|(subject, _)| is_core(subject)) {
        bail!(problem(format_args!("core skill cannot be overridden: {core}"), "core skills are always on"));
    }

    match place {
        Place::Worktree(dir) => settings.edit_worktree(dir, |worktree| {
            for (subject, state) in changes {
                let values = subject.flags_in(&mut worktree.toggles);
                values.remove(subject.name());
                values.extend(state.value().map(|on| (subject.name().to_owned(), on)));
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
        let values = its.map(|(subject, state)| {
            (subject.name(), state.value().filter(|on| Some(*on) != default(subject)))
        });
        edit.put_flags(&[at, &[map]].concat(), values)?;
    }
    Ok(())
}

/// An issue file would hold these values to no effect.
fn refuse_what_no_repository_may_say(settings: &Settings, scope: &Scope, changes: &[Change]) -> Result<()> {
    for (subject, state) in changes {
        let Some(InstalledId(key)) = InstalledId::parse(subject.name()) else { continue };
        let what = match state {
            Setting::On => format!("turn the installed {key} on"),
            Setting::Off
                if across::installed_plugins(&settings.home, scope)?
                    .iter()
                    .any(|(_, it)| it.key == key && it.has_hooks) =>
            {
                format!("hide {key}, which has hooks")
            }
            Setting::Off | Setting::Inherit => continue,
        };
        bail!(problem(
            format_args!("an issue file is part of the repository, and cannot {what}"),
            "use --worktree"
        ));
    }
    Ok(())
}

fn is_core(subject: &Subject) -> bool {
    matches!(subject, Subject::Skill(name) if CORE_SKILLS.contains(&name.as_str()))
}

/// Overdeck stores no global value that only repeats the default of a pack or native skill.
fn default_of(subject: &Subject) -> Option<bool> {
    match subject {
        Subject::Pack(_) => Some(false),
        Subject::Skill(name) if SkillId::is_native(name) => Some(true),
        _ => None,
    }
}
