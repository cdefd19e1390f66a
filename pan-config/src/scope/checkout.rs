//! What git's own files say about a directory. Running git would cost more than a whole launch.

use std::io::Write;

use anyhow::{Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use super::reftable;
use crate::sys::{disk, files};

/// What the `HEAD` file names when the real one is in a reftable.
const REFTABLE_PLACEHOLDER: &str = "refs/heads/.invalid";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Checkout {
    pub root: Utf8PathBuf,
    git_dir: Utf8PathBuf,
    /// For a linked worktree, the real path of the git directory that it shares with the main checkout.
    common_dir: Option<Utf8PathBuf>,
}

impl Checkout {
    /// The innermost checkout at or above `dir`.
    pub fn around(dir: &Utf8Path) -> Result<Option<Self>> {
        for root in dir.ancestors() {
            let dot_git = disk::status(&root.join(".git"))?;
            if dot_git.exists() {
                return Self::at(root, dot_git.is_file()).map(Some);
            }
        }
        Ok(None)
    }

    fn at(root: &Utf8Path, has_pointer: bool) -> Result<Self> {
        let mut checkout = Self { root: root.to_owned(), git_dir: root.join(".git"), common_dir: None };
        let pointer = if has_pointer { disk::read_lossy(&checkout.git_dir)? } else { None };
        if let Some(git_dir) = pointer.as_ref().and_then(|text| text.strip_prefix("gitdir:")) {
            checkout.git_dir = root.join(git_dir.trim());
            if let Some(common_dir) = disk::read_lossy(&checkout.git_dir.join("commondir"))? {
                checkout.common_dir = disk::real(&checkout.git_dir.join(common_dir.trim()))?;
            }
        }
        Ok(checkout)
    }

    pub(crate) fn is_linked(&self) -> bool {
        self.common_dir.is_some()
    }

    /// The main checkout of a linked worktree, or its bare repository.
    pub fn main(&self) -> Option<Utf8PathBuf> {
        let mut dir = self.common_dir.clone()?;
        if dir.ends_with(".git") {
            dir.pop();
        }
        Some(dir)
    }

    /// The main checkout, or this one if the repository has none.
    pub fn project_root(&self) -> Utf8PathBuf {
        let main = self.main().filter(|_| self.repository().ends_with(".git"));
        main.unwrap_or_else(|| self.root.clone())
    }

    /// The checked-out branch, also in the middle of a rebase.
    pub(crate) fn branch(&self) -> Result<Option<String>> {
        let mut reference = head_reference(&self.git_dir)?;
        for file in ["rebase-merge/head-name", "rebase-apply/head-name"] {
            if reference.is_none() {
                reference = disk::read_lossy(&self.git_dir.join(file))?;
            }
        }
        Ok(reference.and_then(|name| Some(name.trim().strip_prefix("refs/heads/")?.to_owned())))
    }

    /// The directory that holds the repository's objects and configuration.
    pub(super) fn repository(&self) -> &Utf8Path {
        self.common_dir.as_ref().unwrap_or(&self.git_dir)
    }

    /// Adds `pattern` to the repository's `info/exclude`, once.
    pub(crate) fn exclude(&self, pattern: &str) -> Result<()> {
        let git_dir = self.repository();
        ensure!(disk::is_file(&git_dir.join("HEAD"))?, "{git_dir} is not a git directory");
        let path = git_dir.join("info/exclude");
        let text = disk::read(&path)?.unwrap_or_default();
        if text.split(|byte| *byte == b'\n').any(|line| line.trim_ascii() == pattern.as_bytes()) {
            return Ok(());
        }
        // Appended in one write, since launches in other worktrees add their lines to the same file.
        let separator = if text.is_empty() || text.ends_with(b"\n") { "" } else { "\n" };
        Ok(files::open_to_append(&path)?.write_all(format!("{separator}{pattern}\n").as_bytes())?)
    }
}

/// The reference that the `HEAD` in `git_dir` names, unless it is detached.
pub(super) fn head_reference(git_dir: &Utf8Path) -> Result<Option<String>> {
    let text = disk::read_lossy(&git_dir.join("HEAD"))?.unwrap_or_default();
    match text.strip_prefix("ref:").map(str::trim) {
        Some(REFTABLE_PLACEHOLDER) => reftable::head(git_dir),
        reference => Ok(reference.map(str::to_owned)),
    }
}
