//! Finding programs on PATH, where some of them are our own shims.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use camino::Utf8PathBuf;
use nix::unistd::{AccessFlags, access};

use super::disk::{self, Status};
use super::process::{self, Outcome};
use super::{files, witness};

pub const LAUNCHER: &str = "pan-launch";

fn search_path() -> OsString {
    // No question covers what is found there.
    witness::lose_track();
    env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into())
}

/// Every file called `name` on PATH, in order. Those that cannot be run count too, since the
/// launcher has to fail on them as a shell does.
pub fn candidates(name: &OsStr) -> impl Iterator<Item = PathBuf> {
    let dirs: Vec<_> = env::split_paths(&search_path()).collect();
    // An empty entry means the working directory.
    let file_in = move |dir: PathBuf| {
        if dir.as_os_str().is_empty() { Path::new(".").join(name) } else { dir.join(name) }
    };
    dirs.into_iter().map(file_in).filter(|file| file.is_file())
}

pub fn is_runnable(file: &Path) -> bool {
    access(file, AccessFlags::X_OK).is_ok()
}

/// Every program called `name` on PATH, in order.
pub fn find_all(name: &str) -> impl Iterator<Item = PathBuf> {
    which::which_in_all(name, Some(search_path()), env::current_dir().unwrap_or_default())
        .into_iter()
        .flatten()
}

/// What `program` says of its version, and where it is.
pub fn version(program: &Path) -> Result<String> {
    let mut command = Command::new(program);
    let answer = process::run(command.arg("--version").env("PAN_LAUNCH", "off"), Duration::from_secs(10))?;
    let first_line = answer.stdout.lines().chain(answer.stderr.lines()).next().unwrap_or("no output").trim();
    match answer.outcome {
        Outcome::Succeeded => Ok(format!("{first_line} at {}", program.display())),
        Outcome::Failed => bail!("{} --version failed: {first_line}", program.display()),
        Outcome::TimedOut => bail!("{} --version took over 10 seconds", program.display()),
    }
}

pub fn version_on_path(name: &str) -> Result<String> {
    version(&find_all(name).next().context("not on PATH")?)
}

/// Whether `file` is this very program, or a symlink to any copy of the launcher.
pub fn is_shim(file: &Path) -> bool {
    let links_to_launcher =
        followed(file).skip(1).last().is_some_and(|real| real.ends_with(LAUNCHER) && real.exists());
    links_to_launcher || own().is_some_and(|(_, own)| own.identity == files::identity(file))
}

/// `file`, and each link's target in turn. That takes fewer system calls than its real path.
fn followed(file: &Path) -> impl Iterator<Item = PathBuf> {
    let target = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    std::iter::successors(Some(file.to_owned()), target).take(files::MAX_LINKS)
}

/// This very program, as it was when we first asked.
pub(crate) fn own() -> Option<&'static (Utf8PathBuf, Status)> {
    static OWN: LazyLock<Option<(Utf8PathBuf, Status)>> = LazyLock::new(|| {
        let path = Utf8PathBuf::try_from(env::current_exe().ok()?).ok()?;
        let status = disk::status(&path).ok()?;
        Some((path, status))
    });
    OWN.as_ref()
}
