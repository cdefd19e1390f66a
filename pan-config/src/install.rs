//! The shims that put the launcher in front of every `claude`, `codex` and `pi`.

mod location;

use std::path::PathBuf;

use anyhow::{Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;

pub use location::{copy_of_launcher, lasting_launcher, launcher, own_command};

use crate::error::problem;
use crate::harness::Harness;
use crate::home::Home;
use crate::mount::CodexHome;
use crate::sys::files;
use crate::sys::programs::{self, LAUNCHER};

pub fn shim(home: &Home, harness: Harness) -> Utf8PathBuf {
    home.shims().join(harness.name())
}

/// Also true of a link whose launcher is gone.
fn is_ours(shim: &Utf8Path) -> bool {
    shim.read_link_utf8().is_ok_and(|target| target.ends_with(LAUNCHER))
}

/// Creates or repoints the shims.
pub fn install_shims(home: &Home) -> Result<Vec<Utf8PathBuf>> {
    let shims = Harness::ALL.map(|harness| shim(home, harness));
    if let Some(other) = shims.iter().find(|shim| shim.symlink_metadata().is_ok() && !is_ours(shim)) {
        bail!(problem(
            format_args!("{other} exists and is not one of our shims"),
            "move it away, then run pan install again"
        ));
    }
    let launcher = lasting_launcher(home)?;
    shims.iter().try_for_each(|shim| files::symlink(&launcher, shim))?;
    Ok(shims.into())
}

/// The shims, and the links that launches put in Codex homes.
pub fn links(home: &Home) -> Vec<Utf8PathBuf> {
    let mut links: Vec<_> =
        Harness::ALL.map(|harness| shim(home, harness)).into_iter().filter(|shim| is_ours(shim)).collect();
    for codex in CodexHome::recorded(home) {
        links.extend(codex.links(home).into_iter().map(|(link, _)| link));
    }
    links
}

/// The private Codex homes that hold packs.
pub fn private_codex_homes(home: &Home) -> Vec<Utf8PathBuf> {
    CodexHome::recorded(home).into_iter().filter(CodexHome::has_copies).map(|codex| codex.dir).collect()
}

/// Removes the shims, and all that launches put in Codex homes. Returns the links that it removed.
pub fn remove_links(home: &Home) -> Result<Vec<Utf8PathBuf>> {
    for codex in CodexHome::recorded(home) {
        codex.uninstall(None)?;
    }
    let links = links(home);
    links.iter().try_for_each(|link| files::remove(link))?;
    Ok(links)
}

/// What typing a harness's name would start, aliases aside.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Route {
    pub harness: Harness,
    /// The harness itself.
    pub program: Option<PathBuf>,
    pub through_launcher: bool,
}

impl Route {
    pub fn of(harness: Harness) -> Self {
        let found: Vec<_> = programs::find_all(harness.name()).collect();
        let through_launcher = found.first().is_some_and(|first| programs::is_shim(first));
        Self { harness, program: found.into_iter().find(|file| !programs::is_shim(file)), through_launcher }
    }
}
