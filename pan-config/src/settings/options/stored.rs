//! `options/`: a private file for each value, so that a write needs no lock and a read meets no other secret.
//!
//! ```text
//! options/<plugin>@<hash>/             the hash is of the source and the plugin
//!   global/<key>.json
//!   <project>@<hash>/<key>.json
//! ```

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use crate::error::problem;
use crate::home::{self, Home};
use crate::names::plain_name;
use crate::sys::{disk, files};
use crate::text::Digest;

const VERSION: u64 = 1;
const GLOBAL: &str = "global";

/// Whose options, and where.
#[derive(Clone, Copy)]
pub struct Owner<'a> {
    /// The root of our home.
    pub home: &'a Utf8Path,
    /// The address of its repository, without scheme or credentials.
    pub source: &'a str,
    pub plugin: &'a str,
    /// The key of the project, if the launch has one.
    pub project: Option<&'a str>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stored {
    Value(String),
    Secret(String),
    /// The name of the variable that has the value at each launch.
    Env(String),
}

#[derive(Serialize, Deserialize)]
struct File {
    version: u64,
    #[serde(flatten)]
    stored: Option<Stored>,
}

impl Owner<'_> {
    /// The project's, or else the global one.
    pub fn get(&self, key: &str) -> Result<Option<Stored>> {
        for level in self.levels() {
            if let Some(stored) = read(&level.file(key))? {
                return Ok(Some(stored));
            }
        }
        Ok(None)
    }

    /// The level that [`Self::get`] answers from. This reads no value, so a decision may depend on it.
    pub fn level_of(&self, key: &str) -> Result<Option<Self>> {
        for level in self.levels() {
            if disk::exists(&level.file(key))? {
                return Ok(Some(level));
            }
        }
        Ok(None)
    }

    /// In the project if there is one, and else globally.
    pub fn set(&self, key: &str, stored: Stored) -> Result<()> {
        let text = serde_json::to_string_pretty(&File { version: VERSION, stored: Some(stored) })?;
        files::write(&self.file(key), text + "\n", files::PRIVATE)
    }

    /// Undoes [`Self::set`]. Returns whether there was a value.
    pub fn unset(&self, key: &str) -> Result<bool> {
        let file = self.file(key);
        let was_set = disk::exists(&file)?;
        files::remove(&file)?;
        Ok(was_set)
    }

    /// Gives `other` each value, of every level, that it lacks.
    pub(crate) fn copy_to(&self, other: &Self) -> Result<()> {
        for level in disk::children(&self.dir())? {
            for file in disk::children(&level)? {
                let copy = other.dir().join(file.strip_prefix(self.dir())?);
                if !disk::exists(&copy)? {
                    files::write(&copy, disk::read(&file)?.unwrap_or_default(), files::PRIVATE)?;
                }
            }
        }
        Ok(())
    }

    /// Those that are set here, as their files spell them.
    pub(super) fn keys(&self) -> Result<BTreeSet<String>> {
        let mut keys = BTreeSet::new();
        for level in self.levels() {
            for (name, _) in disk::entries(&level.level_dir())? {
                keys.extend(name.strip_suffix(".json").map(str::to_owned));
            }
        }
        Ok(keys)
    }

    /// It is not there until the plugin has had a value.
    pub(crate) fn dir(&self) -> Utf8PathBuf {
        let hash = Digest::default().add(self.source).add(self.plugin).short();
        home::options_in(self.home).join(format!("{}@{hash}", plain_name(self.plugin)))
    }

    /// Narrowest first.
    fn levels(&self) -> impl Iterator<Item = Self> {
        let of_project = self.project.map(|_| *self);
        of_project.into_iter().chain([Self { project: None, ..*self }])
    }

    fn level_dir(&self) -> Utf8PathBuf {
        self.dir().join(self.project.map_or(GLOBAL.into(), project_dir))
    }

    fn file(&self, key: &str) -> Utf8PathBuf {
        self.level_dir().join(format!("{}.json", plain_name(key)))
    }
}

/// So that the next project with this key does not get its secrets.
pub(crate) fn forget_project(home: &Home, key: &str) -> Result<()> {
    for plugin in disk::children(&home.options())? {
        files::remove(&plugin.join(project_dir(key)))?;
    }
    Ok(())
}

fn project_dir(key: &str) -> String {
    format!("{}@{}", plain_name(key), Digest::default().add(key).short())
}

fn read(file: &Utf8Path) -> Result<Option<Stored>> {
    let Some(bytes) = disk::read(file)? else { return Ok(None) };
    // The parser's own message could quote a secret.
    let why = match serde_json::from_slice(&bytes) {
        Ok(File { version: VERSION, stored: Some(stored) }) => return Ok(Some(stored)),
        Ok(File { version, .. }) if version > VERSION => "it needs a newer pan",
        _ => "it is damaged",
    };
    bail!(problem(format_args!("cannot read {file}: {why}"), "set the option again with pan option"))
}
