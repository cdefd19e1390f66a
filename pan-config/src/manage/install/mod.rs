//! The shims that put the launcher in front of every harness.

mod location;

use std::path::PathBuf;

use anyhow::{Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
pub use location::{copy_of_launcher, lasting_launcher, launcher, own_command};
use serde::Serialize;

use crate::error::problem;
use crate::harness::Harness;
use crate::home::Home;
use crate::sys::programs::{self, LAUNCHER};
use crate::sys::{disk, files};

pub fn shim(home: &Home, harness: Harness) -> Utf8PathBuf {
    home.shims().join(harness.name())
}

/// Also true of a link whose launcher is gone.
fn is_ours(shim: &Utf8Path) -> Result<bool> {
    Ok(disk::link_target(shim)?.is_some_and(|target| target.ends_with(LAUNCHER)))
}

/// Creates or repoints the shims, and removes those of harnesses that are gone.
pub fn install_shims(home: &Home) -> Result<Vec<Utf8PathBuf>> {
    let expected = Harness::all().filter(|harness| harness.is_expected(home));
    let shims: Vec<_> = expected.map(|harness| shim(home, harness)).collect();
    for shim in &shims {
        if disk::link_status(shim)?.exists() && !is_ours(shim)? {
            bail!(problem(
                format_args!("{shim} exists and is not one of our shims"),
                "move it away, then run pan install again"
            ));
        }
    }

    let launcher = lasting_launcher(home)?;
    for shim in &shims {
        files::symlink(&launcher, shim)?;
    }
    for outdated in installed_shims(home)?.iter().filter(|shim| !shims.contains(shim)) {
        files::remove(outdated)?;
    }
    Ok(shims)
}

fn installed_shims(home: &Home) -> Result<Vec<Utf8PathBuf>> {
    let mut shims = Vec::new();
    for shim in Harness::all().map(|harness| shim(home, harness)) {
        if is_ours(&shim)? {
            shims.push(shim);
        }
    }
    Ok(shims)
}

/// The shims, and the links that launches put in the harnesses' homes.
pub fn links(home: &Home) -> Result<Vec<Utf8PathBuf>> {
    let mut links = installed_shims(home)?;
    links.extend(Harness::traces(home)?.links.into_iter().map(|it| it.link));
    Ok(links)
}

/// Removes the shims, and all that launches put in the harnesses' homes. Returns the links that it removed.
pub fn remove_links(home: &Home) -> Result<Vec<Utf8PathBuf>> {
    for (harness, dir) in Harness::private_homes(home)? {
        harness.take_out_of(&dir, None)?;
    }
    let links = links(home)?;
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
    /// Of the harnesses that are expected here.
    pub fn all(home: &Home) -> Vec<Self> {
        Self::among(home, Harness::all())
    }

    pub fn among(home: &Home, harnesses: impl Iterator<Item = Harness>) -> Vec<Self> {
        harnesses.filter(|harness| harness.is_expected(home)).map(|harness| Self::of(home, harness)).collect()
    }

    pub fn of(home: &Home, harness: Harness) -> Self {
        let through_launcher =
            programs::find_all(harness.name()).next().is_some_and(|it| programs::is_shim(&it));
        Self { harness, program: harness.program(home), through_launcher }
    }
}
