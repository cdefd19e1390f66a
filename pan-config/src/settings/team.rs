//! Reading `.overdeck/packs.yaml`, a project's packs and toggles as they are committed for a team.

use anyhow::{Result, bail};
use camino::{Utf8Path, Utf8PathBuf};

use super::{Overrides, PackEntry};
use crate::git::links;
use crate::sys::files;
use crate::text::Digest;
use crate::yaml::{Invalid, Node};

/// A file has the second only if it needs that: a reader of the first would misread whole packs and plugins.
pub(crate) const VERSIONS: [u8; 2] = [1, 2];

#[derive(Debug, Default)]
pub struct TeamFile {
    pub packs: Vec<PackEntry>,
    pub toggles: Overrides,
    /// A pack of it was not trusted, so it does not count as fully imported.
    pub has_declined: bool,
}

impl TeamFile {
    pub fn path(root: &Utf8Path) -> Utf8PathBuf {
        root.join(".overdeck/packs.yaml")
    }

    pub fn load(root: &Utf8Path) -> Result<Option<Self>> {
        let path = Self::path(root);
        if !path.exists() {
            return Ok(None);
        }
        links::confine(&path, root)?;
        super::load(&path, Self::read).map(Some)
    }

    /// Of its text, which need not be valid.
    pub(crate) fn fingerprint(root: &Utf8Path) -> String {
        Digest::default().add(files::peek(&Self::path(root)).unwrap_or_default()).short()
    }

    pub(crate) fn read(root: &Node) -> Result<Self> {
        let version = root.get("version");
        if let Some(other) =
            version.text().filter(|text| !text.parse().is_ok_and(|version| VERSIONS.contains(&version)))
        {
            bail!(Invalid { line: version.line, reason: format!("version {other} needs a newer pan") });
        }
        if let Some((key, node)) =
            root.entries().find(|(key, _)| !["version", "packs", "toggles"].contains(key))
        {
            bail!(Invalid { line: node.line, reason: format!("`{key}` is not `packs` or `toggles`") });
        }
        let toggles = root.section("toggles")?;
        if let Some(ignored) = super::ignored_in(toggles, &["packs", "skills"]).next() {
            bail!(ignored);
        }
        let packs = PackEntry::read_pins(root.section("packs")?)?;
        Ok(Self { packs, toggles: Overrides::read(toggles, "packs", "skills")?, has_declined: false })
    }
}
