//! Where the code of a translated plugin keeps its data, which belongs to a source and a plugin.
//!
//! ```text
//! plugin-data/
//!   <plugin>@<source>/     <source> is a hash of the repository's address
//!   <plugin>/              from format 2, which went by the name alone
//!   .owners/<plugin>       the sources that had that plugin when this release first met the directory
//! ```
//!
//! A directory of format 2 is never moved, since what is in it may hold its own path.

use std::collections::BTreeSet;

use anyhow::Result;
use camino::Utf8PathBuf;

use super::Cached;
use crate::error::is_io;
use crate::home::Home;
use crate::names::{SourceUrl, plain_name};
use crate::settings::{PackEntry, Settings};
use crate::state::{Registry, Trial};
use crate::sys::{disk, files};
use crate::text::Digest;

/// Those of the plugins of one source.
pub struct DataDirs<'a> {
    home: &'a Home,
    source: String,
    /// The names in `plugin-data/`, once a plugin has asked.
    present: Option<BTreeSet<String>>,
}

impl<'a> DataDirs<'a> {
    pub fn of(home: &'a Home, source: &SourceUrl) -> Self {
        Self { home, source: hash_of(source), present: None }
    }

    pub fn get(&mut self, plugin: &str) -> Result<Utf8PathBuf> {
        let (name, root) = (plain_name(plugin), self.home.plugin_data());
        let present = match &mut self.present {
            Some(present) => present,
            unread => unread.insert(disk::entries(&root)?.into_iter().map(|(name, _)| name).collect()),
        };

        if present.contains(&name) {
            // Without a record, no pack has come or gone since the directory was made.
            let owners = disk::read_text(&owners_of(self.home, &name))?;
            if owners.is_none_or(|owners| owners.lines().any(|owner| owner == self.source)) {
                return Ok(root.join(name));
            }
        }
        Ok(root.join(format!("{name}@{}", self.source)))
    }
}

/// Before a pack comes or goes: notes whose each directory of format 2 is.
pub fn record_owners(settings: &Settings) -> Result<()> {
    let home = &settings.home;
    for (name, _) in disk::entries(&home.plugin_data())? {
        let record = owners_of(home, &name);
        if name.starts_with('.') || name.contains('@') || disk::exists(&record)? {
            continue;
        }

        let mut owners = sources_with(settings, &name)?;
        for trial in Trial::all(home)? {
            owners += &sources_with(&trial.settings, &name)?;
        }
        files::write(&record, owners, files::PRIVATE)?;
    }
    Ok(())
}

/// A line for each trusted source that has, or may have, a plugin with this plain name.
fn sources_with(settings: &Settings, name: &str) -> Result<String> {
    let mut lines = String::new();
    for pack in Registry::global(settings)?.iter() {
        for entry in Registry::trust(settings, &pack.id)?.approved.iter().chain([pack]) {
            if may_have(&settings.home, entry, name)? {
                lines += &format!("{}\n", hash_of(&entry.url));
            }
        }
    }
    Ok(lines)
}

fn may_have(home: &Home, entry: &PackEntry, name: &str) -> Result<bool> {
    match Cached::open(home, entry).and_then(|cached| cached.index()) {
        Ok(index) => Ok(index.plugins.iter().any(|it| !it.is_gathered && plain_name(&it.name) == name)),
        Err(error) if is_io(&error) => Err(error),
        // Its cache is gone. Only allowed code has had data.
        Err(_) => Ok(!entry.consents.is_empty()),
    }
}

fn owners_of(home: &Home, name: &str) -> Utf8PathBuf {
    home.plugin_data().join(".owners").join(name)
}

fn hash_of(source: &SourceUrl) -> String {
    Digest::default().add(source.essence()).short()
}
