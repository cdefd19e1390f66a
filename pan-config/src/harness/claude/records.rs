//! What Claude Code has written down of its plugins and their marketplaces.

use std::collections::HashMap;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;

use crate::harness::installed::{read_json, read_json_as};
use crate::sys::{disk, env};

/// Where it keeps them, with each plugin's copy and its data.
pub fn plugins_dir(config_dir: &Utf8Path) -> Utf8PathBuf {
    match env::variable("CLAUDE_CODE_PLUGIN_CACHE_DIR") {
        Some(dir) if !dir.is_empty() => dir.into(),
        _ => config_dir.join("plugins"),
    }
}

/// One installation of a plugin: for the user, or for a project.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Record {
    pub scope: Option<String>,
    pub project_path: Option<Utf8PathBuf>,
    pub install_path: Option<Utf8PathBuf>,
    pub git_commit_sha: Option<String>,
    /// What its marketplace declares of its parts.
    pub entry_declarations: Value,
}

/// The records of each plugin, by `name@marketplace`.
pub fn read(config_dir: &Utf8Path) -> Result<IndexMap<String, Vec<Record>>> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct File {
        plugins: IndexMap<String, Entry>,
    }

    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected the records of a plugin")]
    enum Entry {
        Several(Vec<Record>),
        /// As in the first version of the file.
        One(Box<Record>),
    }

    let file: File = read_json_as(&plugins_dir(config_dir).join("installed_plugins.json"))?;
    let records = |entry| match entry {
        Entry::Several(records) => records,
        Entry::One(record) => vec![*record],
    };
    Ok(file.plugins.into_iter().map(|(key, entry)| (key, records(entry))).collect())
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Marketplace {
    pub source: Source,
    pub install_location: Option<Utf8PathBuf>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Source {
    #[serde(rename = "source")]
    kind: String,
    repo: Option<String>,
    url: Option<String>,
    path: Option<String>,
    #[serde(rename = "ref")]
    pub reference: Option<String>,
}

/// By name.
pub fn marketplaces(config_dir: &Utf8Path) -> Result<HashMap<String, Marketplace>> {
    read_json_as(&plugins_dir(config_dir).join("known_marketplaces.json"))
}

impl Source {
    /// `None` if it cannot be a git repository.
    pub fn url(&self) -> Option<String> {
        match self.kind.as_str() {
            "github" => self.repo.as_ref().map(|repo| format!("https://github.com/{repo}")),
            "git" => self.url.clone(),
            "directory" => self.path.clone(),
            _ => None,
        }
    }
}

impl Marketplace {
    /// If so, its plugins are loaded from where they are, and not from their copies.
    pub fn is_directory(&self) -> bool {
        self.source.kind == "directory"
    }

    /// The directory of the plugin that it lists as `name`, if it holds that itself, and that plugin's entry.
    pub fn find(&self, name: &str) -> Result<Option<(Utf8PathBuf, Value)>> {
        let Some(root) = &self.install_location else { return Ok(None) };
        let listing = read_json(&root.join(".claude-plugin/marketplace.json"))?;
        let mut entries = listing["plugins"].as_array().into_iter().flatten();
        let Some(entry) = entries.find(|entry| entry["name"] == name) else { return Ok(None) };
        let Some(path) = entry["source"].as_str() else { return Ok(None) };

        let base = match listing["metadata"]["pluginRoot"].as_str() {
            Some(base) if !path.starts_with('.') => root.join(base),
            _ => root.clone(),
        };
        Ok(disk::real(&base.join(path))?.map(|dir| (dir, entry.clone())))
    }
}

/// The latest copy of a plugin, in its own cache or in one that came with the machine.
pub fn cached_copy(config_dir: &Utf8Path, marketplace: &str, name: &str) -> Result<Option<Utf8PathBuf>> {
    let seeds = env::variable("CLAUDE_CODE_PLUGIN_SEED_DIR").unwrap_or_default();
    let seeds = seeds.split(':').filter(|dir| !dir.is_empty()).map(Utf8PathBuf::from);
    for dir in [plugins_dir(config_dir)].into_iter().chain(seeds) {
        if let Some(copy) = disk::children(&dir.join("cache").join(marketplace).join(name))?.pop() {
            return Ok(Some(copy));
        }
    }
    Ok(None)
}
