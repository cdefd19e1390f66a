//! Writes that land whole or not at all.

use std::fs::{OpenOptions, Permissions};
use std::io::{self, ErrorKind, Seek, Write};
use std::os::fd::{FromRawFd, OwnedFd};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};

use anyhow::{Context, Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use fs_err as fs;
use nix::fcntl::{FcntlArg, fcntl};
use tempfile::{NamedTempFile, TempDir};

use super::disk::{self, MAX_TEXT_BYTES, is_absent};
use super::{env, witness};
use crate::error::{Hint, problem};

/// What the name of an unfinished file or directory in the cache starts with.
pub(crate) const TEMPORARY: &str = ".tmp-";
/// What ours start with. In a user's directory, that tells them from other programs'.
pub(crate) const OWN_TEMPORARY: &str = ".tmp-pan-";

/// The system follows no more than these in one path.
pub(super) const MAX_LINKS: usize = 40;

pub(crate) const PRIVATE: u32 = 0o600;
pub(crate) const ORDINARY: u32 = 0o644;

/// Where a write to `path` ends up, also through a symlink whose target does not exist yet.
pub(crate) fn destination(path: &Utf8Path) -> Result<Utf8PathBuf> {
    let mut current = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Some(target) = disk::link_target(&current)? else { return Ok(real_path(&current)) };
        current.pop();
        current.push(target);
    }
    bail!(problem(format_args!("{path} is a loop of symlinks"), "replace it with a file"))
}

/// `path` with symlinks resolved as far as it can be followed. Using the result meets whatever stopped that.
pub fn real_path(path: &Utf8Path) -> Utf8PathBuf {
    match (disk::real(path).ok().flatten(), path.parent(), path.file_name()) {
        (Some(real), ..) => real,
        (_, Some(parent), Some(name)) => real_path(parent).join(name),
        _ => path.to_owned(),
    }
}

/// Replaces a file's content by rename, keeping its mode and any symlink that leads to it.
pub fn write(path: &Utf8Path, content: impl AsRef<[u8]>, mode_if_new: u32) -> Result<()> {
    if content.as_ref().len() as u64 > MAX_TEXT_BYTES {
        // We could never read it again.
        bail!(problem(format_args!("{path} would grow past the limit of 4 MiB"), "make it smaller"));
    }
    let target = destination(path)?;
    let mode = match fs::metadata(&target) {
        Err(error) if is_absent(&error) => mode_if_new,
        metadata => metadata?.mode(),
    };
    land(&target, content.as_ref(), |temporary| {
        temporary.as_file().set_permissions(Permissions::from_mode(mode))?;
        temporary.as_file().sync_all()?;
        Ok(temporary.persist(&target).map(drop)?)
    })
}

/// Replaces a private file that can be made again, without waiting for the disk.
pub(crate) fn write_cache(path: &Utf8Path, content: impl AsRef<[u8]>) -> Result<()> {
    land(path, content.as_ref(), |temporary| Ok(temporary.persist(path).map(drop)?))
}

/// Like [`write_cache`], but a file that is there already stays, and so do the locks on it.
pub(crate) fn create_once(path: &Utf8Path, content: impl AsRef<[u8]>) -> Result<()> {
    land(path, content.as_ref(), |temporary| match temporary.persist_noclobber(path) {
        Err(failure) if failure.error.kind() != ErrorKind::AlreadyExists => Err(failure.error),
        _ => Ok(()),
    })
}

/// Puts `content` in a temporary sibling of `path`, for `rename` to move into place.
fn land(path: &Utf8Path, content: &[u8], rename: impl FnOnce(NamedTempFile) -> io::Result<()>) -> Result<()> {
    witness::lose_track();
    let attempt = || {
        let dir = path.parent().ok_or(ErrorKind::InvalidInput)?;
        std::fs::create_dir_all(dir)?;
        let mut temporary = tempfile::Builder::new().prefix(OWN_TEMPORARY).tempfile_in(dir)?;
        temporary.as_file_mut().write_all(content)?;
        rename(temporary)
    };
    attempt()
        .with_context(|| format!("cannot write {path}"))
        .hint("check its permissions and the free disk space")
}

/// Makes `link` a symlink to `target` in one step, whatever it was before.
pub(crate) fn symlink(target: &Utf8Path, link: &Utf8Path) -> Result<()> {
    witness::lose_track();
    let dir = link.parent().context("a link needs a directory")?;
    fs::create_dir_all(dir)?;
    let make = |path: &std::path::Path| std::os::unix::fs::symlink(target, path);
    let made = tempfile::Builder::new().prefix(OWN_TEMPORARY).make_in(dir, make);
    made.and_then(|temporary| Ok(temporary.persist(link)?)).with_context(|| format!("cannot link {link}"))
}

/// A directory that is filled out of sight and then appears whole. Dropped, it is deleted.
pub struct Staging {
    dir: TempDir,
    path: Utf8PathBuf,
}

impl Staging {
    pub(crate) fn inside(parent: &Utf8Path) -> Result<Self> {
        witness::lose_track();
        fs::create_dir_all(parent)?;
        let dir = tempfile::Builder::new().prefix(OWN_TEMPORARY).tempdir_in(parent)?;
        Ok(Self { path: dir.path().to_owned().try_into()?, dir })
    }

    pub fn path(&self) -> &Utf8Path {
        &self.path
    }

    /// Renames it to `target`. Losing a race is fine: the winner built the same thing.
    pub fn publish(mut self, target: &Utf8Path) -> Result<()> {
        match fs::rename(&self.path, target) {
            Ok(()) => self.dir.disable_cleanup(true),
            Err(error) if matches!(error.kind(), ErrorKind::DirectoryNotEmpty | ErrorKind::AlreadyExists) => {
            }
            Err(error) => return Err(error.into()),
        }
        Ok(())
    }
}

/// Creates a new file, and its directory if need be, as git would check it out.
pub(crate) fn create(path: &Utf8Path, executable: bool) -> Result<std::fs::File> {
    witness::lose_track();
    let mut options = OpenOptions::new();
    options.write(true).create_new(true).mode(if executable { 0o755 } else { ORDINARY });
    let created = match (options.open(path), path.parent()) {
        (Err(error), Some(dir)) if error.kind() == ErrorKind::NotFound => {
            std::fs::create_dir_all(dir).and_then(|()| options.open(path))
        }
        (created, _) => created,
    };
    created.with_context(|| format!("cannot create {path}"))
}

/// Creates the file, and its directory, if need be.
pub(crate) fn open_to_append(path: &Utf8Path) -> io::Result<fs::File> {
    witness::lose_track();
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::OpenOptions::new().append(true).create(true).open(path)
}

/// A file without a name, for a program that we become to read as `/dev/fd/N`.
pub(crate) fn nameless(content: &str) -> Result<OwnedFd> {
    /// Shell wrappers reuse the low numbers.
    const LOWEST_DESCRIPTOR: i32 = 50;

    let mut file = create_nameless()?;
    file.write_all(content.as_bytes())?;
    // On macOS, whoever opens `/dev/fd/N` shares our position.
    file.rewind()?;

    let inheritable = fcntl(&file, FcntlArg::F_DUPFD(LOWEST_DESCRIPTOR))?;
    // SAFETY: F_DUPFD returned a new descriptor that nothing else owns.
    Ok(unsafe { OwnedFd::from_raw_fd(inheritable) })
}

#[cfg(target_os = "linux")]
fn create_nameless() -> io::Result<std::fs::File> {
    use nix::sys::memfd::{MFdFlags, memfd_create};
    Ok(memfd_create("pan-launch", MFdFlags::MFD_CLOEXEC)?.into())
}

/// It is private, and loses its name before it has content.
#[cfg(not(target_os = "linux"))]
fn create_nameless() -> io::Result<std::fs::File> {
    tempfile::tempfile()
}

/// Tells `gc` that `path` is in use, where the file system lets us.
pub(crate) fn touch(path: &Utf8Path) {
    let _ = std::fs::File::open(path).and_then(|file| file.set_modified(env::now()));
}

/// Deletes a file, link or tree. A tree first loses its name, so half of it never passes for all.
pub fn remove(path: &Utf8Path) -> Result<()> {
    witness::lose_track();
    match (fs::symlink_metadata(path), path.parent()) {
        (Err(error), _) if is_absent(&error) => Ok(()),
        (Err(error), _) => Err(error.into()),
        (Ok(metadata), Some(parent)) if metadata.is_dir() => {
            let named_temporary = path.file_name().is_some_and(|name| name.starts_with(TEMPORARY));
            let doomed = if named_temporary { path.to_owned() } else { set_aside(path, parent)? };
            Ok(fs::remove_dir_all(doomed)?)
        }
        _ => Ok(fs::remove_file(path)?),
    }
}

/// Moves the directory `path` to a temporary name in `parent`.
pub(crate) fn set_aside(path: &Utf8Path, parent: &Utf8Path) -> Result<Utf8PathBuf> {
    witness::lose_track();
    let make = |aside: &std::path::Path| fs::rename(path, aside);
    let aside = tempfile::Builder::new().prefix(OWN_TEMPORARY).disable_cleanup(true).make_in(parent, make)?;
    Ok(aside.path().to_owned().try_into()?)
}

/// Our temporaries directly in `dir`, whether or not their writer still runs.
pub(crate) fn temporaries_in(dir: &Utf8Path) -> Result<Vec<Utf8PathBuf>> {
    let mut paths = disk::children(dir)?;
    paths.retain(|path| name(path).starts_with(OWN_TEMPORARY));
    Ok(paths)
}

/// The last component of a path that has one.
pub fn name(path: &Utf8Path) -> &str {
    path.file_name().unwrap_or_default()
}

/// Device and inode: equal for all paths to one file.
pub fn identity(path: impl AsRef<std::path::Path>) -> Option<(u64, u64)> {
    let Some(path) = Utf8Path::from_path(path.as_ref()) else {
        witness::lose_track();
        return path.as_ref().metadata().ok().as_ref().map(identity_of);
    };
    disk::status(path).ok()?.identity
}

pub(crate) fn identity_of(metadata: &std::fs::Metadata) -> (u64, u64) {
    (metadata.dev(), metadata.ino())
}
