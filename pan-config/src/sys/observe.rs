//! The ways to learn about files, variables and the time. Each tells the [`witness`].
//!
//! `clippy.toml` keeps the rest of the library from going around them.

use std::ffi::OsString;
use std::fs::{FileType, Metadata};
use std::hash::BuildHasher;
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::time::{Duration, SystemTime};

use camino::{Utf8Path, Utf8PathBuf};

use super::{files, witness};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Question {
    Status,
    LinkStatus,
    LinkTarget,
    Real,
    Entries,
    Content,
    Variable,
}

impl Question {
    /// In the order above.
    pub const ALL: [Self; 7] = [
        Self::Status,
        Self::LinkStatus,
        Self::LinkTarget,
        Self::Real,
        Self::Entries,
        Self::Content,
        Self::Variable,
    ];

    /// The hash of the answer as it is now.
    pub fn ask(self, subject: &str, hasher: &impl BuildHasher) -> u64 {
        let path = Utf8Path::new(subject);
        match self {
            Self::Status => hasher.hash_one(path.status()),
            Self::LinkStatus => hasher.hash_one(path.link_status()),
            Self::LinkTarget => hasher.hash_one(path.try_link_target().ok()),
            Self::Real => hasher.hash_one(path.real()),
            Self::Entries => hasher.hash_one(path.entries()),
            Self::Content => hasher.hash_one(files::read(path).ok()),
            Self::Variable => hasher.hash_one(variable_os(subject)),
        }
    }
}

/// What is at a path, if anything.
#[derive(Clone, Copy, Default, Hash)]
pub struct Status {
    pub kind: Option<FileType>,
    /// Device and inode: equal for all paths to one file.
    pub identity: Option<(u64, u64)>,
    /// Of a regular file.
    pub size: Option<u64>,
    /// Of a regular file. A directory's changes too often, and says too little.
    pub modified: Option<SystemTime>,
}

impl Status {
    fn of(metadata: Metadata) -> Self {
        let file = Some(&metadata).filter(|metadata| metadata.is_file());
        Self {
            kind: Some(metadata.file_type()),
            identity: Some((metadata.dev(), metadata.ino())),
            size: file.map(Metadata::len),
            modified: file.and_then(|file| file.modified().ok()),
        }
    }

    pub fn exists(self) -> bool {
        self.kind.is_some()
    }

    pub fn is_dir(self) -> bool {
        self.kind.is_some_and(|kind| kind.is_dir())
    }

    pub fn is_file(self) -> bool {
        self.kind.is_some_and(|kind| kind.is_file())
    }

    pub fn is_symlink(self) -> bool {
        self.kind.is_some_and(|kind| kind.is_symlink())
    }

    /// How long ago a regular file was written.
    pub fn age(self) -> Option<Duration> {
        now().duration_since(self.modified?).ok()
    }
}

pub trait Observe {
    fn status(&self) -> Status;
    /// Of a link itself, and not of what it leads to.
    fn link_status(&self) -> Status;
    /// `None` if there is certainly no link.
    fn try_link_target(&self) -> io::Result<Option<Utf8PathBuf>>;
    fn link_target(&self) -> Option<Utf8PathBuf> {
        self.try_link_target().ok().flatten()
    }
    /// Absolute and without links, if it exists.
    fn real(&self) -> Option<Utf8PathBuf>;
    /// The names in a directory, sorted. None if it cannot be listed.
    fn entries(&self) -> Vec<(String, FileType)>;
}

impl Observe for Utf8Path {
    fn status(&self) -> Status {
        noted(Question::Status, self, self.metadata().map(Status::of).unwrap_or_default())
    }

    fn link_status(&self) -> Status {
        noted(Question::LinkStatus, self, self.symlink_metadata().map(Status::of).unwrap_or_default())
    }

    fn try_link_target(&self) -> io::Result<Option<Utf8PathBuf>> {
        let target = match self.read_link_utf8() {
            Err(error) if files::is_absent(&error) || error.kind() == ErrorKind::InvalidInput => Ok(None),
            read => read.map(Some),
        };
        noted(Question::LinkTarget, self, target.as_ref().ok());
        target
    }

    fn real(&self) -> Option<Utf8PathBuf> {
        let real =
            if is_real(self) { Some(self.components().collect()) } else { self.canonicalize_utf8().ok() };
        noted(Question::Real, self, real)
    }

    fn entries(&self) -> Vec<(String, FileType)> {
        let entries = self.read_dir_utf8().into_iter().flatten().flatten();
        let mut entries: Vec<_> = entries
            .filter_map(|entry| Some((entry.file_name().to_owned(), entry.file_type().ok()?)))
            .collect();
        entries.sort_unstable_by(|one, other| one.0.cmp(&other.0));
        noted(Question::Entries, self, entries)
    }
}

/// Most paths are, and Linux can say so in one call where `realpath` makes one for each component.
#[cfg(target_os = "linux")]
fn is_real(path: &Utf8Path) -> bool {
    use nix::fcntl::{AT_FDCWD, OFlag, OpenHow, ResolveFlag, openat2};
    let how =
        OpenHow::new().flags(OFlag::O_PATH | OFlag::O_CLOEXEC).resolve(ResolveFlag::RESOLVE_NO_SYMLINKS);
    path.is_absolute() && !path.as_str().contains("..") && openat2(AT_FDCWD, path.as_std_path(), how).is_ok()
}

#[cfg(not(target_os = "linux"))]
fn is_real(_: &Utf8Path) -> bool {
    false
}

pub fn variable_os(name: &str) -> Option<OsString> {
    noted(Question::Variable, name, std::env::var_os(name))
}

pub fn variable(name: &str) -> Option<String> {
    variable_os(name)?.into_string().ok()
}

pub fn now() -> SystemTime {
    witness::lose_track();
    SystemTime::now()
}

fn noted<T: std::hash::Hash>(question: Question, subject: impl AsRef<str>, answer: T) -> T {
    witness::note(question, subject.as_ref(), &answer);
    answer
}
