//! `config.yaml`: the pack registry, the global toggles and the context settings.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use serde::Serialize;

use super::groups::{self, Groups};
use super::{Flags, Overrides, PackEntry, flags};
use crate::home::Home;
use crate::names::PackId;
use crate::yaml::{Edit, Invalid, Node};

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
}

#[derive(Debug, Default)]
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

impl Config {
    pub fn load(home: &Home) -> Result<Self> {
        super::load(&home.config(), Self::read)
    }

    /// Changes the file, given what it says at the moment of the change.
    pub(crate) fn update<T>(home: &Home, change: impl FnOnce(&Self, &mut Edit) -> Result<T>) -> Result<T> {
        super::update(&home.config(), &home.lock_file("config.yaml"), |edit| {
            change(&Self::read(edit.root())?, edit)
        })
    }

    fn read(root: &Node) -> Result<Self> {
        let skills = root.section("skills")?;
        let mut config = Self {
            overrides: Overrides::read(skills, "pack_overrides", "overrides")?,
            groups: groups::in_config(skills),
            auto_gc: skills.get("auto_gc").flag().unwrap_or(skills.get("auto_gc").is_empty()),
            context: ContextSettings::read(root.section("context")?)?,
            ..Self::default()
        };
        for (id, node) in skills.section("packs")?.entries() {
            match PackEntry::read(id, node) {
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
