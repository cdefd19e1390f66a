//! The `AGENTS.md` of an agent's private Codex home, which every launch keeps current.

use anyhow::Result;
use camino::Utf8Path;

use super::readers::AGENTS_MD;
use super::region;
use super::sync::{Backups, refusal};
use crate::harness::Harness;
use crate::home::Home;
use crate::launch::Journal;
use crate::mount::CodexHome;
use crate::sys::files;

/// Makes `content` the file's region.
pub fn refresh(home: &Home, dir: &Utf8Path, content: &str, journal: &mut Journal) -> Result<()> {
    let path = dir.join(AGENTS_MD);
    let before = files::read_text(&path)?.unwrap_or_default();
    let refuse = |invalid| refusal(&path, &invalid);
    let current = region::content(&before).map_err(refuse)?;
    if !content.is_empty() && current.is_some_and(|current| region::is_in_step(current, content)) {
        return Ok(());
    }
    let is_first_touch = current.is_none() && !before.trim().is_empty();
    // Overdeck seeds the file with a copy of the render, without markers.
    let is_seeded = is_first_touch
        && files::peek(&home.rendered_global(Harness::Codex.name())).is_some_and(|render| render == before);
    let kept = if is_seeded { "" } else { &before };
    let after = if content.is_empty() { region::without(kept) } else { region::with(kept, content) };
    let after = after.map_err(refuse)?;
    // A link leads to a file that is not this home's alone, and may be tracked.
    if after == before || path.is_symlink() {
        return Ok(());
    }
    journal.write(&path, || {
        CodexHome { dir: dir.to_owned() }.record(home)?;
        if is_first_touch {
            Backups::now(home).save(&path, &before)?;
        }
        files::write(&path, after, files::ORDINARY)
    })
}
