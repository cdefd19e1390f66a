//! Turning a pack on where its installations are on.
//!
//! That takes several writes, with the pack's trust among them. [`begin`] records the toggles before the
//! first, and [`finish`] strikes them after the last, so a run that stops between the two can be finished.

use anyhow::Result;
use camino::Utf8Path;
use indexmap::IndexMap;

use super::member::Member;
use crate::harness::{Harness, Installation, Installed, across};
use crate::manage::set::{self, Setting};
use crate::names::{PackId, SkillId};
use crate::scope::{self, Named, Scope};
use crate::settings::adopted::{Adoption, Toggle};
use crate::settings::{AdoptedSkill, Settings};
use crate::state::{Place, Subject};
use crate::sys::files;

/// To be called once the user has agreed, and before the pack `id` is trusted.
pub fn begin(settings: &Settings, here: &Scope, id: &PackId, members: &[Member]) -> Result<()> {
    let home = &settings.home;
    let at_root = Scope { dir: here.root().to_owned(), ..here.clone() };
    let installed = across::installed_plugins(home, &at_root)?;
    settings.edit_adopted(|adopted| {
        for member in members {
            let in_its_harness = installed.iter().filter(|(harness, _)| Some(*harness) == member.harness());
            let installed_here: Vec<_> = in_its_harness.map(|(_, plugin)| plugin).collect();
            let toggles = toggles_for(&member.installation, here, &installed_here);
            adopted.insert(Adoption {
                original: member.original(),
                pack: id.clone(),
                pending: Some(toggles),
            });
        }
    })
}

/// On where the installation is on, and off where that is off here.
fn toggles_for(installation: &Installation, here: &Scope, installed_here: &[&Installed]) -> Vec<Toggle> {
    let Installation { key, project, is_on, .. } = installation;
    if project.is_some() {
        return vec![Toggle { project: project.clone(), is_on: *is_on }];
    }
    if !is_on {
        return Vec::new();
    }

    let mut toggles = Vec::new();
    let here_too: Vec<_> = installed_here.iter().filter(|plugin| plugin.key == *key).collect();
    if !here_too.is_empty() && here_too.iter().all(|plugin| !plugin.is_on) {
        toggles.push(Toggle { project: Some(here.root().to_owned()), is_on: false });
    }
    toggles.push(Toggle { project: None, is_on: true });
    toggles
}

/// Stores the options, and the toggles that [`begin`] recorded. A later run keeps each value that the user has set since.
pub fn finish(settings: &Settings, id: &PackId, members: &[Member], is_later_run: bool) -> Result<()> {
    members.iter().try_for_each(|member| member.carry_options(&settings.home))?;

    let adopted = settings.adopted()?;
    let mut writes: IndexMap<_, Vec<_>> = IndexMap::new();
    for member in members {
        let pending = adopted.find(&member.original(), id).and_then(|adoption| adoption.pending.as_ref());
        let subject = member.subject.in_harness(member.harness().map(Harness::name));
        for Toggle { project, is_on } in pending.into_iter().flatten() {
            writes.entry((project.as_deref(), *is_on)).or_default().push(subject.clone());
        }
    }

    for ((project, is_on), mut subjects) in writes {
        let place = place_of(settings, project)?;
        if is_later_run {
            let mut values = place.toggles(settings)?;
            let mut has_value = |subject: &Subject| {
                let flags = subject.flags_in(&mut values);
                flags.contains_key(subject.name()) || flags.contains_key(subject.key().name)
            };
            let pack = Subject::Pack(id.to_string());
            subjects.retain(|subject| !has_value(subject) && (!is_on || !has_value(&pack)));
        }
        set::store(settings, &place, &subjects, if is_on { Setting::On } else { Setting::Off })?;
    }
    supersede(settings, id, members)
}

/// Registers the project if need be.
fn place_of(settings: &Settings, dir: Option<&Utf8Path>) -> Result<Place> {
    let Some(dir) = dir else { return Ok(Place::Global) };
    let projects = settings.projects()?;
    let project = match Scope::at(&files::real_path(dir), &projects, &Named::default())?.project {
        Some(registered) => registered,
        None => settings.add_unnamed_project(&scope::draft_project(dir, &projects)?)?,
    };
    Ok(Place::Project(project.key))
}

/// From now on, a launch that brings one of `members` hides its installed copies.
pub(super) fn supersede(settings: &Settings, id: &PackId, members: &[Member]) -> Result<()> {
    settings.edit_adopted(|adopted| {
        for member in members {
            adopted.insert(Adoption { original: member.original(), pack: id.clone(), pending: None });
            let Some(SkillId { name, .. }) = SkillId::parse(member.subject.name()) else {
                adopted.plugins.insert(member.installation.key.clone());
                continue;
            };
            for copy in &member.copies {
                adopted.insert_skill(AdoptedSkill {
                    copy: copy.clone(),
                    pack: id.clone(),
                    skill: name.to_owned(),
                    has_code: member.has_code,
                });
            }
        }
    })
}
