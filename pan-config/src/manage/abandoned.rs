//! The temporary files and directories of commands that were killed in the middle of a write.

use camino::Utf8PathBuf;

use crate::harness::Harness;
use crate::home::Home;
use crate::model::Mount;
use crate::settings::Projects;
use crate::sys::files;

/// Every directory that we write in, but for `packs/<id>/` and `packs/mounts/`, which have locks.
pub(super) fn places(home: &Home) -> Vec<Utf8PathBuf> {
    let mut dirs = vec![home.root().join("context"), home.flag_records(), home.memos(), home.launch_files()];
    dirs.extend([home.trust(), home.worktrees(), home.root().join("cache")]);
    dirs.extend(files::children(&home.agents()));
    dirs.extend(files::children(&home.backups()).iter().map(|run| run.join("context")));
    for mount in Mount::all(home) {
        dirs.extend(files::children(&mount.plugins()));
        dirs.extend([mount.unit_links(), mount.plugins(), mount.dir.join(".agents/plugins"), mount.dir]);
    }
    dirs.extend(Harness::all().flat_map(|harness| harness.traces(home).directories));
    for project in Projects::load(home).unwrap_or_default().0.iter().filter(|it| it.path.is_absolute()) {
        dirs.extend(["", ".overdeck", ".overdeck/context"].map(|dir| project.path.join(dir)));
        dirs.push(project.plan_home().join(".pan/skill-overrides"));
    }
    // These may be links into a dotfiles repository.
    let synced = Harness::all().filter_map(|harness| harness.synced_global(home));
    for file in [home.config(), home.projects(), home.sync_manifest()].into_iter().chain(synced) {
        dirs.extend(files::destination(&file).ok().and_then(|file| Some(file.parent()?.to_owned())));
    }
    let mut seen = std::collections::HashSet::new();
    dirs.retain(|dir| files::identity(dir).is_some_and(|identity| seen.insert(identity)));
    dirs
}

/// The same for a trial's home, all of which is under the trial's lock.
pub(super) fn places_in_trial(trial: &Home) -> Vec<Utf8PathBuf> {
    let packs = files::children(&trial.packs()).into_iter();
    let of_packs = packs.flat_map(|dir| [trial.pack(files::name(&dir)).indexes(), dir]);
    [trial.root().to_owned(), trial.trust(), trial.packs()].into_iter().chain(of_packs).collect()
}
