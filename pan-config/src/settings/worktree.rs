//! `worktrees/<hash>.json`: what holds for one checkout alone. Nothing of it is in the checkout.

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use super::{Overrides, PackEntry, record};
use crate::home::Home;
use crate::sys::files;
use crate::sys::observe::Observe;
use crate::text::Digest;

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

impl Worktree {
    pub(crate) fn path(home: &Home, dir: &Utf8Path) -> Utf8PathBuf {
        home.worktrees().join(format!("{}.json", Digest::default().add(dir.as_str()).short()))
    }

    /// `dir` is a real path.
    pub(crate) fn load(home: &Home, dir: &Utf8Path) -> Result<Self> {
        record::load(&Self::path(home, dir)).map(Self::if_current)
    }

    fn if_current(self) -> Self {
        if self.made.is_none_or(|made| Some(made) == made_at(&self.dir)) {
            self
        } else {
            Self { dir: self.dir, ..Self::default() }
        }
    }

    /// Those that can be read.
    pub(crate) fn all(home: &Home) -> Vec<Self> {
        let paths =
            files::children(&home.worktrees()).into_iter().filter(|path| path.extension() == Some("json"));
        paths.filter_map(|path| record::load(&path).ok().map(Self::if_current)).collect()
    }

    pub(crate) fn update(home: &Home, dir: &Utf8Path, change: impl FnOnce(&mut Self)) -> Result<()> {
        record::update(home, &Self::path(home, dir), |worktree: &mut Self| {
            *worktree =
                Self { dir: dir.to_owned(), made: made_at(dir), ..std::mem::take(worktree).if_current() };
            change(worktree);
            Ok(())
        })
    }
}

fn made_at(dir: &Utf8Path) -> Option<i64> {
    let git = dir.ancestors().map(|dir| dir.join(".git").status()).find(|git| git.exists())?;
    Some(jiff::Timestamp::try_from(git.modified?).ok()?.as_second())
}
