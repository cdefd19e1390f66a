//! Reading the disk. Only "not found" means absent: any other failure is an error that names the path.
//!
//! `clippy.toml` keeps the rest of the library from going around these functions.

use std::fs::{File, FileType, Metadata, OpenOptions};
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::time::{Duration, SystemTime};

use anyhow::{Result, bail};
use camino::{Utf8Component, Utf8Path, Utf8PathBuf};
use nix::errno::Errno;
use nix::fcntl::OFlag;

use super::witness::{self, Question, noted};
use crate::error::{Hint, is_fault, problem};

/// The most that we read of any settings, manifest, skill or context file.
pub const MAX_TEXT_BYTES: u64 = 4 << 20;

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
    /// Of a regular file: when its content or its mode last changed. No program can set that back.
    pub changed: Option<(i64, i64)>,
}

impl Status {
    fn of(metadata: Metadata) -> Self {
        let file = Some(&metadata).filter(|metadata| metadata.is_file());
        Self {
            kind: Some(metadata.file_type()),
            identity: Some((metadata.dev(), metadata.ino())),
            size: file.map(Metadata::len),
            modified: file.and_then(|file| file.modified().ok()),
            changed: file.map(|file| (file.ctime(), file.ctime_nsec())),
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
        super::env::now().duration_since(self.modified?).ok()
    }
}

pub fn status(path: &Utf8Path) -> io::Result<Status> {
    let status = found(path, path.metadata()).map(|it| it.map(Status::of).unwrap_or_default());
    noted(Question::Status, path, status)
}

/// Of a link itself, and not of what it leads to.
pub fn link_status(path: &Utf8Path) -> io::Result<Status> {
    let status = found(path, path.symlink_metadata()).map(|it| it.map(Status::of).unwrap_or_default());
    noted(Question::LinkStatus, path, status)
}

pub fn exists(path: &Utf8Path) -> io::Result<bool> {
    status(path).map(Status::exists)
}

pub fn is_dir(path: &Utf8Path) -> io::Result<bool> {
    status(path).map(Status::is_dir)
}

pub fn is_file(path: &Utf8Path) -> io::Result<bool> {
    status(path).map(Status::is_file)
}

/// `None` if `path` is no link.
pub fn link_target(path: &Utf8Path) -> io::Result<Option<Utf8PathBuf>> {
    let target = match path.read_link_utf8() {
        Err(error) if error.kind() == ErrorKind::InvalidInput => Ok(None),
        read => found(path, read),
    };
    noted(Question::LinkTarget, path, target)
}

/// Absolute and without links, if it exists.
pub fn real(path: &Utf8Path) -> io::Result<Option<Utf8PathBuf>> {
    let real = if has_no_links(path) { Ok(without_dots(path)) } else { path.canonicalize_utf8() };
    noted(Question::Real, path, found(path, real))
}

/// For a path without links, in which `..` is simply the directory above.
fn without_dots(path: &Utf8Path) -> Utf8PathBuf {
    let mut plain = Utf8PathBuf::new();
    for component in path.components() {
        match component {
            Utf8Component::ParentDir => drop(plain.pop()),
            component => plain.push(component),
        }
    }
    plain
}

/// Most paths have none, and Linux can say so in one call where `realpath` makes one for each component.
#[cfg(target_os = "linux")]
fn has_no_links(path: &Utf8Path) -> bool {
    use nix::fcntl::{AT_FDCWD, OpenHow, ResolveFlag, openat2};
    let how =
        OpenHow::new().flags(OFlag::O_PATH | OFlag::O_CLOEXEC).resolve(ResolveFlag::RESOLVE_NO_SYMLINKS);
    path.is_absolute() && openat2(AT_FDCWD, path.as_std_path(), how).is_ok()
}

#[cfg(not(target_os = "linux"))]
fn has_no_links(_: &Utf8Path) -> bool {
    false
}

/// The names in a directory, sorted. One that is not UTF-8 is passed over, since no setting could name it.
pub fn entries(dir: &Utf8Path) -> io::Result<Vec<(String, FileType)>> {
    let list = || {
        let mut entries = Vec::new();
        for entry in dir.read_dir()? {
            let entry = entry?;
            if let (Ok(name), Some(kind)) = (entry.file_name().into_string(), found(dir, entry.file_type())?)
            {
                entries.push((name, kind));
            }
        }
        entries.sort_unstable_by(|one, other| one.0.cmp(&other.0));
        Ok(entries)
    };
    noted(Question::Entries, dir, found(dir, list()).map(Option::unwrap_or_default))
}

/// The paths of [`entries`].
pub fn children(dir: &Utf8Path) -> io::Result<Vec<Utf8PathBuf>> {
    Ok(entries(dir)?.into_iter().map(|(name, _)| dir.join(name)).collect())
}

/// The bytes of a regular file within the size limit, or `None` if there is no file.
pub fn read(path: &Utf8Path) -> Result<Option<Vec<u8>>> {
    noted(Question::Content, path, read_within_limit(path))
}

fn read_within_limit(path: &Utf8Path) -> Result<Option<Vec<u8>>> {
    let unreadable = |error| naming(path, error);

    // Without these, opening a FIFO waits for a writer, and a terminal may become ours.
    let flags = OFlag::O_NONBLOCK | OFlag::O_NOCTTY;
    let file = match OpenOptions::new().read(true).custom_flags(flags.bits()).open(path) {
        Err(error) if is_absent(&error) => return Ok(None),
        opened => opened.map_err(unreadable).hint("check its permissions")?,
    };

    let metadata = file.metadata().map_err(unreadable)?;
    if !metadata.is_file() {
        bail!(problem(format_args!("{path} is not a regular file"), "move it away"));
    }
    if metadata.len() > MAX_TEXT_BYTES {
        bail!(problem(format_args!("{path} is over the limit of 4 MiB"), "make it smaller"));
    }

    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    file.take(metadata.len()).read_to_end(&mut bytes).map_err(unreadable)?;
    Ok(Some(bytes))
}

/// Like [`read`], for UTF-8 text that we may write back. A byte order mark stays in it.
pub fn read_text(path: &Utf8Path) -> Result<Option<String>> {
    read(path)?.map(|bytes| as_text(path, bytes)).transpose()
}

/// `bytes` are the content of `path`.
pub(crate) fn as_text(path: &Utf8Path, bytes: Vec<u8>) -> Result<String> {
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = valid.split(|byte| *byte == b'\n').count();
        problem(format_args!("{path}:{line}: not UTF-8 text"), "save the file as UTF-8")
    })
}

/// Like [`read`], for text that we only look at, in whichever encoding it has.
pub fn read_lossy(path: &Utf8Path) -> Result<Option<String>> {
    Ok(read(path)?.map(|bytes| decode(&bytes)))
}

/// The answer as another program would have it, which passes over what is closed to it or is not what it expects.
pub fn or_passed_over<T: Default>(answer: Result<T, impl Into<anyhow::Error>>) -> Result<T> {
    match answer.map_err(Into::into) {
        Err(error) if !is_fault(&error) => Ok(T::default()),
        answer => answer,
    }
}

/// Before all the files below `root` are read.
pub(crate) fn enter_tree(root: &Utf8Path) -> Utf8PathBuf {
    // A record of them would take longer to check than a launch to decide.
    witness::lose_track();
    root.to_owned()
}

/// Bytes as text, for reading only: by their byte order mark, else as UTF-8.
pub(crate) fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// For a file of any size.
pub(crate) fn open(path: &Utf8Path) -> io::Result<File> {
    witness::lose_track();
    Ok(fs_err::File::open(path)?.into_file())
}

/// The same, with whether it is executable.
pub(crate) fn open_with_mode(path: &Utf8Path) -> io::Result<(File, bool)> {
    let file = open(path)?;
    let is_executable = file.metadata()?.mode() & 0o111 != 0;
    Ok((file, is_executable))
}

/// For a file that is only ever replaced as a whole, so that its status stands for its content.
pub(crate) fn open_immutable(path: &Utf8Path) -> io::Result<Option<File>> {
    if !is_file(path)? {
        return Ok(None);
    }
    found(path, File::open(path).inspect_err(|_| witness::lose_track()))
}

pub(crate) fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

fn found<T>(path: &Utf8Path, answer: io::Result<T>) -> io::Result<Option<T>> {
    // A loop of links and a name that is too long lead to no file, as a dangling link does.
    let leads_nowhere = |code| matches!(Errno::from_raw(code), Errno::ELOOP | Errno::ENAMETOOLONG);
    match answer {
        Ok(answer) => Ok(Some(answer)),
        Err(error) if is_absent(&error) || error.raw_os_error().is_some_and(leads_nowhere) => Ok(None),
        Err(error) => Err(naming(path, error)),
    }
}

fn naming(path: &Utf8Path, error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot read {path}: {error}"))
}
