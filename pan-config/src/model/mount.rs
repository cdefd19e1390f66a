//! Mounts: immutable directories of links, to exactly the units of one selection.
//!
//! ```text
//! packs/mounts/<hash>/
//!   recipe.json                          what the hash is the hash of
//!   .agents/plugins/marketplace.json
//!   units/<name>                         a link to the unit
//!   plugins/<name>/<hash>                a link to its files, through that one
//! ```

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use super::{RECIPE, Unit};
use crate::home::Home;
use crate::sys::files;
use crate::sys::observe::Observe;
use crate::text::Digest;

pub(crate) const MARKETPLACE: &str = "overdeck-packs";
/// In a runtime pack's plugin: the directory that its skills call into. Overdeck's gc reads it too.
pub(crate) const PREPARED_ROOT: &str = ".overdeck-render-root";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mount {
    pub dir: Utf8PathBuf,
    /// None for a mount that Overdeck or an earlier release built.
    pub units: Vec<Unit>,
}

impl Mount {
    pub(crate) fn of(home: &Home, units: Vec<Unit>) -> Result<Self> {
        let hash = Digest::default().add(serde_json::to_vec(&units)?).short();
        Ok(Self { dir: home.mounts().join(hash), units })
    }

    /// Every finished mount, Overdeck's included.
    pub(crate) fn all(home: &Home) -> Vec<Self> {
        let dirs =
            files::children(&home.mounts()).into_iter().filter(|dir| !files::name(dir).starts_with('.'));
        let units = |dir: &Utf8Path| serde_json::from_str(&files::peek(&dir.join(RECIPE))?).ok();
        dirs.map(|dir| Self { units: units(&dir).unwrap_or_default(), dir }).collect()
    }

    /// Whether it is a mount of ours whose recipe is not the one that it is named for.
    pub(crate) fn has_lost_its_recipe(&self) -> bool {
        let recipe = files::peek(&self.dir.join(RECIPE)).unwrap_or_default();
        self.unit_links().status().is_dir() && Digest::default().add(recipe).short() != self.hash()
    }

    pub(crate) fn hash(&self) -> &str {
        files::name(&self.dir)
    }

    pub(crate) fn unit_links(&self) -> Utf8PathBuf {
        self.dir.join("units")
    }

    pub(crate) fn plugins(&self) -> Utf8PathBuf {
        self.dir.join("plugins")
    }

    pub(crate) fn plugin(&self, name: &str) -> Utf8PathBuf {
        self.plugins().join(name).join(self.hash())
    }

    /// The two links of `unit`, each from the top of the mount and with its target.
    pub(crate) fn links_of(&self, unit: &Unit) -> [(Utf8PathBuf, Utf8PathBuf); 2] {
        let name = &unit.name;
        [
            (format!("units/{name}").into(), unit.dir.clone()),
            (
                format!("plugins/{name}/{}", self.hash()).into(),
                format!("../../units/{name}/{}", unit.hash()).into(),
            ),
        ]
    }

    /// The names of the plugins that it has now from the pack `id`.
    pub(crate) fn names_from(&self, id: &str) -> Vec<String> {
        let mut names: Vec<_> =
            self.units.iter().filter(|unit| unit.pack == *id).map(|unit| unit.name.clone()).collect();
        if self.units.is_empty() {
            names.push(id.to_owned());
        }
        names.retain(|name| self.plugins().join(name).status().exists());
        names
    }

    /// What the `setup` of runtime packs made, and its skills call into.
    pub fn prepared(&self) -> Vec<Utf8PathBuf> {
        let plugins = files::children(&self.plugins());
        let records = plugins
            .iter()
            .flat_map(|dir| [dir.join(PREPARED_ROOT), dir.join(self.hash()).join(PREPARED_ROOT)]);
        records.filter_map(|record| Some(files::peek(&record)?.trim_end().into())).collect()
    }
}
