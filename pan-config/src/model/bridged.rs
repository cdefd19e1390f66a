//! What the bridge knows about a plugin whose code it runs.

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use super::Plugin;
use crate::sys::disk;

/// One of a unit's launch files, if its harness needs the bridge and its code is allowed.
#[derive(Debug, Serialize, Deserialize)]
pub struct Bridged {
    /// The name of the harness.
    pub harness: String,
    /// The address of its repository, without scheme or credentials.
    pub source: String,
    /// Ours, with the user's settings.
    pub home: Utf8PathBuf,
    /// Where its files are.
    pub root: Utf8PathBuf,
    pub data_dir: Utf8PathBuf,
    pub plugin: Plugin,
}

impl Bridged {
    pub const FILE: &str = "bridged.json";

    pub fn in_dir(launch_dir: &Utf8Path) -> Result<Self> {
        let file = launch_dir.join(Self::FILE);
        let content = disk::read(&file)?.unwrap_or_default();
        serde_json::from_slice(&content).with_context(|| format!("{file} is damaged; run pan doctor --fix"))
    }
}
