//! Paths to our two programs that outlive an upgrade.
//!
//! Package managers keep each release in a directory of its own, link to it, and delete it later.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use fs_err as fs;

use crate::error::Hint;
use crate::home::Home;
use crate::sys::programs::{self, LAUNCHER};
use crate::sys::{disk, files};

/// What version managers call their link to the release in use.
const MOVING_NAMES: [&str; 2] = ["current", "latest"];
/// How far above a program its release's directory may be, as in `1.0/libexec/bin/pan`.
const RELEASE_DEPTH: usize = 3;
const MAX_LINKS: usize = 40;

/// The launcher that came with this program, by the path that is likely to last longest.
pub fn launcher() -> Result<Utf8PathBuf> {
    let installed = installed_launcher()?;
    if let Some(lasting) = lasting_path(installed.as_std_path()) {
        return Ok(lasting.try_into()?);
    }
    let copy = copy_of_launcher(&Home::from_env()?);
    Ok(if has_same_bytes(&copy, &installed)? { copy } else { installed })
}

/// Like [`launcher`]. If every path to it names its release, it is first copied into the home.
pub fn lasting_launcher(home: &Home) -> Result<Utf8PathBuf> {
    let launcher = launcher()?;
    let copy = copy_of_launcher(home);
    if launcher == copy || !names_release(launcher.as_std_path()) {
        return Ok(launcher);
    }
    let write = || -> Result<()> {
        let dir = copy.with_file_name("");
        fs::create_dir_all(&dir)?;
        let temporary =
            tempfile::Builder::new().prefix(files::OWN_TEMPORARY).tempfile_in(dir)?.into_temp_path();
        fs::copy(&launcher, &temporary)?;
        Ok(temporary.persist(&copy)?)
    };
    write().hint("check its permissions and the free disk space")?;
    Ok(copy)
}

pub fn copy_of_launcher(home: &Home) -> Utf8PathBuf {
    home.root().join("libexec").join(LAUNCHER)
}

/// How a script should call this program.
pub fn own_command() -> Result<PathBuf> {
    let own = env::current_exe()?.canonicalize()?;
    if let Some(lasting) = lasting_path(&own) {
        return Ok(lasting);
    }
    let first_on_path = programs::find_all("pan").next().and_then(files::identity);
    Ok(if first_on_path == files::identity(&own) { "pan".into() } else { own })
}

fn installed_launcher() -> Result<Utf8PathBuf> {
    let beside = Utf8PathBuf::try_from(env::current_exe()?.canonicalize()?)?.with_file_name(LAUNCHER);
    if disk::is_file(&beside)? {
        return Ok(beside);
    }
    let found = programs::find_all(LAUNCHER).next().context("pan-launch is neither beside pan nor on PATH");
    Ok(std::path::absolute(found.hint("install both programs: cargo install --locked --path .")?)?
        .try_into()?)
}

/// A path to `program` that names no release. A link is preferred, since an upgrade repoints it.
/// A path that cannot be followed now would not serve a shim either, so it is no candidate.
fn lasting_path(program: &Path) -> Option<PathBuf> {
    let name = program.file_name()?;
    let mut candidates: Vec<_> = paths_as_invoked().iter().map(|pan| pan.with_file_name(name)).collect();
    candidates.extend(programs::candidates(name).filter(|file| file.is_absolute()));
    candidates.extend(through_moving_links(program));
    candidates.retain(|file| file != program);
    candidates.push(program.to_owned());
    candidates
        .into_iter()
        .find(|file| !names_release(file) && files::identity(file) == files::identity(program))
}

/// The path by which this program was started, and each link from there to its file.
fn paths_as_invoked() -> Vec<PathBuf> {
    let typed = env::args_os().next().unwrap_or_default();
    let first = match typed.as_encoded_bytes().contains(&b'/') {
        true => Some(PathBuf::from(typed)),
        false => programs::candidates(&typed).next(),
    };
    let follow = |link: &PathBuf| direct(&link.parent()?.join(link.read_link().ok()?));
    std::iter::successors(first.and_then(|path| direct(&path)), follow).take(MAX_LINKS).collect()
}

/// Absolute, and without a `..` that would tie it to one more directory.
fn direct(path: &Path) -> Option<PathBuf> {
    if path.iter().any(|part| part == "..") {
        return Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    }
    std::path::absolute(path).ok()
}

fn through_moving_links(program: &Path) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for release in program.ancestors().skip(1).take(RELEASE_DEPTH) {
        let Ok(inside) = program.strip_prefix(release) else { continue };
        paths.extend(MOVING_NAMES.map(|name| release.with_file_name(name).join(inside)));
    }
    paths
}

fn names_release(program: &Path) -> bool {
    let dirs = program.ancestors().skip(1).take(RELEASE_DEPTH);
    let mut names = dirs.filter_map(|dir| dir.file_name()?.to_str());
    program.starts_with("/nix/store") || names.any(is_version)
}

/// Such as `1.0`, `pan-0.2.1-linux` and `v2`.
fn is_version(name: &str) -> bool {
    let is_dotted = |part: &[u8]| matches!(part, [b'0'..=b'9', b'.', b'0'..=b'9']);
    name.trim_start_matches('v').parse::<u8>().is_ok() || name.as_bytes().windows(3).any(is_dotted)
}

fn has_same_bytes(copy: &Utf8Path, original: &Utf8Path) -> Result<bool> {
    Ok(disk::is_file(copy)? && fs::read(copy)? == fs::read(original)?)
}
