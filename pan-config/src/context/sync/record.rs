//! What a sync leaves in the home: backups, and the manifest of what it wrote.

use std::collections::BTreeMap;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use crate::context::region;
use crate::home::Home;
use crate::sys::files;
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
    /// Without a usable manifest, all that happens is one more backup of each file.
    pub fn load(home: &Home) -> Self {
        files::peek(&home.sync_manifest())
            .and_then(|text| serde_json::from_str(&text).ok())
            .unwrap_or_default()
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
        (self.hash, self.generated_at) = (inputs.full(), format!("{:.3}", jiff::Timestamp::now()));
        files::write(&home.sync_manifest(), serde_json::to_string_pretty(self)? + "\n", files::PRIVATE)
    }
}

/// The backup directory of one run.
pub struct Backups(Utf8PathBuf);

impl Backups {
    pub fn now(home: &Home) -> Self {
        let stamp = format!("{:.3}", jiff::Timestamp::now()).replace([':', '.'], "-");
        Self(home.backups().join(stamp).join("context"))
    }

    pub fn save(&self, original: &Utf8Path, text: &str) -> Result<Utf8PathBuf> {
        let mut name = original.as_str().trim_start_matches('/').replace('/', "__");
        if name.len() > 255 {
            name = format!("{}__{}", sha256(&name), files::name(original));
        }
        let path = self.0.join(name);
        files::write(&path, text, files::PRIVATE).map(|()| path)
    }
}
