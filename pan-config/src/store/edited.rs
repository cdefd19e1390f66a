//! Edits, merged over a commit.
//!
//! ```text
//! packs/<id>/edited/<key>/
//!   merges.json      what became of each edit
//!   <number>         the file of each that applies
//! ```

use std::collections::HashMap;
use std::io::{Write, read_to_string};

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use crate::error::{Hint, problem};
use crate::git::merge::merge;
use crate::model::Tree;
use crate::settings::edits::Edit;
use crate::sys::files::Staging;
use crate::sys::{disk, files};
use crate::text::shell_word;

const RECORD: &str = "merges.json";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Merge {
    pub file: String,
    pub outcome: Outcome,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Applied,
    /// The author's text has the change already.
    Absorbed,
    /// For this and the next, the commit stays as its author left it.
    Conflict,
    Gone,
}

impl Merge {
    pub fn has_failed(&self) -> bool {
        matches!(self.outcome, Outcome::Conflict | Outcome::Gone)
    }

    /// For one that has failed.
    pub fn problem(&self, pack: &str) -> anyhow::Error {
        let (file, command) = (&self.file, format!("pan edit {pack} --file {}", shell_word(&self.file)));
        match self.outcome {
            Outcome::Gone => problem(
                format_args!("the author has removed {file}, which you have edited"),
                format_args!("see your edit with {command} --show, and drop it with --reset"),
            ),
            _ => problem(
                format_args!("your edit of {file} conflicts with the author's change"),
                format_args!("to resolve that, run {command}"),
            ),
        }
    }
}

/// The text of a file that can be edited, byte for byte.
pub fn text_of(tree: &Tree, file: &str) -> Result<Option<String>> {
    let bytes = if tree.is_file(file) { tree.small_file(file)? } else { None };
    tree.checked(Ok(bytes
        .and_then(|bytes| String::from_utf8(bytes).ok())
        .filter(|text| !text.contains('\0'))))
}

/// `edit` over the author's `text`. In a conflict, the result has markers.
pub fn merged(scratch: &Utf8Path, edit: &Edit, text: &str) -> Result<(Outcome, String)> {
    let outcome =
        |result: String| (if result == text { Outcome::Absorbed } else { Outcome::Applied }, result);
    if let Some(exact) = edit.versions.iter().find(|version| version.before() == text) {
        return Ok(outcome(exact.after()));
    }

    let mut newest_conflict = None;
    for version in &edit.versions {
        let merged = merge(scratch, &version.before(), &version.after(), text)?;
        if merged.is_clean {
            return Ok(outcome(merged.text));
        }
        newest_conflict.get_or_insert(merged.text);
    }
    Ok((Outcome::Conflict, newest_conflict.unwrap_or_default()))
}

/// What became of each edit in `dir`, which is made from `commit` if it is not there.
pub(super) fn provide(dir: &Utf8Path, edits: &[Edit], commit: impl FnOnce() -> Tree) -> Result<Vec<Merge>> {
    if let Some(record) = disk::open_immutable(&dir.join(RECORD))? {
        let merges = serde_json::from_str(&read_to_string(record)?);
        return merges.with_context(|| format!("{dir} is damaged")).hint("run pan doctor --fix");
    }
    let (staging, merges) = stage(dir, edits, &commit())?;
    staging.publish(dir)?;
    Ok(merges)
}

/// All that `dir` is to hold, beside it.
pub(crate) fn stage(dir: &Utf8Path, edits: &[Edit], commit: &Tree) -> Result<(Staging, Vec<Merge>)> {
    let scratch = dir.parent().context("no directory for the edited files")?;
    let (staging, mut merges) = (Staging::inside(scratch)?, Vec::new());
    for (number, edit) in edits.iter().enumerate() {
        let file = edit.file().to_owned();
        let (outcome, text) = match text_of(commit, &file)? {
            Some(text) => merged(scratch, edit, &text)?,
            None => (Outcome::Gone, String::new()),
        };
        if outcome == Outcome::Applied {
            let (_, is_executable) = commit.open(&file)?;
            files::create(&staging.path().join(number.to_string()), is_executable)?
                .write_all(text.as_bytes())?;
        }
        merges.push(Merge { file, outcome });
    }
    fs_err::write(staging.path().join(RECORD), serde_json::to_vec(&merges)?)?;
    Ok((staging, merges))
}

/// For each file that an edit changes, the one in `dir` that stands in for it.
pub(crate) fn stand_ins(dir: &Utf8Path, merges: &[Merge]) -> HashMap<String, Utf8PathBuf> {
    let applied = merges.iter().enumerate().filter(|(_, merge)| merge.outcome == Outcome::Applied);
    applied.map(|(number, merge)| (merge.file.clone(), dir.join(number.to_string()))).collect()
}
