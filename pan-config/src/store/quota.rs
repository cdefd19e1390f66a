//! The limits on a commit's files, held against what a mount would write.
//!
//! That can be far more: a mount has a copy for each link to a file, and for each plugin that shares it.

use anyhow::{Result, ensure};

use crate::error::problem;
use crate::git::{MAX_BYTES, MAX_FILES};
use crate::model::{Files, Tree};

#[derive(Default)]
pub struct Quota {
    files: usize,
    bytes: u64,
}

impl Quota {
    /// Fails if a copy of each of `dirs` would be too much. It reads no file.
    pub fn check_copies<'a>(tree: &Tree, dirs: impl Iterator<Item = &'a String>) -> Result<()> {
        let mut quota = Self::default();
        for dir in dirs {
            for path in tree.files_under(dir)? {
                quota.add(tree.size(&path)?)?;
            }
        }
        Ok(())
    }

    pub fn add_files(&mut self, tree: &Tree, files: &Files) -> Result<()> {
        files.values().try_for_each(|file| self.add(file.size(tree)?))
    }

    fn add(&mut self, bytes: u64) -> Result<()> {
        self.files += 1;
        self.bytes += bytes;
        ensure!(self.files <= MAX_FILES, over_limit("100,000 files"));
        ensure!(self.bytes <= MAX_BYTES, over_limit("2 GiB"));
        Ok(())
    }
}

fn over_limit(limit: &str) -> anyhow::Error {
    problem(
        format_args!(
            "a mount of the pack would be over the limit of {limit}, \
             with a copy of a file for each link, skill and plugin that has it"
        ),
        "take a part of it, with pan add and --plugin or --path",
    )
}
