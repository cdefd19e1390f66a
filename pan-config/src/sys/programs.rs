//! Finding programs on PATH, where some of them are our own shims.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use nix::unistd::{AccessFlags, access};

use crate::sys::files;

pub const LAUNCHER: &str = "pan-launch";

/// Every file called `name` on PATH, in order, runnable or not.
pub fn candidates(name: &OsStr) -> impl Iterator<Item = PathBuf> {
    let path = env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into());
    let dirs: Vec<_> = env::split_paths(&path).collect();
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
    candidates(name.as_ref()).filter(|file| is_runnable(file))
}

/// Whether `file` is this very program, or a symlink to any copy of the launcher.
pub fn is_shim(file: &Path) -> bool {
    let links_to_launcher =
        file.is_symlink() && file.canonicalize().is_ok_and(|real| real.ends_with(LAUNCHER));
    links_to_launcher || env::current_exe().is_ok_and(|own| files::identity(own) == files::identity(file))
}
