//! Naming what a pack holds and a mount will not.

use std::collections::HashSet;

use anyhow::Result;
use camino::Utf8Path;

use crate::git::Omission;
use crate::model::{Discovery, Kind, Tree};
use crate::names::path::{below, leaf, parent};
use crate::skill::SKILL_FILE;
use crate::sys::disk;

const GITMODULES: &str = ".gitmodules";

/// Names every submodule and unsafe path, and the symlinks that could have been, or been in, skills.
pub fn note(tree: &Tree, everything: &[(String, Kind)], found: &mut Discovery) -> Result<()> {
    let places: HashSet<_> =
        found.searched.iter().chain(found.skills.iter().map(|skill| &skill.dir)).cloned().collect();
    for path in skill_files(everything).filter(|path| leaf(path) != SKILL_FILE) {
        if is_within(path, &places) && !found.skills.iter().any(|skill| below(path, &skill.dir).is_some()) {
            found.skip(parent(path), format!("its {} has to be called {SKILL_FILE}", leaf(path)));
        }
    }
    let gitmodules = if tree.is_file(GITMODULES) { tree.small_file(GITMODULES)? } else { None };
    let gitmodules = disk::decode(&gitmodules.unwrap_or_default());
    for omitted in tree.omitted(everything) {
        let path = &omitted.path;
        let matters = || is_within(path, &places) || places.iter().any(|place| below(place, path).is_some());
        match omitted.why {
            Omission::Symlink if !matters() && !found.skills.is_empty() => {}
            Omission::Symlink if tree.resolves_links() => {
                found.skip(path, "a symlink that leads to no file of the commit")
            }
            Omission::Symlink => found.skip(path, "a symlink, and symlinks are never followed"),
            Omission::Submodule => found.skip_submodule(path, submodule_url(&gitmodules, path)),
            Omission::UnsafePath => {
                found.skip(path, "its path is unsafe: too long, not UTF-8, or with control characters")
            }
            Omission::Clash => found.skip(path, "another file has the same name on this file system"),
        }
    }
    Ok(())
}

fn submodule_url<'a>(gitmodules: &'a str, path: &str) -> Option<&'a str> {
    let value = |section: &'a str, key: &str| {
        let mut settings = section.lines().filter_map(|line| line.split_once('='));
        let (_, value) = settings.find(|(name, _)| name.trim().eq_ignore_ascii_case(key))?;
        Some(value.trim().trim_matches('"'))
    };
    value(gitmodules.split("[submodule").find(|section| value(section, "path") == Some(path))?, "url")
}

fn is_within(path: &str, dirs: &HashSet<String>) -> bool {
    Utf8Path::new(path).ancestors().any(|dir| dirs.contains(dir.as_str()))
}

/// In any case of the name.
fn skill_files(everything: &[(String, Kind)]) -> impl Iterator<Item = &str> {
    everything.iter().map(|(path, _)| path.as_str()).filter(|path| unicase::eq(leaf(path), SKILL_FILE))
}

/// Each `SKILL.md` that is neither a skill nor named as skipped.
pub fn skill_files_elsewhere(everything: &[(String, Kind)], found: &Discovery) -> Vec<String> {
    let skills = found.skills.iter().map(|skill| &*skill.dir);
    let accounted: HashSet<_> = skills.chain(found.skipped.iter().map(|skipped| &*skipped.path)).collect();
    skill_files(everything).filter(|path| !accounted.contains(parent(path))).map(str::to_owned).collect()
}
