//! Files whose names differ only in case from those that a harness loads.
//!
//! They work for an author on macOS. Here names match exactly, so they are left out, and the preview says so.

use std::collections::BTreeSet;

use anyhow::Result;

use super::manifest::{CLAUDE_MANIFEST, CODEX_MANIFEST};
use super::marketplace;
use super::plugin::layout::folded;
use super::plugin::{DIRECTORIES, parts};
use crate::model::{Discovery, Tree};
use crate::names::path::{below, is_markdown, join, leaf};
use crate::skill::{SKILL_FILE, codex};

pub fn note(tree: &Tree, is_whole: bool, found: &mut Discovery) -> Result<()> {
    let roots: BTreeSet<_> = found.plugin_roots.iter().chain([&found.root]).cloned().collect();
    for root in &roots {
        for path in tree.files_under(root)? {
            let rest = below(&path, root).unwrap_or_default();
            let Some(written) = deciding_part(rest, is_whole) else { continue };
            let (place, usual) = (join(root, written), folded(written));
            if written == usual || is_in_use(&place, found) {
                continue;
            }
            if is_manifest(&usual) {
                found.broken_manifest.get_or_insert(format!("{place} has to be called {usual}"));
            }
            found.skip(&place, format!("it has to be called {usual}"));
        }
    }

    for dir in found.skills.iter().map(|skill| skill.dir.clone()).collect::<BTreeSet<_>>() {
        for (path, _) in tree.children(&dir).iter().flat_map(|(inner, _)| tree.children(inner)) {
            let written = below(&path, &dir).unwrap_or_default();
            if written != codex::FILE && unicase::eq(written, codex::FILE) {
                found.skip(&path, format!("it has to be called {}", codex::FILE));
            }
        }
    }
    Ok(())
}

/// The start of `rest`, a path in a plugin, that would have it loaded if it were in lower case.
fn deciding_part(rest: &str, is_whole: bool) -> Option<&str> {
    let lower = folded(rest);
    let top = rest.split('/').next()?;
    let [skills, documents @ ..] = DIRECTORIES;

    if is_manifest(&lower) {
        return Some(rest);
    }
    if unicase::eq(top, skills) {
        return unicase::eq(leaf(rest), SKILL_FILE).then_some(top);
    }
    if !is_whole {
        return None;
    }
    if documents.iter().any(|dir| unicase::eq(top, dir)) {
        return is_markdown(rest).then_some(top);
    }
    let part = parts::ALL.iter().find(|part| (part.is_loaded)(&lower))?;
    Some(if part.kind.is_made_of_files() { top } else { rest })
}

fn is_manifest(path: &str) -> bool {
    [CLAUDE_MANIFEST, CODEX_MANIFEST].contains(&path) || marketplace::FILES.contains(&path)
}

/// A manifest may list a place of any name.
fn is_in_use(place: &str, found: &Discovery) -> bool {
    let mut used = found.searched.iter().chain(found.skills.iter().map(|skill| &skill.file));
    used.any(|path| below(path, place).is_some())
}
