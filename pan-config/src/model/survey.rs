//! Everything that we can say about a pack's files without running any of them.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{PartKind, Plugin, tally};
use crate::error::problem;
use crate::settings::Adapter;
use crate::skill::{Blurb, Finding, is_default};

/// The kind of note that a half-written document has.
pub(crate) const UNFINISHED: &str = "unfinished";

/// Paths are from the root of the repository.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Survey {
    pub adapter: Adapter,
    pub root: String,
    pub layout: Option<String>,
    /// What Claude Code would call it, if it were installed there as a plugin.
    pub plugin_names: Vec<String>,
    /// In name order. A skills-only pack has one, which is gathered.
    pub plugins: Vec<Plugin>,
    /// The skills, commands, agents and styles of those, in name order.
    pub skills: Vec<Skill>,
    pub skipped: Vec<Skipped>,
    /// What is mounted here, and may not work elsewhere.
    pub warnings: Vec<Skipped>,
    /// What is wrong with the first manifest that was skipped, with its path.
    pub broken_manifest: Option<String>,
    /// In a skills-only pack, the skills that only a whole one has.
    pub only_whole: Vec<String>,
    /// Each `SKILL.md` outside the places that the layout covers.
    pub elsewhere: Vec<String>,
    pub executables: Vec<String>,
    pub lfs_pointers: Vec<String>,
    pub not_applied: Vec<String>,
    /// Findings in files that skills link to, outside any skill.
    pub linked_notes: Vec<Finding>,
    pub linked_digest: String,
    /// The one digest that format 2 had for the code of a whole pack.
    pub format_2_digest: Option<String>,
}

/// What few have is left out of the cache, of which a report reads hundreds at a time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Skill {
    /// `plugin:name`, unless it is gathered.
    pub name: String,
    pub kind: PartKind,
    /// The one that its author put it in.
    pub plugin: Option<String>,
    /// The one that we put it in.
    #[serde(default, skip_serializing_if = "is_default")]
    pub gathered_into: Option<String>,
    /// The name in its frontmatter, where a harness goes by another.
    #[serde(default, skip_serializing_if = "is_default")]
    pub alias: Option<String>,
    /// Its directory, or for another kind of document the one that it lies in.
    pub dir: String,
    pub file: String,
    /// For a command that the manifest itself describes, that entry.
    #[serde(default, skip_serializing_if = "is_default")]
    pub declared: Option<Value>,
    pub plugin_root: String,
    pub blurb: Blurb,
    #[serde(default, skip_serializing_if = "is_default")]
    pub opt_in: bool,
    /// Its author hides it from installers, which makes it opt-in.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_internal: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub needs_browser: bool,
    /// Whether its `SKILL.md` has placeholders for directories.
    #[serde(default, skip_serializing_if = "is_default")]
    pub has_placeholders: bool,
    /// Whether its text has any for its plugin's options.
    #[serde(default, skip_serializing_if = "is_default")]
    pub names_options: bool,

    /// Of the files in its directory.
    pub digest: String,
    /// What runs unprompted, and so waits for consent.
    pub code: Vec<Finding>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub notes: Vec<Finding>,
    /// The keys that no mount holds.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unknown_keys: Vec<String>,
    /// In a skills-only pack, what it calls that only a whole pack has.
    #[serde(default, skip_serializing_if = "is_default")]
    pub lacks: Vec<String>,
}

impl Survey {
    pub fn is_empty(&self) -> bool {
        self.skills.is_empty() && self.authored().next().is_none()
    }

    /// The plugins that the pack's authors wrote, which are those that a person is shown.
    pub fn authored(&self) -> impl Iterator<Item = &Plugin> + Clone {
        self.plugins.iter().filter(|plugin| !plugin.is_gathered)
    }

    pub fn plugin(&self, name: &str) -> Option<&Plugin> {
        let found = self.plugins.binary_search_by(|plugin| plugin.name.as_str().cmp(name));
        found.ok().map(|at| &self.plugins[at])
    }

    /// Each file that is left out or half-written, with the reason.
    pub fn faults(&self) -> Vec<(&str, &str)> {
        let skipped = self.skipped.iter().filter(|it| it.source.is_none()).map(|it| (&*it.path, &*it.reason));
        let unfinished = self.skills.iter().filter_map(|skill| {
            Some((&*skill.file, &*skill.notes.iter().find(|note| note.kind == UNFINISHED)?.detail))
        });
        skipped.chain(unfinished).collect()
    }

    /// That of its plugin, if it has just one.
    pub fn version(&self) -> Option<&str> {
        let [only] = &self.plugins[..] else { return None };
        only.manifest.get("version")?.as_str()
    }

    pub fn has_code(&self) -> bool {
        self.plugins.iter().any(|plugin| plugin.code_digest.is_some())
    }

    /// The depth that it was read at, for a report to name.
    pub fn is_whole(&self) -> bool {
        !self.plugins.iter().any(|plugin| plugin.is_gathered)
    }

    /// The error to show if it is empty because a manifest is broken.
    pub fn manifest_error(&self) -> Option<anyhow::Error> {
        let fault = self.broken_manifest.as_ref().filter(|_| self.is_empty())?;
        Some(problem(fault, "ask the pack's author to fix it, or take an earlier commit with --ref"))
    }

    /// All that waits for consent, each with the name of its plugin, skill, command or agent.
    pub fn code(&self) -> impl Iterator<Item = (&str, &Finding)> {
        let of_plugins = self.plugins.iter().map(|plugin| (&plugin.name, &plugin.code));
        let all = of_plugins.chain(self.skills.iter().map(|skill| (&skill.name, &skill.code)));
        all.flat_map(|(owner, code)| code.iter().map(move |finding| (owner.as_str(), finding)))
    }

    /// The same, for one plugin.
    pub fn code_of<'a>(&'a self, plugin: &'a Plugin) -> impl Iterator<Item = (&'a str, &'a Finding)> {
        let of_documents = self.documents_of(plugin).map(|skill| (&skill.name, &skill.code));
        let all = [(&plugin.name, &plugin.code)].into_iter().chain(of_documents);
        all.flat_map(|(owner, code)| code.iter().map(move |finding| (owner.as_str(), finding)))
    }

    /// `3 skills`, `1 agent`, `hooks`.
    pub fn contents_of(&self, plugin: &Plugin) -> Vec<String> {
        let mut contents = tally(self.documents_of(plugin).map(|document| document.kind));
        let own = plugin.own.values().flat_map(|parts| parts.keys());
        let kinds: BTreeSet<_> = plugin.parts.keys().chain(own).collect();
        contents.extend(kinds.into_iter().map(|kind| kind.plural().to_owned()));
        contents
    }

    pub fn documents_of<'a>(&'a self, plugin: &'a Plugin) -> impl Iterator<Item = &'a Skill> + Clone {
        let prefix = if plugin.is_gathered { String::new() } else { format!("{}:", plugin.name) };
        let from_first = &self.skills[self.skills.partition_point(|skill| skill.name < prefix)..];
        from_first.iter().take_while(move |skill| skill.name.starts_with(&prefix))
    }
}

impl Skill {
    /// Its name, and its kind if it is not a skill.
    pub fn label(&self) -> String {
        match self.kind {
            PartKind::Skill => self.name.clone(),
            kind => format!("{} ({})", self.name, kind.singular()),
        }
    }

    /// The name of the plugin that mounts it.
    pub fn owner(&self) -> &str {
        self.gathered_into.as_deref().or(self.plugin.as_deref()).unwrap_or_default()
    }

    pub(crate) fn is_gathered(&self) -> bool {
        self.gathered_into.is_some()
    }

    /// As the model sees it.
    pub fn listed_as(&self) -> String {
        self.gathered_into
            .as_ref()
            .map_or_else(|| self.name.clone(), |plugin| format!("{plugin}:{}", self.name))
    }

    pub fn is_called(&self, name: &str) -> bool {
        self.name == name || self.short_name() == name || self.alias.as_deref() == Some(name)
    }

    /// Without its plugin's.
    pub fn short_name(&self) -> &str {
        self.name.split_once(':').map_or(&self.name, |(_, name)| name)
    }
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
