//! The shims that put the launcher in front of every `claude`, `codex` and `pi`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;

use crate::error::{Hint, problem};
use crate::harness::Harness;
use crate::home::Home;
use crate::mount::CodexHome;
use crate::sys::files;
use crate::sys::programs::{self, LAUNCHER};

/// The launcher that came with this program.
pub fn launcher() -> Result<Utf8PathBuf> {
    let own = std::env::current_exe()?.canonicalize()?;
    let mut candidates = [own.with_file_name(LAUNCHER)]
        .into_iter()
        .filter(|it| it.is_file())
        .chain(programs::find_all(LAUNCHER));
    let found = candidates.next().context("pan-launch is neither beside pan nor on PATH");
    Ok(std::path::absolute(found.hint("install both programs: cargo install --locked --path .")?)?
        .try_into()?)
}

pub fn shim(home: &Home, harness: Harness) -> Utf8PathBuf {
    home.shims().join(harness.name())
}

/// Also true of a link whose launcher is gone.
fn is_ours(shim: &Utf8Path) -> bool {
    shim.read_link_utf8().is_ok_and(|target| target.ends_with(LAUNCHER))
}

/// Creates or repoints the shims.
pub fn install_shims(home: &Home) -> Result<Vec<Utf8PathBuf>> {
    let (launcher, shims) = (launcher()?, Harness::ALL.map(|harness| shim(home, harness)));
    if let Some(other) = shims.iter().find(|shim| shim.symlink_metadata().is_ok() && !is_ours(shim)) {
        bail!(problem(
            format_args!("{other} exists and is not one of our shims"),
            "move it away, then run pan install again"
        ));
    }
    shims.iter().try_for_each(|shim| files::symlink(&launcher, shim))?;
    Ok(shims.into())
}

/// Removes the shims, and all that launches put in Codex homes. Returns the links that it removed.
pub fn remove_links(home: &Home) -> Result<Vec<Utf8PathBuf>> {
    let mut links: Vec<_> =
        Harness::ALL.map(|harness| shim(home, harness)).into_iter().filter(|shim| is_ours(shim)).collect();
    for codex in CodexHome::recorded(home) {
        codex.uninstall(None)?;
        links.extend(codex.links(home).into_iter().map(|(link, _)| link));
    }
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
