//! Whether an installer's copy is still what a commit has.

use std::collections::BTreeSet;

use anyhow::Result;
use camino::Utf8Path;

use crate::model::{File, Tree};
use crate::names::path::{below, join, leaf};
use crate::sys::{disk, files};

/// What installers add to a copy, or leave out of it.
const INSTALLERS_OWN: [&str; 7] =
    [".in_use", ".orphaned_at", ".DS_Store", ".gitignore", "metadata.json", "package-lock.json", "bun.lock"];
const INSTALLERS_DIRECTORIES: [&str; 4] = [".codex-plugin", ".in_use", "node_modules", "__pycache__"];

/// The first file in which `copy` departs from the directory `dir` of `commit`.
pub fn first_difference(copy: &Utf8Path, commit: &Tree, dir: &str) -> Result<Option<String>> {
    let copy = Tree::working(&files::real_path(copy)).with_links_resolved();
    let mut paths = BTreeSet::from_iter(copy.files_under("")?);
    paths.extend(commit.files_under(dir)?.iter().filter_map(|path| Some(below(path, dir)?.to_owned())));
    for path in paths.into_iter().filter(|path| !is_installers_own(path)) {
        let original = join(dir, &path);
        let is_same = match (copy.is_file(&path), commit.is_file(&original)) {
            (true, true) => {
                File::copy_of(&path).fingerprint(&copy)?.0 == File::copy_of(&original).fingerprint(commit)?.0
            }
            // Claude Code writes a manifest for a plugin that has none, and a link out of the copy is dead.
            (true, false) => path.starts_with(".claude-plugin/"),
            (false, _) => is_behind_link(copy.root(), &path)?,
        };
        if !is_same {
            return Ok(Some(path));
        }
    }
    Ok(None)
}

fn is_installers_own(path: &str) -> bool {
    INSTALLERS_OWN.contains(&leaf(path)) || path.split('/').any(|dir| INSTALLERS_DIRECTORIES.contains(&dir))
}

fn is_behind_link(root: &Utf8Path, path: &str) -> Result<bool> {
    for step in root.join(path).ancestors() {
        if disk::link_status(step)?.is_symlink() {
            return Ok(true);
        }
    }
    Ok(false)
}
