//! The instructions file of an agent's private home, which every launch keeps current.

use anyhow::Result;
use camino::Utf8Path;

use super::backups::Backups;
use super::region::{self, refusal};
use crate::harness::Harness;
use crate::home::Home;
use crate::model::Journal;
use crate::sys::{disk, files};

/// Makes `content` the file's region.
pub fn refresh(
    home: &Home,
    harness: Harness,
    dir: &Utf8Path,
    content: &str,
    journal: &mut Journal,
) -> Result<()> {
    let path = dir.join(harness.facts().context.usual_global);
    let before = disk::read_text(&path)?.unwrap_or_default();
    let refuse = |invalid| refusal(&path, &invalid);
    let current = region::content(&before).map_err(refuse)?;
    if !content.is_empty() && current.is_some_and(|current| region::is_in_step(current, content)) {
        return Ok(());
    }
    let is_first_touch = current.is_none() && !before.trim().is_empty();
    // Overdeck seeds the file with a copy of the render, without markers.
    let is_seeded = is_first_touch && region::text_at(&home.rendered_global(harness.name()))? == before;
    let kept = if is_seeded { "" } else { &before };
    let after = if content.is_empty() { region::without(kept) } else { region::with(kept, content) };
    let after = after.map_err(refuse)?;
    // A link leads to a file that is not this home's alone, and may be tracked.
    if after == before || disk::link_status(&path)?.is_symlink() {
        return Ok(());
    }
    journal.write(&path, || {
        harness.record_private_home(home, dir)?;
        if is_first_touch {
            Backups::now(home).save(&path, &before)?;
        }
        files::write(&path, after, files::ORDINARY)
    })
}
