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
use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use super::unit::read_recipe;
use super::{PartKind, Unit};
use crate::home::Home;
use crate::sys::{disk, files};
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

    /// One that does not exist, with a path as long as any.
    pub(crate) fn sample(home: &Home) -> Self {
        Self { dir: home.mounts().join(Digest::default().short()), units: Vec::new() }
    }

    /// Every finished mount, Overdeck's included.
    pub(crate) fn all(home: &Home) -> Result<Vec<Self>> {
        let mut all = Vec::new();
        for dir in disk::children(&home.mounts())? {
            if !files::name(&dir).starts_with('.') {
                let units = read_recipe(&dir)?.unwrap_or_default();
                all.push(Self { dir, units });
            }
        }
        Ok(all)
    }

    /// Whether it is a mount of ours whose recipe is not the one that it is named for.
    pub(crate) fn has_lost_its_recipe(&self) -> Result<bool> {
        Ok(self.units.is_empty() && disk::is_dir(&self.unit_links())?)
    }

    /// The units whose hooks, or whose servers, the bridge runs.
    pub(crate) fn bridging(&self, kind: PartKind) -> impl Iterator<Item = &Unit> {
        self.units.iter().filter(move |unit| unit.bridged.contains(&kind))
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
    pub(crate) fn names_from(&self, id: &str) -> Result<Vec<String>> {
        let is_its = |name: &String| match &self.units[..] {
            [] => name == id,
            units => units.iter().any(|unit| unit.pack == *id && unit.name == *name),
        };
        Ok(disk::entries(&self.plugins())?.into_iter().map(|(name, _)| name).filter(is_its).collect())
    }
}
