//! The kill switch as a file, which every engine from 0.92.0 honours while git does not track it.

use anyhow::{Result, bail};
use camino::Utf8Path;
use serde::Serialize;

use super::names::PACK;
use crate::error::problem;
use crate::git;
use crate::model::Journal;
use crate::names::IssueId;
use crate::scope::Scope;
use crate::state::Level;
use crate::sys::{disk, files};

const FILE: &str = ".deft-directive-disable";
const MARKER: &str = "# overdeck:deft-directive-disable";

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Flag {
    pub present: bool,
    pub overdeck_owned: bool,
}

impl Flag {
    pub fn at(root: &Utf8Path) -> Result<Self> {
        let path = root.join(FILE);
        let status = disk::link_status(&path)?;
        let text = if status.is_file() { disk::read_lossy(&path)? } else { None };
        Ok(Self {
            present: status.exists(),
            overdeck_owned: text.is_some_and(|text| text.lines().next() == Some(MARKER)),
        })
    }
}

/// Writes the flag if this is an issue's worktree and has none. `level` is the one that is off.
pub fn raise(scope: &Scope, level: Level, journal: &mut Journal) -> Result<()> {
    let root = scope.root();
    let Some(issue) = IssueId::of_directory(files::name(root)) else { return Ok(()) };
    if disk::link_status(&root.join(FILE))?.exists() {
        return Ok(());
    }
    let stored_at = match &scope.project {
        Some(project) if level == Level::Project => format!("--project {}", project.key),
        _ => format!("--issue {}", scope.issue.as_ref().unwrap_or(&issue)),
    };
    let text = format!("{MARKER}\n# To undo: pan skills set --pack {PACK} inherit {stored_at}\n");
    change_unless_tracked(scope, journal, |path| {
        // First, so that `git add` never sees the flag.
        if let Some(checkout) = &scope.checkout
            && !git::ask(root, &["check-ignore", "-q", FILE])?.succeeded()
        {
            checkout.exclude(&format!("/{FILE}"))?;
        }
        files::create_once(path, text)
    })
}

/// Deletes the flag if a launch wrote it.
pub fn lower(scope: &Scope, journal: &mut Journal) -> Result<()> {
    if !Flag::at(scope.root())?.overdeck_owned {
        return Ok(());
    }
    change_unless_tracked(scope, journal, files::remove)
}

fn change_unless_tracked(
    scope: &Scope,
    journal: &mut Journal,
    change: impl FnOnce(&Utf8Path) -> Result<()>,
) -> Result<()> {
    let path = scope.root().join(FILE);
    if scope.checkout.is_some() && is_tracked(scope.root())? {
        journal.warn(format!("{path} is tracked by git, so it stays as it is; run git rm --cached {FILE}"));
        return Ok(());
    }
    journal.write(&path, || change(&path))
}

/// A git that fails, as in a repository of another user, has not said that the file is untracked.
fn is_tracked(root: &Utf8Path) -> Result<bool> {
    let listing = git::ask(root, &["ls-files", "--", FILE])?;
    if !listing.succeeded() {
        bail!(problem(format_args!("git cannot say whether it tracks {FILE}"), "run git status to see why"));
    }
    Ok(!listing.stdout.is_empty())
}
