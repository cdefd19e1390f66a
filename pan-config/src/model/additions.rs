//! What a launch adds, in terms that belong to no harness.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Contribution, Mount, Plugin};
use crate::scope::Scope;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Additions {
    pub scope: Scope,

    pub mount: Option<Mount>,
    /// The mount's plugins whose options the harness fills in, if the user has set any.
    pub configured: Vec<Configured>,
    /// Native skills that are off, by directory name.
    pub hidden_skills: BTreeSet<String>,
    /// Text for the system prompt.
    pub context: String,
    /// Cut down to what the harness can take.
    #[serde(skip)]
    pub contributions: Vec<Contribution>,
    /// The installed plugins that a unit of the same name stands in for, by the harness's key.
    pub replaced: Vec<String>,
    /// The installed plugins that a toggle turns on or off, by the same key.
    pub switched: Vec<(String, bool)>,
    /// Why the agent gets or lacks a plugin, where the toggles do not say it. For `status` and a dry run.
    pub notes: Vec<String>,
}

/// Where to find a plugin's options. The values are read at each launch, since a decision is kept on disk.
#[derive(Debug, Serialize, Deserialize)]
pub struct Configured {
    pub source: String,
    pub plugin: String,
    pub manifest: Map<String, Value>,
}

impl Additions {
    pub(crate) fn configure(&mut self, source: &str, Plugin { name, manifest, .. }: Plugin) {
        self.configured.push(Configured { source: source.to_owned(), plugin: name, manifest });
    }
}
