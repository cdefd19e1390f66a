//! Merging one file three ways.

use anyhow::{Context, Result};
use camino::Utf8Path;

use super::command::git_without_repository;
use super::run::{self, Failure};
use crate::sys::files::Staging;

/// What each conflict starts with.
pub const MARKER: &str = "<<<<<<< your edit";

pub struct Merged {
    /// With markers, unless it is clean.
    pub text: String,
    pub is_clean: bool,
}

/// `scratch` is where the three files can be put for a moment.
pub fn merge(scratch: &Utf8Path, base: &str, ours: &str, theirs: &str) -> Result<Merged> {
    let staging = Staging::inside(scratch)?;
    let files = ["ours", "base", "theirs"].map(|name| staging.path().join(name));
    for (file, text) in files.iter().zip([ours, base, theirs]) {
        fs_err::write(file, text)?;
    }

    let mut git = git_without_repository();
    git.args([
        "-c",
        "merge.conflictStyle=merge",
        "merge-file",
        "-q",
        "-L",
        "your edit",
        "-L",
        "before",
        "-L",
        "the author",
    ]);
    let is_clean = match run::locally(git.args(&files)) {
        Ok(_) => true,
        // That is the number of conflicts.
        Err(error)
            if error
                .downcast_ref::<Failure>()
                .is_some_and(|it| matches!(it.status.code(), Some(1..=127))) =>
        {
            false
        }
        Err(error) => return Err(error.context("cannot merge an edit")),
    };
    let text = crate::sys::disk::read_text(&files[0])?.context("git left no merged file")?;
    Ok(Merged { text, is_clean })
}
