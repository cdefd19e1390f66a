//! Everything that we can say about a pack's files without running any of them.

use serde::{Deserialize, Serialize};

use crate::settings::Adapter;
use crate::skill::Finding;

/// Paths are from the root of the repository.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Survey {
    pub adapter: Adapter,
    pub root: String,
    pub layout: Option<String>,
    /// What Claude Code would call it, if it were installed there as a plugin.
    pub plugin_names: Vec<String>,
    /// In name order.
    pub skills: Vec<Skill>,
    pub skipped: Vec<Skipped>,
    /// Each `SKILL.md` outside the places that the layout covers.
    pub elsewhere: Vec<String>,
    pub executables: Vec<String>,
    pub lfs_pointers: Vec<String>,
    pub not_applied: Vec<String>,
    /// Findings in files that skills link to, outside any skill.
    pub linked_notes: Vec<Finding>,
    pub linked_digest: String,
    /// Covers every skill's `code`, and the files that it could reach. `None` without any code.
    pub code_digest: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Skill {
    pub name: String,
    pub dir: String,
    pub plugin_root: String,
    /// Its first line.
    pub description: String,
    pub opt_in: bool,
    /// Its author hides it from installers, which makes it opt-in.
    pub is_internal: bool,
    pub needs_browser: bool,
    /// Whether its `SKILL.md` has placeholders for directories.
    pub has_placeholders: bool,
    /// What listing it adds to every conversation.
    pub tokens: usize,
    /// Of the files in its directory.
    pub digest: String,
    /// What runs unprompted, and so waits for consent.
    pub code: Vec<Finding>,
    pub notes: Vec<Finding>,
    /// The keys that no mount holds.
    pub unknown_keys: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Skipped {
    pub path: String,
    pub reason: String,
    /// It is a marketplace's entry for another repository, and so no fault of this one.
    #[serde(skip)]
    pub is_external: bool,
    /// The other repository that it lives in, as the pack writes that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
}

impl Skipped {
    pub fn new(path: &str, reason: impl Into<String>) -> Self {
        let path = if path.is_empty() { "." } else { path };
        Self { path: path.to_owned(), reason: reason.into(), is_external: false, source: None }
    }
}

/// The little that a warm launch needs to know about a commit.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Index {
    pub adapter: Adapter,
    /// In name order.
    pub skills: Vec<String>,
    pub opt_in: Vec<String>,
    pub needs_browser: Vec<String>,
    pub has_placeholders: bool,
    pub code_digest: Option<String>,
}

impl From<&Survey> for Index {
    fn from(survey: &Survey) -> Self {
        let names = |wanted: fn(&Skill) -> bool| {
            survey.skills.iter().filter(|skill| wanted(skill)).map(|skill| skill.name.clone()).collect()
        };
        Self {
            adapter: survey.adapter,
            skills: names(|_| true),
            opt_in: names(|skill| skill.opt_in),
            needs_browser: names(|skill| skill.needs_browser),
            has_placeholders: survey.skills.iter().any(|skill| skill.has_placeholders),
            code_digest: survey.code_digest.clone(),
        }
    }
}
