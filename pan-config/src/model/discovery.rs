//! The skills that a search has found so far.

use super::{Skill, Skipped};
use crate::settings::Adapter;

#[derive(Default)]
pub struct Discovery {
    pub adapter: Adapter,
    pub root: String,
    /// With only the fields that say what and where each skill is.
    pub skills: Vec<Skill>,
    pub skipped: Vec<Skipped>,
    /// What is mounted here, and may not work elsewhere.
    pub warnings: Vec<Skipped>,
    /// What is wrong with the first manifest that was skipped, with its path.
    pub broken_manifest: Option<String>,
    /// The places that were looked at.
    pub searched: Vec<String>,
    /// The plugins that the skills came from, besides `root`.
    pub plugin_roots: Vec<String>,
    /// The marketplace's entries for those.
    pub entries: Vec<serde_json::Value>,
    /// Which of the further layouts had the skills, if the documented ones had none.
    pub layout: Option<String>,
}

impl Discovery {
    pub fn skip(&mut self, path: &str, reason: impl Into<String>) {
        self.note(Skipped::new(path, reason));
    }

    /// `fault` names the file.
    pub(crate) fn skip_manifest(&mut self, path: &str, fault: String) {
        self.skip(path, &fault);
        self.broken_manifest.get_or_insert(fault);
    }

    pub(crate) fn skip_submodule(&mut self, path: &str, url: Option<&str>) {
        self.note(elsewhere(path, "a submodule", url));
    }

    /// For a marketplace's entry that points at another repository.
    pub(crate) fn skip_external(&mut self, label: &str, url: Option<&str>) {
        self.note(Skipped {
            is_external: true,
            ..elsewhere(label, "external: it lives in another repository", url)
        });
    }

    fn note(&mut self, new: Skipped) {
        if !self.skipped.iter().rev().take(1000).any(|skipped| skipped.path == new.path) {
            self.skipped.push(new);
        }
    }
}

fn elsewhere(path: &str, what: &str, url: Option<&str>) -> Skipped {
    let reason = format!("{what}, which you can add as a pack of its own");
    Skipped { source: url.map(str::to_owned), ..Skipped::new(path, reason) }
}
