//! A pack whose own `setup` prepares the files that are mounted.

use anyhow::Result;
use camino::Utf8PathBuf;
use serde::Serialize;

/// Whoever changes it holds the pack's lock.
pub trait Runtime {
    /// What must hold before the user is asked. Runs none of the pack's code.
    fn check(&self, with_browser: bool) -> Result<()>;

    /// What trusting the pack runs.
    fn command(&self) -> String;

    /// Does whichever steps the user consented to and are not done.
    fn prepare(&self) -> Result<()>;

    fn prepared_dir(&self) -> Utf8PathBuf;

    fn require_prepared(&self) -> Result<()>;

    /// By a marker alone, since launches ask.
    fn has_browser(&self) -> bool;

    /// Like [`Self::has_browser`], but also notices that the downloads were deleted.
    fn has_complete_browser(&self) -> bool;

    /// Fails if the user consented to a browser runtime that is not there.
    fn require_browser(&self) -> Result<()>;

    fn browser_plan(&self) -> BrowserPlan;

    fn build_browser(&self) -> Result<()>;

    /// Prepares the pack again without the browser runtime, and deletes its downloads.
    fn remove_browser(&self) -> Result<()>;
}

/// What building the browser runtime would do, for the user to consent to.
#[derive(Serialize)]
pub struct BrowserPlan {
    pub runs: String,
    pub downloads: Vec<String>,
    pub writes: Vec<Utf8PathBuf>,
}

/// What skills leave in projects. We report it, and neither delete nor stop it.
#[derive(Debug, Default, Serialize)]
pub struct Leftovers {
    pub directories: Vec<Utf8PathBuf>,
    pub daemons: Vec<Daemon>,
}

#[derive(Debug, Serialize)]
pub struct Daemon {
    pub project: Utf8PathBuf,
    pub pid: i32,
}
