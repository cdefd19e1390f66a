//! Turning a pack on where its installations are on.
//!
//! That takes several writes, with the pack's trust among them. [`begin`] records the toggles before the
//! first, and [`finish`] strikes them after the last, so a run that stops between the two can be finished.

use anyhow::Result;
use camino::Utf8Path;
use indexmap::IndexMap;

use super::member::Member;
use crate::harness::{Installation, Installed, installed};
use crate::home::Home;
use crate::manage::set::{Level, Setting};
use crate::names::{PackId, SkillId};
use crate::scope::{self, Named, Scope};
use crate::settings::adopted::{Adoption, Toggle};
use crate::settings::{Adopted, AdoptedSkill, Projects};
use crate::state::Subject;
use crate::sys::files;

/// To be called once the user has agreed, and before the pack `id` is trusted.
pub fn begin(home: &Home, here: &Scope, id: &PackId, members: &[Member]) -> Result<()> {
    let installed_here: Vec<_> = installed::all(home, here)?.into_iter().map(|(_, plugin)| plugin).collect();
    Adopted::update(home, |adopted| {
        for member in members {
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
fn toggles_for(installation: &Installation, here: &Scope, installed_here: &[Installed]) -> Vec<Toggle> {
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

/// Stores the toggles that [`begin`] recorded. A later run keeps each value that the user has set since.
pub fn finish(home: &Home, id: &PackId, members: &[Member], is_later_run: bool) -> Result<()> {
    let adopted = Adopted::load(home)?;
    let mut writes: IndexMap<_, Vec<_>> = IndexMap::new();
    for member in members {
        let pending = adopted.find(&member.original(), id).and_then(|adoption| adoption.pending.as_ref());
        for Toggle { project, is_on } in pending.into_iter().flatten() {
            writes.entry((project.as_deref(), *is_on)).or_default().push(member.subject.clone());
        }
    }

    for ((project, is_on), mut subjects) in writes {
        let level = level_of(home, project)?;
        if is_later_run {
            let mut values = level.values(home)?;
            let mut has_value =
                |subject: &Subject| subject.flags_in(&mut values).contains_key(subject.name());
            let pack = Subject::Pack(id.to_string());
            subjects.retain(|subject| !has_value(subject) && (!is_on || !has_value(&pack)));
        }
        level.store(home, &subjects, if is_on { Setting::On } else { Setting::Off })?;
    }
    supersede(home, id, members)
}

/// Registers the project if need be.
fn level_of(home: &Home, project: Option<&Utf8Path>) -> Result<Level> {
    let mut scope = Scope::default();
    if let Some(dir) = project {
        let projects = Projects::load(home)?;
        scope.project = match Scope::at(&files::real_path(dir), &projects, &Named::default())?.project {
            None => Some(Projects::add_unnamed(home, &scope::draft_project(dir, &projects)?)?),
            registered => registered,
        };
    }
    Ok(Level::narrowest_of(scope))
}

/// From now on, a launch that brings one of `members` hides its installed copies.
pub(super) fn supersede(home: &Home, id: &PackId, members: &[Member]) -> Result<()> {
    Adopted::update(home, |adopted| {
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
