//! Reading `.overdeck/packs.yaml`, a project's packs and toggles as they are committed for a team.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use anyhow::{Result, bail};
use camino::{Utf8Path, Utf8PathBuf};

use super::groups::{self, Groups};
use super::{Overrides, PackEntry, Settings, yaml_file};
use crate::git::links;
use crate::names::{InstalledId, PluginId, SkillId, is_slug};
use crate::sys::{disk, files};
use crate::text::Digest;
use crate::yaml::{Edit, Invalid, Node, Shape};

/// A file has the lowest that can hold it. The second brought whole packs, plugins and groups, and the third `code`.
pub(crate) const VERSIONS: [u8; 3] = [1, 2, 3];

#[derive(Clone, Debug, Default)]
pub struct TeamFile {
    pub packs: Vec<PackEntry>,
    /// By pack, the plugins whose code the team runs. It makes `import` ask, and grants nothing.
    pub code: BTreeMap<String, Vec<String>>,
    pub toggles: Overrides,
    /// The installed plugins that it turns off, by key. They are never imported, since a value of the
    /// project's own could also hide a plugin that has hooks.
    pub hidden_plugins: BTreeSet<String>,
    pub groups: Groups,
    /// A pack of it was not trusted, so it does not count as fully imported.
    pub has_declined: bool,
}

impl Settings {
    pub fn team_file(&self, root: &Utf8Path) -> Result<Option<TeamFile>> {
        let path = TeamFile::path(root);
        if !disk::exists(&path)? {
            return Ok(None);
        }
        links::confine(&path, root)?;
        let text = disk::as_text(&path, self.team_bytes(&path)?.to_vec())?;
        yaml_file::parse(&path, &text, TeamFile::read).map(Some)
    }

    /// Of the file's text, which need not be valid.
    pub(crate) fn team_fingerprint(&self, root: &Utf8Path) -> Result<String> {
        Ok(Digest::default().add(disk::decode(&self.team_bytes(&TeamFile::path(root))?)).short())
    }

    fn team_bytes(&self, path: &Utf8Path) -> Result<Rc<Vec<u8>>> {
        self.once(path, || Ok(disk::read(path)?.unwrap_or_default()))
    }

    /// `starter` stands in for a file that is not there yet.
    pub(crate) fn edit_team_file(
        &self,
        root: &Utf8Path,
        starter: &str,
        change: impl FnOnce(&mut Edit) -> Result<()>,
    ) -> Result<()> {
        let path = TeamFile::path(root);
        links::confine(&path, root)?;
        let before = disk::read_text(&path)?;
        let (edit, ()) = yaml_file::edited(&path, before.as_deref().unwrap_or(starter), change)?;
        if before != Some(edit.text()) {
            files::write(&path, edit.text(), files::ORDINARY)?;
        }
        self.keep(&path, edit.text().into_bytes());
        Ok(())
    }
}

impl TeamFile {
    pub fn path(root: &Utf8Path) -> Utf8PathBuf {
        root.join(".overdeck/packs.yaml")
    }

    pub(crate) fn read(root: &Node) -> Result<Self> {
        check(root)?;
        let packs = PackEntry::read_pins(root.section("packs")?)?;
        let mut toggles = Overrides::read(root.get("toggles"), "packs", "skills")?;
        let hidden_plugins =
            toggles.installed().filter(|(_, on)| !on).map(|(key, _)| key.to_owned()).collect();
        toggles.packs.retain(|name, _| InstalledId::parse(name).is_none());
        let groups = groups::read(root.section("groups")?).collect();
        let code = root.get("packs").entries().map(|(id, pack)| (id.to_owned(), pack.get("code").texts()));
        let code = code.filter(|(_, plugins)| !plugins.is_empty()).collect();
        Ok(Self { packs, code, toggles, hidden_plugins, groups, has_declined: false })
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
        pack.check_keys(&[&PackEntry::KEYS[..], &[("code", Shape::Texts)]].concat())?;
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
