//! Reading `.overdeck/packs.yaml`, a project's packs and toggles as they are committed for a team.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use anyhow::{Context, Result, bail};
use camino::{Utf8Path, Utf8PathBuf};

use super::edits::EditLevel;
use super::groups::{self, Groups};
use super::patch::Patch;
use super::{Overrides, PackEntry, Setting, Settings, yaml_file};
use crate::error::Hint;
use crate::git::links;
use crate::names::path::normalize;
use crate::names::{InstalledId, PluginId, SkillId, ToggleKey, is_slug};
use crate::sys::{disk, files};
use crate::text::{Digest, without_bom};
use crate::yaml::{Edit, Invalid, Node, Shape};

/// A file has the lowest that can hold it. The second brought whole packs, plugins and groups, and the third
/// `code`, `edits` and the finer switches.
pub(crate) const VERSIONS: [u8; 3] = [1, 2, 3];

#[derive(Clone, Debug, Default)]
pub struct TeamFile {
    pub packs: Vec<PackEntry>,
    /// By pack, the plugins whose code the team runs. It makes `import` ask, and grants nothing.
    pub code: BTreeMap<String, Vec<String>>,
    /// By pack, its patches, as paths from the file's own directory.
    pub edits: BTreeMap<String, Vec<String>>,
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

    pub fn patch_path(root: &Utf8Path, name: &str) -> Utf8PathBuf {
        root.join(".overdeck").join(name)
    }

    /// The patch that the file under `root` calls `name`, and the level that it has once it is trusted.
    pub fn patch(root: &Utf8Path, name: &str) -> Result<(Patch, EditLevel)> {
        let path = Self::patch_path(root, name);
        links::confine(&path, root)?;
        let text = disk::read_text(&path)?
            .with_context(|| format!("{path} is missing"))
            .hint("ask for it to be committed")?;

        // Git may have changed its line breaks, and an editor its first and last bytes.
        let patches =
            Patch::parse_all(&without_bom(&text).lines().flat_map(|line| [line, "\n"]).collect::<String>());
        let patch =
            patches.with_context(|| format!("cannot read {path}")).hint("have it exported again")?.remove(0);
        let level = EditLevel::Team(Digest::default().add(patch.to_string()).full());
        Ok((patch, level))
    }

    /// Each member that is about a hook or a server, after its group's name. These wait for an import.
    pub fn parts_in_groups(&self) -> Vec<(&String, &String)> {
        let members = self.groups.iter().flat_map(|(name, all)| all.iter().map(move |member| (name, member)));
        members.filter(|(_, member)| SkillId::may_be_part(member)).collect()
    }

    /// Whether it has a switch for one harness, hook or server, or a manual one.
    pub(crate) fn has_finer_switches(&self) -> bool {
        let is_finer = |key: &str| !ToggleKey::parse(key).is_plain() || SkillId::may_be_part(key);
        let mut members = self.groups.values().flatten().map(|member| groups::target_of(member));
        self.toggles.keys().chain(&self.hidden_plugins).any(|key| is_finer(key))
            || members.any(|(target, state)| is_finer(target) || state == Setting::Manual)
    }

    pub(crate) fn read(root: &Node) -> Result<Self> {
        check(root)?;
        let packs = PackEntry::read_pins(root.section("packs")?)?;
        let mut toggles = Overrides::read(root.get("toggles"), "packs", "skills")?;
        let hidden_plugins = toggles.installed().filter(|(_, on)| !on).map(|(key, _)| key).collect();
        toggles.packs.retain(|name, _| !InstalledId::is_in(name));
        let groups = groups::read(root.section("groups")?).collect();
        let lists = |key: &str| {
            let lists = root.get("packs").entries().map(|(id, pack)| (id.to_owned(), pack.get(key).texts()));
            lists.filter(|(_, list)| !list.is_empty()).collect()
        };
        Ok(Self {
            packs,
            code: lists("code"),
            edits: lists("edits"),
            toggles,
            hidden_plugins,
            groups,
            has_declined: false,
        })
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
        pack.check_keys(
            &[&PackEntry::KEYS[..], &[("code", Shape::Texts), ("edits", Shape::Texts)]].concat(),
        )?;
        if let Some(name) = pack.get("edits").texts().iter().find(|name| !is_patch_name(name)) {
            bail!(Invalid {
                line: pack.get("edits").line,
                reason: format!("`{name}` is not a .patch file under edits/")
            });
        }
    }
    for (name, members) in root.get("groups").entries() {
        Shape::Texts.check(name, members)?;
    }
    check_toggles(root.get("toggles"))
}

fn is_patch_name(name: &str) -> bool {
    name.starts_with("edits/")
        && name.ends_with(".patch")
        && normalize("", name).is_some_and(|plain| plain == name)
}

fn check_toggles(toggles: &Node) -> Result<()> {
    toggles.check_keys(&[("packs", Shape::Map), ("skills", Shape::Map)])?;
    if let Some(ignored) = super::ignored_in(toggles, &["packs", "skills"]).next() {
        bail!(ignored);
    }

    for (name, value) in toggles.get("packs").entries() {
        Shape::Flag.check(name, value)?;
        if !InstalledId::is_in(name) && !is_slug(PluginId::pack_of(name)) {
            bail!(Invalid { line: value.key_line, reason: format!("`{name}` is not a pack or a plugin") });
        }
    }
    for (name, value) in toggles.get("skills").entries() {
        Shape::Flag.check(name, value)?;
        if SkillId::parse(name).is_some_and(|id| !is_slug(id.pack)) {
            bail!(Invalid { line: value.key_line, reason: format!("`{name}` is not a skill of a pack") });
        }
        if SkillId::is_part(name) && value.flag() == Some(true) {
            let reason = format!("a team file cannot turn `{name}` on, but only off");
            bail!(Invalid { line: value.key_line, reason });
        }
    }
    Ok(())
}
