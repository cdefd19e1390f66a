//! `config.yaml`: the pack registry, the global toggles and the context settings.

use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::{Result, bail};
use serde::Serialize;

use super::groups::{self, Groups};
use super::toggles::{flags, ignored_in};
use super::{Flags, Overrides, PackEntry, Settings, yaml_file};
use crate::names::PackId;
use crate::yaml::{Edit, Invalid, Literal, Node};

#[derive(Debug, Default)]
pub struct Config {
    /// Read through `state::Registry` alone, as is `malformed`.
    pub(crate) trusted: BTreeMap<PackId, PackEntry>,
    /// Registry entries that cannot be used, each with the reason.
    pub(crate) malformed: BTreeMap<String, String>,
    pub overrides: Overrides,
    pub groups: Groups,
    /// Whether `pan` sweeps the cache by itself.
    pub auto_gc: bool,
    pub context: ContextSettings,
    /// The toggles that have no effect, each as `line: reason`.
    pub ignored: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct ContextSettings {
    pub delivery: Delivery,
    pub keep_beads: bool,
    pub rules: Flags,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Delivery {
    /// `pan sync` writes regions into the harnesses' files, and launches add the rest.
    #[default]
    Files,
    /// Launches deliver everything.
    Launch,
}

impl Settings {
    pub fn config(&self) -> Result<Rc<Config>> {
        let path = self.home.config();
        self.once(&path, || yaml_file::load(&path, Config::read))
    }

    /// Changes the file, given what it says at the moment of the change.
    pub(crate) fn edit_config<T>(&self, change: impl FnOnce(&Config, &mut Edit) -> Result<T>) -> Result<T> {
        let path = self.home.config();
        let (result, written) = yaml_file::update(&path, &self.home.lock_file("config.yaml"), |edit| {
            let result = change(&Config::read(edit.root())?, edit)?;
            Ok((result, Config::read(edit.root())?))
        })?;
        self.keep(&path, written);
        Ok(result)
    }

    /// Replaces the user's group `name`, or with `None` removes it.
    pub fn set_group(&self, name: &str, members: Option<&[String]>) -> Result<()> {
        let [section, other] = groups::sections_for(members.unwrap_or_default());
        self.edit_config(|_, edit| {
            edit.put(&["skills", other, name], None)?;
            edit.put(&["skills", section, name], members.map(Literal::List))
        })
    }
}

impl Config {
    fn read(root: &Node) -> Result<Self> {
        let skills = root.section("skills")?;
        let mut config = Self {
            overrides: Overrides::read(skills, "pack_overrides", "overrides")?,
            groups: groups::in_config(skills),
            auto_gc: skills.get("auto_gc").flag().unwrap_or(skills.get("auto_gc").is_empty()),
            context: ContextSettings::read(root.section("context")?)?,
            ignored: ignored_in(skills, &["pack_overrides", "overrides"])
                .map(|it| format!("{}: {}", it.line, it.reason))
                .collect(),
            ..Self::default()
        };
        // Where Overdeck has added a pack with the id of a link, the pack counts.
        let links =
            skills.section("links")?.entries().map(|(id, node)| (id, node, PackEntry::read_link(id, node)));
        let packs =
            skills.section("packs")?.entries().map(|(id, node)| (id, node, PackEntry::read(id, node)));
        for (id, node, entry) in links.chain(packs) {
            match entry {
                Ok(entry) => drop(config.trusted.insert(entry.id.clone(), entry)),
                Err(error) => {
                    drop(config.malformed.insert(id.to_owned(), format!("line {}: {error}", node.line)))
                }
            }
        }
        Ok(config)
    }
}

impl ContextSettings {
    fn read(node: &Node) -> Result<Self> {
        let delivery = node.get("delivery");
        Ok(Self {
            delivery: match delivery.text() {
                None | Some("files") => Delivery::Files,
                Some("launch") => Delivery::Launch,
                Some(other) => {
                    let reason = format!("`delivery` must be `files` or `launch`, not `{other}`");
                    bail!(Invalid { line: delivery.line, reason })
                }
            },
            keep_beads: node.get("keep_beads").flag() == Some(true),
            rules: flags(node.section("rules")?),
        })
    }
}
