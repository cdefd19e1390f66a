//! The toggles of one level, as every settings file writes them.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::names::{InstalledId, SkillId};
use crate::yaml::{Invalid, Node};

pub type Flags = BTreeMap<String, bool>;

/// The toggles of one level.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Overrides {
    /// Packs by id, and plugins as `plugin@pack`.
    pub packs: Flags,
    /// Native skills by name, and pack skills as `pack/skill`.
    pub skills: Flags,
}

impl Overrides {
    /// The values for installed plugins, by key.
    pub(crate) fn installed(&self) -> impl Iterator<Item = (&str, bool)> {
        self.packs.iter().filter_map(|(name, on)| Some((InstalledId::parse(name)?.0, *on)))
    }

    pub(crate) fn read(node: &Node, packs: &str, skills: &str) -> Result<Self> {
        Ok(Self { packs: flags(node.section(packs)?), skills: flags(node.section(skills)?) })
    }
}

/// Values that are not booleans are ignored, as Overdeck ignores them.
pub(super) fn flags(map: &Node) -> Flags {
    map.entries().filter_map(|(name, value)| Some((name.to_owned(), value.flag()?))).collect()
}

/// The entries of these toggle maps of `node` that can have no effect.
pub(crate) fn ignored_in<'a>(node: &'a Node, maps: &'a [&str]) -> impl Iterator<Item = Invalid> + 'a {
    maps.iter().flat_map(|map| node.get(map).entries()).filter_map(|(name, value)| {
        let reason = match name.split_once(':').filter(|_| SkillId::is_native(name)) {
            Some((pack, skill)) => format!("`{name}` is written `{pack}/{skill}` here"),
            None if value.flag().is_none() && !value.is_empty() => format!("`{name}` is neither on nor off"),
            None => return None,
        };
        Some(Invalid { line: value.line, reason })
    })
}
