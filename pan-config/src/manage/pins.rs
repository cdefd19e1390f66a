//! Who uses which commit of a pack, and taking a pin or a trust away.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use crate::error::{problem, unknown};
use crate::home;
use crate::scope::{Named, Scope};
use crate::settings::{PackEntry, Project, Settings};
use crate::state::{Level, Place, Registry, Trial};
use crate::store::Cached;
use crate::sys::{disk, files};

pub struct Pin {
    pub place: Place,
    pub entry: PackEntry,
}

/// Those of every pack: the global ones first. Of checkouts, those that `pan` has been used in.
pub fn all(settings: &Settings) -> Result<Vec<Pin>> {
    let projects = settings.projects()?;
    let mut pins = Vec::new();
    let mut add = |place: Place, registry: Registry, levels: &[Level]| {
        let its = registry.iter().filter(|entry| levels.contains(&registry.pinned_at(&entry.id)));
        pins.extend(its.map(|entry| Pin { place: place.clone(), entry: entry.clone() }));
    };

    add(Place::Global, Registry::global(settings)?, &[Level::Global]);
    for project in projects.0.iter().filter(|project| !project.pins.is_empty()) {
        add(
            Place::Project(project.key.clone()),
            Registry::of_project(settings, Some(project))?,
            &[Level::Project],
        );
    }

    let following = projects.0.iter().filter(|project| project.follows_team_file());
    let mut dirs: Vec<_> = following.map(|project| project.path.clone()).collect();
    for worktree in settings.worktrees() {
        dirs.push(worktree?.dir);
    }
    dirs.extend(home::working_directory().ok());

    let mut seen = BTreeSet::new();
    for dir in dirs {
        let Some(dir) = disk::real(&dir)? else { continue };
        let scope = Scope::at(&dir, &projects, &Named::default())?;
        if seen.insert(scope.team_root()) {
            add(
                Place::Worktree(scope.team_root()),
                Registry::at(settings, &scope)?,
                &[Level::Team, Level::Worktree],
            );
        }
    }
    Ok(pins)
}

/// The same, and besides each pack as the edits of each project and of the global level make it.
pub fn all_with_edits(settings: &Settings) -> Result<Vec<Pin>> {
    let (mut pins, projects) = (all(settings)?, settings.projects()?);
    if !settings.has_edits()? {
        return Ok(pins);
    }
    for project in projects.0.iter().map(Some).chain([None]) {
        let place = project.map_or(Place::Global, |project| Place::Project(project.key.clone()));
        let registry = Registry::of_project(settings, project)?;
        let edited = registry.iter().filter(|entry| !entry.edits.is_empty());
        pins.extend(edited.map(|entry| Pin { place: place.clone(), entry: entry.clone() }));
    }
    Ok(pins)
}

/// The distinct entries that `pins` have of the pack `id`.
pub fn in_use<'a>(pins: &'a [Pin], id: &str) -> Vec<&'a PackEntry> {
    let mut entries: Vec<&PackEntry> = Vec::new();
    for Pin { entry, .. } in pins.iter().filter(|pin| pin.entry.id == *id) {
        if !entries.iter().any(|known| known.is_same_as(entry) && known.edits == entry.edits) {
            entries.push(entry);
        }
    }
    entries
}

/// Makes `project` follow the global pin again, and the checkout at `here` its team file.
pub fn unpin(settings: &Settings, here: &Scope, project: &Project, id: &str) -> Result<()> {
    if project.pin(id).is_none() {
        Registry::global(settings)?.pack(id)?;
    }
    settings.set_project_pin(&project.key, id, None)?;

    if project.follows_team_file() && Place::Project(project.key.clone()).applies_to(here) {
        settings.edit_worktree(&files::real_path(&here.team_root()), |worktree| {
            worktree.moves.retain(|moved| moved.from.id != *id)
        })?;
    }
    Ok(())
}

/// Withdraws the trust in the commit that starts with `typed`, however it is read, and returns one such entry.
pub fn distrust(settings: &Settings, id: &str, typed: &str) -> Result<PackEntry> {
    Registry::global(settings)?.pack(id)?;
    let _lock = Cached::lock(&settings.home, id)?;
    settings.forget();
    let global = Registry::global(settings)?.pack(id)?.clone();
    let approved = settings.trust(&global)?.approved;

    let typed = typed.to_ascii_lowercase();
    let found: Vec<_> =
        approved.iter().filter(|entry| typed.len() >= 4 && entry.commit.starts_with(&typed)).collect();
    let Some(&entry) = found.first().filter(|first| found.iter().all(|other| other.commit == first.commit))
    else {
        let known = approved.iter().map(|entry| entry.commit.short());
        return Err(unknown(
            "trusted commit",
            &typed,
            known,
            format_args!("pan skills pack log {id} lists them"),
        ));
    };

    // A team file has a pin to fall back on. Other places would be left with none, or with a warning for ever.
    let needs_it =
        |pin: &Pin| pin.entry.id == *id && pin.entry.commit == entry.commit && pin.place.checkout().is_none();
    if let Some(Pin { place, .. }) = all(settings)?.into_iter().find(needs_it) {
        let flag = place.project().map(|key| format!(" --project {key}")).unwrap_or_default();
        let hint = format!(
            "move that first, with pan skills pack rollback {id}{flag} or update, or remove the pack"
        );
        bail!(problem(format_args!("{} is the pin of {id} at {place}", entry.commit.short()), hint));
    }

    settings.edit_trust(&global, |trust| {
        trust.approved.retain(|other| other.commit != entry.commit);
        trust.withdrawn.push(entry.commit.clone());
    })?;
    for (trial, tried) in Trial::of_pack(settings, id)? {
        if trial.settings.trust(&tried)?.approved.iter().any(|tried| tried.commit == entry.commit) {
            trial.discard()?;
        }
    }
    Ok(entry.clone())
}
