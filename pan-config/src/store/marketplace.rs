//! A repository's list of plugins.

use std::collections::HashMap;

use anyhow::{Result, bail};
use serde_json::Value;

use super::manifest::read_json;
use crate::error::{problem, unknown};
use crate::model::{Discovery, Tree};
use crate::names::path::{inside, join, normalize};

pub const FILES: [&str; 3] = [
    ".claude-plugin/marketplace.json",
    ".cursor-plugin/marketplace.json",
    ".agents/plugins/marketplace.json",
];

/// All that a marketplace's file says.
#[derive(Default)]
pub struct Catalogue {
    /// Empty if there is no such file.
    pub name: String,
    pub entries: Vec<Entry>,
    /// The names that plugins once had. `None` is for one that was dropped.
    renames: HashMap<String, Option<String>>,
}

pub struct Entry {
    pub name: String,
    pub value: Value,
    pub location: Location,
}

pub enum Location {
    Here(String),
    /// As written, and not a directory of the repository.
    Missing(String),
    /// In another repository, or in a package.
    External,
}

/// The first of [`FILES`] that `root` has, or else the first of all.
pub fn file_in(tree: &Tree, root: &str) -> &'static str {
    FILES.into_iter().find(|file| tree.is_file(&join(root, file))).unwrap_or(FILES[0])
}

/// The entries with the `wanted` names, or else all. With none wanted, a broken file is only noted.
pub fn entries(
    tree: &Tree,
    root: &str,
    file: &str,
    wanted: &[String],
    found: &mut Discovery,
) -> Result<Vec<Entry>> {
    let file = &join(root, file);
    let marketplace = match read(tree, file) {
        Ok(Some(marketplace)) => marketplace,
        Ok(None) if !wanted.is_empty() => {
            bail!(problem("the commit has no marketplace manifest", "leave out --plugin"))
        }
        Ok(None) => return Ok(Vec::new()),
        Err(error) if !wanted.is_empty() => return Err(error),
        Err(error) => {
            found.skip_manifest(file, error.to_string());
            return tree.checked(Ok(Vec::new()));
        }
    };
    let bases = [marketplace["metadata"]["pluginRoot"].as_str(), Some("")];
    let bases: Vec<_> = bases.into_iter().flatten().filter_map(|base| inside(root, base)).collect();
    let entry = |value: &Value| Entry {
        name: value["name"].as_str().unwrap_or_default().to_owned(),
        location: locate(tree, &bases, &value["source"]),
        value: value.clone(),
    };
    let mut entries: Vec<_> = marketplace["plugins"].as_array().into_iter().flatten().map(entry).collect();
    if let Some(missing) = wanted.iter().find(|name| entries.iter().all(|entry| entry.name != **name)) {
        let names = entries.iter().map(|entry| &entry.name);
        return Err(unknown("plugin", missing, names, format_args!("{file} lists the plugins")));
    }
    entries.retain(|entry| wanted.is_empty() || wanted.contains(&entry.name));
    tree.checked(Ok(entries))
}

fn read(tree: &Tree, file: &str) -> Result<Option<Value>> {
    let marketplace = read_json(tree, file)?;
    if marketplace.as_ref().is_some_and(|marketplace| !marketplace["plugins"].is_array()) {
        bail!(problem(
            format_args!("invalid {file}: it has no list called plugins"),
            "ask the pack's author to fix it"
        ));
    }
    Ok(marketplace)
}

fn locate(tree: &Tree, bases: &[String], source: &Value) -> Location {
    let local = source.as_str().or(source["path"].as_str().filter(|_| source["source"] == "local"));
    let Some(local) = local.filter(|path| !path.contains("://")) else { return Location::External };
    let dir = bases.iter().filter_map(|base| normalize(base, local)).find(|dir| tree.is_dir(dir));
    dir.map_or_else(|| Location::Missing(local.to_owned()), Location::Here)
}

impl Catalogue {
    /// A file that is broken lists nothing.
    pub fn read(tree: &Tree, root: &str) -> Result<Self> {
        let file = file_in(tree, root);
        let entries = entries(tree, root, file, &[], &mut Discovery::default())?;
        let whole = read(tree, &join(root, file)).ok().flatten().unwrap_or_default();

        let renames = whole["renames"].as_object().into_iter().flatten();
        tree.checked(Ok(Self {
            name: whole["name"].as_str().unwrap_or_default().to_owned(),
            renames: renames.map(|(old, new)| (old.clone(), new.as_str().map(str::to_owned))).collect(),
            entries,
        }))
    }

    /// The entry of the plugin that is, or was, called `name`.
    pub fn follow(&self, name: &str) -> Option<&Entry> {
        let names = std::iter::successors(Some(name), |name| self.renames.get(*name)?.as_deref());
        // Renames may go in a circle.
        names
            .take(self.renames.len() + 1)
            .find_map(|name| self.entries.iter().find(|entry| entry.name == name))
    }
}

impl Entry {
    /// The repository of an external one, as the marketplace writes it.
    pub fn repository(&self) -> Option<&str> {
        let source = &self.value["source"];
        source.as_str().or(source["url"].as_str()).or(source["repo"].as_str())
    }

    /// Its directory. One that has none is noted as skipped.
    pub fn directory(&self, found: &mut Discovery) -> Option<&str> {
        let label = format!("plugin {}", self.name);
        match &self.location {
            Location::Here(dir) => return Some(dir),
            Location::Missing(path) => {
                found.skip(&label, format!("its source {path} is not a directory of the repository"))
            }
            Location::External => found.skip_external(&label, self.repository()),
        }
        None
    }
}
