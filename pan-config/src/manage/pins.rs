//! Who uses which commit of a pack, and taking a pin or a trust away.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use crate::error::{problem, unknown};
use crate::home::{self, Home};
use crate::scope::{Named, Scope};
use crate::settings::{Config, PackEntry, Project, Projects, Trust, Worktree};
use crate::state::{Chooser, Registry};
use crate::store::Cached;
use crate::sys::files;

pub struct User {
    pub chooser: Chooser,
    /// `global`, `project KEY` or `checkout DIR`.
    pub name: String,
    pub entry: PackEntry,
}

/// The pins of every pack: the global ones first. Of checkouts, those that `pan` has been used in.
pub fn users(home: &Home) -> Result<Vec<User>> {
    let (config, projects) = (Config::load(home)?, Projects::load(home).unwrap_or_default());
    let mut users = Vec::new();
    let mut add = |name: String, registry: Registry, choosers: &[Chooser]| {
        let all = registry.iter().map(|entry| User {
            chooser: registry.chooser(&entry.id),
            name: name.clone(),
            entry: entry.clone(),
        });
        users.extend(all.filter(|user| choosers.contains(&user.chooser)));
    };
    add("global".into(), Registry::global(&config), &[Chooser::Global]);
    for project in &projects.0 {
        add(
            format!("project {}", project.key),
            Registry::of_project(home, &config, Some(project)),
            &[Chooser::Project],
        );
    }
    let of_projects =
        projects.0.iter().filter(|project| project.follows_team_file()).map(|project| project.path.clone());
    let dirs = of_projects
        .chain(Worktree::all(home).into_iter().map(|worktree| worktree.dir))
        .chain(home::working_directory().ok());
    let scopes: Vec<_> = dirs
        .filter(|dir| dir.is_dir())
        .filter_map(|dir| Scope::at(&files::real_path(&dir), &projects, &Named::default()).ok())
        .collect();
    let mut seen = BTreeSet::new();
    for scope in scopes.iter().filter(|scope| seen.insert(scope.team_root())) {
        add(
            format!("checkout {}", scope.team_root()),
            Registry::at(home, &config, scope),
            &[Chooser::TeamFile, Chooser::Worktree],
        );
    }
    Ok(users)
}

/// The distinct entries that `users` have of the pack `id`.
pub fn in_use<'a>(users: &'a [User], id: &str) -> Vec<&'a PackEntry> {
    let mut entries: Vec<&PackEntry> = Vec::new();
    for User { entry, .. } in users.iter().filter(|user| user.entry.id == *id) {
        if !entries.iter().any(|known| known.is_same_as(entry)) {
            entries.push(entry);
        }
    }
    entries
}

/// Makes `project` follow the global pin again, and the checkout at `here` its team file.
pub fn unpin(home: &Home, here: &Scope, project: &Project, id: &str) -> Result<()> {
    if project.pin(id).is_none() {
        Registry::load_global(home)?.pack(id)?;
    }
    project.set_pin(home, id, None)?;
    let is_here =
        project.follows_team_file() && here.project.as_ref().is_some_and(|it| it.key == project.key);
    if is_here {
        Worktree::update(home, &files::real_path(&here.team_root()), |worktree| {
            worktree.moves.retain(|moved| moved.from.id != *id)
        })?;
    }
    Ok(())
}

/// Withdraws the trust in the commit that starts with `typed`, however it is read, and returns one such entry.
pub fn distrust(home: &Home, id: &str, typed: &str) -> Result<PackEntry> {
    Registry::load_global(home)?.pack(id)?;
    let _lock = Cached::lock(home, id)?;
    let global = Registry::load_global(home)?.pack(id)?.clone();
    let approved = Trust::load(home, &global)?.approved;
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
    // A team file has a pin to fall back on. These would be left with none, or with a warning for ever.
    let needs_it = |user: &User| {
        user.entry.id == *id
            && user.entry.commit == entry.commit
            && matches!(user.chooser, Chooser::Global | Chooser::Project)
    };
    if let Some(User { name, .. }) = users(home)?.into_iter().find(needs_it) {
        let flag = name.strip_prefix("project ").map(|key| format!(" --project {key}")).unwrap_or_default();
        let hint = format!(
            "move that first, with pan skills pack rollback {id}{flag} or update, or remove the pack"
        );
        bail!(problem(format_args!("{} is the pin of {id} at {name}", entry.commit.short()), hint));
    }
    Trust::update(home, &global, |trust| {
        trust.approved.retain(|other| other.commit != entry.commit);
        trust.withdrawn.push(entry.commit.clone());
    })?;
    Ok(entry.clone())
}
