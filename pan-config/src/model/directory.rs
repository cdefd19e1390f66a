//! The bytes behind a [`super::Tree`]. Nothing else in it asks the system about a pack's files.
//!
//! Paths here are real ones, with no link on the way.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::fs::{File, FileType};
use std::io;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};

use crate::error::{Hint, hint_of};
use crate::sys::disk;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    File,
    Directory,
    /// A symlink, anything with a control character in its name, or something stranger.
    Other,
}

impl From<FileType> for Kind {
    fn from(kind: FileType) -> Self {
        match (kind.is_file(), kind.is_dir()) {
            (true, _) => Self::File,
            (_, true) => Self::Directory,
            _ => Self::Other,
        }
    }
}

pub struct Directory {
    pub root: Utf8PathBuf,
    /// The files that are read from elsewhere, each with its stand-in.
    pub edited: HashMap<String, Utf8PathBuf>,
    /// A survey asks for each several times.
    sizes: RefCell<HashMap<String, u64>>,
    /// The first read that failed. No answer since then can be relied on.
    failure: OnceCell<Failure>,
}

struct Failure {
    message: String,
    hint: String,
}

impl Directory {
    pub fn at(root: &Utf8Path) -> Self {
        Self {
            root: disk::enter_tree(root),
            edited: HashMap::new(),
            sizes: RefCell::default(),
            failure: OnceCell::new(),
        }
    }

    pub fn fail(&self, error: &anyhow::Error) {
        let hint = hint_of(error).unwrap_or("check the disk and the file's permissions, and try again");
        self.failure.get_or_init(|| Failure { message: format!("{error:#}"), hint: hint.to_owned() });
    }

    /// Fails if any read so far has.
    pub fn check(&self) -> Result<()> {
        match self.failure.get() {
            Some(Failure { message, hint }) => Err(io::Error::other(message.clone())).hint(hint),
            None => Ok(()),
        }
    }

    /// The answer, or else an empty one that [`Self::check`] will disown.
    fn or_empty<T: Default>(&self, answer: io::Result<T>) -> T {
        answer.map_err(|error| self.fail(&error.into())).unwrap_or_default()
    }

    fn checked<T>(&self, answer: Result<T>) -> Result<T> {
        if let Err(error) = &answer {
            self.fail(error);
        }
        self.check().and(answer)
    }

    pub fn entries(&self, dir: &str) -> Vec<(String, Kind)> {
        let entries = self.or_empty(disk::entries(&self.root.join(dir)));
        entries.into_iter().map(|(name, kind)| (name, kind.into())).collect()
    }

    pub fn kind(&self, path: &str) -> Option<Kind> {
        self.or_empty(disk::link_status(&self.root.join(path))).kind.map(Kind::from)
    }

    pub fn link_target(&self, path: &str) -> Option<String> {
        self.or_empty(disk::link_target(&self.root.join(path))).map(Into::into)
    }

    fn file(&self, path: &str) -> Utf8PathBuf {
        self.edited.get(path).cloned().unwrap_or_else(|| self.root.join(path))
    }

    pub fn size(&self, path: &str) -> Result<u64> {
        if let Some(known) = self.sizes.borrow().get(path) {
            return self.checked(Ok(*known));
        }
        let file = self.file(path);
        let size = self.or_empty(disk::link_status(&file)).size;
        self.sizes.borrow_mut().extend(size.map(|size| (path.to_owned(), size)));
        self.checked(size.with_context(|| gone(&file)))
    }

    /// Of a file within the limit for text.
    pub fn read(&self, path: &str) -> Result<Vec<u8>> {
        let path = self.file(path);
        self.checked(disk::read(&path).and_then(|bytes| bytes.with_context(|| gone(&path))))
    }

    /// With whether it is executable.
    pub fn open(&self, path: &str) -> Result<(File, bool)> {
        self.checked(disk::open_with_mode(&self.file(path)).map_err(Into::into))
    }
}

fn gone(path: &Utf8Path) -> String {
    format!("{path} was listed, and is gone")
}

/// Written into a link or a log, such a name could start a line of its own.
pub fn has_controls(path: &str) -> bool {
    path.contains(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'))
}
