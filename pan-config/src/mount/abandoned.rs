//! The temporary files and directories of commands that were killed in the middle of a write.

use camino::{Utf8Path, Utf8PathBuf};

use super::{CodexHome, Mount};
use crate::harness::Harness;
use crate::home::Home;
use crate::settings::Projects;
use crate::sys::files::{self, OWN_TEMPORARY};

/// Those directly in `dir`, whether or not their writer still runs.
pub(super) fn temporaries_in(dir: &Utf8Path) -> Vec<Utf8PathBuf> {
    let mut paths = files::children(dir);
    paths.retain(|path| files::name(path).starts_with(OWN_TEMPORARY));
    paths
}

/// Every directory that we write in, but for `packs/<id>/` and `packs/mounts/`, which have locks.
pub(super) fn places(home: &Home) -> Vec<Utf8PathBuf> {
    let mut dirs = vec![
        home.root().join("context"),
        home.probes(),
        home.memos(),
        home.launch_files(),
        home.codex_homes(),
    ];
    dirs.extend(files::children(&home.agents()));
    dirs.extend(files::children(&home.backups()).iter().map(|run| run.join("context")));
    dirs.extend(Mount::all(home).into_iter().map(|mount| mount.dir));
    dirs.extend(CodexHome::recorded(home).iter().flat_map(CodexHome::directories));
    for project in Projects::load(home).unwrap_or_default().0.iter().filter(|it| it.path.is_absolute()) {
        dirs.extend(["", ".overdeck", ".overdeck/context"].map(|dir| project.path.join(dir)));
        dirs.push(project.plan_home().join(".pan/skill-overrides"));
    }
    // These may be links into a dotfiles repository.
    let claude_md = Harness::Claude.config_dir(home).join("CLAUDE.md");
    for file in [home.config(), home.projects(), home.sync_manifest(), claude_md] {
        dirs.extend(files::destination(&file).ok().and_then(|file| Some(file.parent()?.to_owned())));
    }
    let mut seen = std::collections::HashSet::new();
    dirs.retain(|dir| files::identity(dir).is_some_and(|identity| seen.insert(identity)));
    dirs
}
