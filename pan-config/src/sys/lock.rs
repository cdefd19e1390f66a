//! Advisory locks (`flock`). In the order in which they are taken:
//!
//! | Lock | Shared | Exclusive |
//! |---|---|---|
//! | `packs/<id>/` | | `pan`, while it changes that pack; `gc` skips a busy one |
//! | `packs/` | a launch, until it holds all that it needs; `verify` | `gc`, `remove` and `sync`, while they unlink or swap |
//! | `*.lock` | | an edit of a settings file, or a context sync |
//! | a private Codex home | | a launch, `remove` and `uninstall`, while they change its packs |
//! | a mount or launch file | the agent, until it exits | `gc` and `remove`, which only try |
//!
//! Settings are replaced by rename, so reading them takes no lock. `pan` waits for a lock for as
//! long as it takes, and says so. A launch waits for [`LAUNCH_PATIENCE`] at most.

use std::fs::{File, TryLockError};
use std::os::fd::{FromRawFd, OwnedFd};
use std::os::unix::fs::OpenOptionsExt;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, bail};
use camino::Utf8Path;
use fs_err as fs;
use nix::fcntl::{FcntlArg, OFlag, fcntl};

use super::files;
use super::progress::{Progress, report};
use crate::error::{Hint, problem};

const LAUNCH_PATIENCE: Duration = Duration::from_secs(5);

/// Held until dropped.
#[must_use]
pub struct Lock {
    _file: File,
}

impl Lock {
    /// Takes the lock file `path`, saying that it waits for `what` if it has to.
    pub fn file(path: &Utf8Path, what: &str) -> Result<Self> {
        Self::wait(
            files::open_to_append(path).hint("check its permissions and the free disk space")?.into_file(),
            what,
        )
    }

    /// Like [`Self::file`], on a directory, which is created if need be.
    pub fn directory(path: &Utf8Path, what: &str) -> Result<Self> {
        loop {
            fs::create_dir_all(path).hint("check its permissions and the free disk space")?;
            let file = match fs::File::open(path) {
                Err(error) if error.kind() == std::io::ErrorKind::NotFound => continue,
                opened => opened?.into_file(),
            };
            let locked = file.metadata()?;
            let lock = Self::wait(file, what)?;
            // The holder that we waited for may have deleted the directory.
            if files::identity(path) == Some(files::identity_of(&locked)) {
                return Ok(lock);
            }
        }
    }

    /// Like [`Self::directory`], for a launch, which gives up on a holder that takes long.
    pub(crate) fn directory_briefly(path: &Utf8Path) -> Result<Self> {
        fs::create_dir_all(path).hint("check its permissions and the free disk space")?;
        let file = fs::File::open(path)?.into_file();
        match retry_briefly(|| file.try_lock()) {
            Ok(()) => Ok(Self { _file: file }),
            Err(TryLockError::WouldBlock) => bail!(problem(
                format_args!(
                    "another process held the lock on {path} for {} seconds",
                    LAUNCH_PATIENCE.as_secs()
                ),
                "it stays as it was; launch again when that process is done"
            )),
            Err(TryLockError::Error(error)) => Err(error).with_context(|| format!("cannot lock {path}")),
        }
    }

    fn wait(file: File, what: &str) -> Result<Self> {
        if file.try_lock().is_err() {
            report(Progress::Waiting(what));
            file.lock().with_context(|| format!("cannot lock {what}"))?;
        }
        Ok(Self { _file: file })
    }

    /// The exclusive lock on something that exists and that nobody holds.
    pub(crate) fn if_free(path: &Utf8Path) -> Option<Self> {
        let file = open_at_once(path).ok()?;
        file.try_lock().ok().map(|()| Self { _file: file })
    }

    /// A shared lock for a launch, which would rather go without than wait long.
    pub(crate) fn shared_briefly(path: &Utf8Path) -> Option<Self> {
        let file = open_at_once(path).ok()?;
        share(&file).then_some(Self { _file: file })
    }
}

/// A plain open waits for ever on a FIFO.
fn open_at_once(path: &Utf8Path) -> std::io::Result<File> {
    File::options().read(true).custom_flags(OFlag::O_NONBLOCK.bits()).open(path)
}

fn share(file: &File) -> bool {
    retry_briefly(|| file.try_lock_shared()).is_ok()
}

fn retry_briefly(try_lock: impl Fn() -> Result<(), TryLockError>) -> Result<(), TryLockError> {
    let deadline = Instant::now() + LAUNCH_PATIENCE;
    loop {
        match try_lock() {
            Err(TryLockError::WouldBlock) if Instant::now() < deadline => {
                std::thread::sleep(Duration::from_millis(1))
            }
            outcome => return outcome,
        }
    }
}

/// A shared lock that survives `exec`, and so lasts as long as the agent.
#[must_use]
pub struct Hold {
    _descriptor: OwnedFd,
}

impl Hold {
    /// Shell wrappers reuse the low numbers, and macOS allows 256 descriptors by default.
    const LOWEST_DESCRIPTOR: i32 = 50;

    /// Holds `path` and marks it as used now.
    pub fn on(path: &Utf8Path) -> Result<Self> {
        let file = open_at_once(path).with_context(|| format!("cannot open {path}"))?;
        // A file system may be read-only or lack locks. Either one of these protects it from gc.
        share(&file);
        let _ = file.set_modified(SystemTime::now());
        let descriptor = fcntl(&file, FcntlArg::F_DUPFD(Self::LOWEST_DESCRIPTOR))?;
        // SAFETY: F_DUPFD returned a new descriptor that nothing else owns.
        Ok(Self { _descriptor: unsafe { OwnedFd::from_raw_fd(descriptor) } })
    }
}
