//! Reading `.overdeck/packs.yaml`, a project's packs and toggles as they are committed for a team.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use camino::{Utf8Path, Utf8PathBuf};

use super::groups::{self, Groups};
use super::{Overrides, PackEntry};
use crate::git::links;
use crate::names::{InstalledId, PluginId, SkillId, is_slug};
use crate::sys::disk;
use crate::text::Digest;
use crate::yaml::{Invalid, Node, Shape};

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
        check(root)?;
        let packs = PackEntry::read_pins(root.section("packs")?)?;
        let mut toggles = Overrides::read(root.get("toggles"), "packs", "skills")?;
        let hidden_plugins =
            toggles.installed().filter(|(_, on)| !on).map(|(key, _)| key.to_owned()).collect();
        toggles.packs.retain(|name, _| InstalledId::parse(name).is_none());
        let groups = groups::read(root.section("groups")?).collect();
        Ok(Self { packs, toggles, hidden_plugins, groups, has_declined: false })
    }
}

/// All of this file is ours, so whatever a reader would pass over is a slip, and less would be imported.
fn check(root: &Node) -> Result<()> {
    let version = root.get("version");
    if let Some(other) =
        version.text().filter(|text| !text.parse().is_ok_and(|version| VERSIONS.contains(&version)))
    {
        bail!(Invalid { line: version.line, reason: format!("version {other} needs a newer pan") });
    }
    root.check_keys(&[
        ("version", Shape::Text),
        ("packs", Shape::Map),
        ("toggles", Shape::Map),
        ("groups", Shape::Map),
    ])?;

    for (id, pack) in root.get("packs").entries() {
        Shape::Map.check(id, pack)?;
        pack.check_keys(&PackEntry::KEYS)?;
    }
    for (name, members) in root.get("groups").entries() {
        Shape::Texts.check(name, members)?;
    }
    check_toggles(root.get("toggles"))
}

fn check_toggles(toggles: &Node) -> Result<()> {
    toggles.check_keys(&[("packs", Shape::Map), ("skills", Shape::Map)])?;
    if let Some(ignored) = super::ignored_in(toggles, &["packs", "skills"]).next() {
        bail!(ignored);
    }

    for (name, value) in toggles.get("packs").entries() {
        Shape::Flag.check(name, value)?;
        if InstalledId::parse(name).is_none() && !is_slug(PluginId::pack_of(name)) {
            bail!(Invalid { line: value.key_line, reason: format!("`{name}` is not a pack or a plugin") });
        }
    }
    for (name, value) in toggles.get("skills").entries() {
        Shape::Flag.check(name, value)?;
        if SkillId::parse(name).is_some_and(|id| !is_slug(id.pack)) {
            bail!(Invalid { line: value.key_line, reason: format!("`{name}` is not a skill of a pack") });
        }
    }
    Ok(())
}
