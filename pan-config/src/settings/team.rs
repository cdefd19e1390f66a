//! Reading `.overdeck/packs.yaml`, a project's packs and toggles as they are committed for a team.

use anyhow::{Result, bail};
use camino::{Utf8Path, Utf8PathBuf};

use super::groups::{self, Groups};
use super::{Overrides, PackEntry};
use crate::git::links;
use crate::names::InstalledId;
use crate::sys::disk;
use crate::text::Digest;
use crate::yaml::{Invalid, Node};
use std::collections::BTreeSet;

/// A file has the second only if it needs that: a reader of the first would misread whole packs and plugins.
pub(crate) const VERSIONS: [u8; 2] = [1, 2];

#[derive(Clone, Debug, Default)]
pub struct TeamFile {
    pub packs: Vec<PackEntry>,
    pub toggles: Overrides,
    /// The installed plugins that it turns off, by key. They are never imported, since a value of the
    /// project's own could also hide a plugin that has hooks.
    pub hidden_plugins: BTreeSet<String>,
    pub groups: Groups,
    /// A pack of it was not trusted, so it does not count as fully imported.
    pub has_declined: bool,
}

impl TeamFile {
    pub fn path(root: &Utf8Path) -> Utf8PathBuf {
        root.join(".overdeck/packs.yaml")
    }

    pub fn load(root: &Utf8Path) -> Result<Option<Self>> {
        let path = Self::path(root);
        if !disk::exists(&path)? {
            return Ok(None);
        }
        links::confine(&path, root)?;
        super::load(&path, Self::read).map(Some)
    }

    /// Of its text, which need not be valid.
    pub(crate) fn fingerprint(root: &Utf8Path) -> Result<String> {
        Ok(Digest::default().add(disk::read_lossy(&Self::path(root))?.unwrap_or_default()).short())
    }

    pub(crate) fn read(root: &Node) -> Result<Self> {
        let version = root.get("version");
        if let Some(other) =
            version.text().filter(|text| !text.parse().is_ok_and(|version| VERSIONS.contains(&version)))
        {
            bail!(Invalid { line: version.line, reason: format!("version {other} needs a newer pan") });
        }
        if let Some((key, node)) =
            root.entries().find(|(key, _)| !["version", "packs", "toggles", "groups"].contains(key))
        {
            bail!(Invalid {
                line: node.line,
                reason: format!("`{key}` is not `packs`, `toggles` or `groups`")
            });
        }
        let toggles = root.section("toggles")?;
        if let Some(ignored) = super::ignored_in(toggles, &["packs", "skills"]).next() {
            bail!(ignored);
        }
        let packs = PackEntry::read_pins(root.section("packs")?)?;
        let mut toggles = Overrides::read(toggles, "packs", "skills")?;
        let hidden_plugins =
            toggles.installed().filter(|(_, on)| !on).map(|(key, _)| key.to_owned()).collect();
        toggles.packs.retain(|name, _| InstalledId::parse(name).is_none());
        let groups = groups::read(root.section("groups")?).collect();
        Ok(Self { packs, toggles, hidden_plugins, groups, has_declined: false })
    }
}
