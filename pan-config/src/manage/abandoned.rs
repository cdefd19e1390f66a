//! The temporary files and directories of commands that were killed in the middle of a write.

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use crate::harness::Harness;
use crate::home::Home;
use crate::model::Mount;
use crate::settings::Settings;
use crate::sys::{disk, files};

/// Every directory that we write in, but for projects, and `packs/<id>/` and `packs/mounts/`, which have locks.
pub(super) fn places(home: &Home) -> Result<Vec<Utf8PathBuf>> {
    let mut dirs = vec![home.root().join("context"), home.flag_records(), home.memos(), home.launch_files()];
    dirs.extend([
        home.edits(),
        home.edits().join("drafts"),
        home.trust(),
        home.worktrees(),
        home.root().join("cache"),
    ]);
    dirs.extend(directories_below(&home.launch_files())?);
    dirs.extend(disk::children(&home.agents())?);
    dirs.extend(disk::children(&home.backups())?.iter().map(|run| run.join("context")));
    for mount in Mount::all(home)? {
        dirs.extend(disk::children(&mount.plugins())?);
        dirs.extend([mount.unit_links(), mount.plugins(), mount.dir.join(".agents/plugins"), mount.dir]);
    }
    dirs.extend(Harness::traces(home)?.directories);

    // These may be links into a dotfiles repository.
    let synced = Harness::all().filter_map(|harness| harness.synced_global(home));
    for file in [home.config(), home.projects(), home.sync_manifest()].into_iter().chain(synced) {
        dirs.extend(files::destination(&file)?.parent().map(Into::into));
    }
    Ok(dirs)
}

fn directories_below(root: &Utf8Path) -> Result<Vec<Utf8PathBuf>> {
    let mut dirs = Vec::new();
    for (name, _) in disk::entries(root)?.into_iter().filter(|(_, kind)| kind.is_dir()) {
        dirs.extend(directories_below(&root.join(&name))?);
        dirs.push(root.join(name));
    }
    Ok(dirs)
}

pub(super) fn places_in_projects(settings: &Settings) -> Result<Vec<Utf8PathBuf>> {
    let mut dirs = Vec::new();
    for project in settings.projects()?.0.iter().filter(|project| project.path.is_absolute()) {
        dirs.extend(["", ".overdeck", ".overdeck/context"].map(|dir| project.path.join(dir)));
        dirs.extend(directories_below(&project.path.join(".overdeck/edits"))?);
        dirs.push(project.plan_home().join(".pan/skill-overrides"));
    }
    Ok(dirs)
}

/// Those of a trial's home, all of which is under the trial's lock.
pub(super) fn places_in_trial(trial: &Home) -> Result<Vec<Utf8PathBuf>> {
    let mut dirs = vec![trial.root().to_owned(), trial.trust(), trial.packs()];
    for pack in disk::children(&trial.packs())? {
        dirs.extend([trial.pack(files::name(&pack)).indexes(), pack]);
    }
    Ok(dirs)
}
