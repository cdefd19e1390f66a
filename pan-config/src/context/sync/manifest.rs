//! The record of the regions that syncs have written.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use crate::context::region;
use crate::error::Hint;
use crate::home::Home;
use crate::sys::{disk, env, files};
use crate::text::{Digest, sha256};

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Manifest {
    hash: String,
    generated_at: String,
    /// The digest of the region that we last wrote in each file. Any other region is Overdeck's,
    /// a teammate's or hand-edited, and is backed up before it is replaced.
    pub regions: BTreeMap<Utf8PathBuf, String>,
}

impl Manifest {
    /// It is the only record of the regions in other worktrees, so a broken one is not started afresh.
    pub fn load(home: &Home) -> Result<Self> {
        let path = home.sync_manifest();
        let Some(text) = disk::read_lossy(&path)? else { return Ok(Self::default()) };
        serde_json::from_str(&text)
            .with_context(|| format!("cannot read {path}"))
            .hint("correct or delete that file")
    }

    pub fn has_written(&self, path: &Utf8Path, content: &str) -> bool {
        self.regions.get(path) == Some(&sha256(content))
    }

    pub fn note_written(&mut self, path: &Utf8Path, text: Option<&str>) {
        match text.and_then(|text| region::content(text).ok()?) {
            Some(content) => self.regions.insert(path.to_owned(), sha256(content)),
            None => self.regions.remove(path),
        };
    }

    pub fn save(&mut self, home: &Home, inputs: &Digest) -> Result<()> {
        self.hash = inputs.full();
        self.generated_at = format!("{:.3}", jiff::Timestamp::try_from(env::now()).unwrap_or_default());
        files::write(&home.sync_manifest(), serde_json::to_string_pretty(self)? + "\n", files::PRIVATE)
    }
}
