//! `worktrees/<hash>.json`: what holds for one checkout alone. Nothing of it is in the checkout.

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use super::{Overrides, PackEntry, Settings};
use crate::sys::disk;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Worktree {
    pub dir: Utf8PathBuf,
    /// For a linked worktree, when git made it. A later one at the same path starts afresh.
    made: Option<i64>,
    pub toggles: Overrides,
    pub moves: Vec<Move>,
    /// The digest of a team file that launches are not to mention.
    pub dismissed: Option<String>,
}

/// An update or rollback that the team file does not have yet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Move {
    /// It holds while the file has this pin.
    pub from: PackEntry,
    pub to: PackEntry,
}

impl Settings {
    /// `dir` is a real path.
    pub(crate) fn worktree(&self, dir: &Utf8Path) -> Result<Worktree> {
        self.worktree_in(&self.home.worktree(dir))
    }

    /// An error stands for those that cannot be read.
    pub(crate) fn worktrees(&self) -> Vec<Result<Worktree>> {
        match disk::children(&self.home.worktrees()) {
            Ok(files) => {
                let records = files.iter().filter(|file| file.extension() == Some("json"));
                records.map(|file| self.worktree_in(file)).collect()
            }
            Err(error) => vec![Err(error.into())],
        }
    }

    fn worktree_in(&self, file: &Utf8Path) -> Result<Worktree> {
        self.record::<Worktree>(file)?.if_current()
    }

    pub(crate) fn edit_worktree(&self, dir: &Utf8Path, change: impl FnOnce(&mut Worktree)) -> Result<()> {
        self.edit_record(&self.home.worktree(dir), |worktree: &mut Worktree| {
            *worktree = Worktree { dir: dir.to_owned(), made: made_at(dir)?, ..worktree.if_current()? };
            change(worktree);
            Ok(())
        })
    }
}

impl Worktree {
    fn if_current(&self) -> Result<Self> {
        if self.made.is_none() || self.made == made_at(&self.dir)? {
            return Ok(self.clone());
        }
        Ok(Self { dir: self.dir.clone(), ..Self::default() })
    }
}

fn made_at(dir: &Utf8Path) -> Result<Option<i64>> {
    for dir in dir.ancestors() {
        let git = disk::status(&dir.join(".git"))?;
        if git.exists() {
            return Ok(git
                .modified
                .map(jiff::Timestamp::try_from)
                .transpose()?
                .map(jiff::Timestamp::as_second));
        }
    }
    Ok(None)
}
