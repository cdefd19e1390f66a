//! The toggles of one level, as every settings file writes them.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::names::{InstalledId, SkillId, ToggleKey};
use crate::yaml::{Invalid, Node};

pub type Flags = BTreeMap<String, bool>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Setting {
    On,
    Off,
    /// On for you to type, and not listed for the model
    Manual,
    /// Clear the value, so that the next wider level decides
    Inherit,
}

impl Setting {
    pub fn value(self) -> Option<bool> {
        (self != Self::Inherit).then_some(self != Self::Off)
    }

    pub fn is_on(self) -> bool {
        self.value() == Some(true)
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::On => "on",
            Self::Off => "off",
            Self::Manual => "manual",
            Self::Inherit => "inherit",
        }
    }

    /// How it is stored for `key`: the toggle, and its mark.
    pub(crate) fn entries(self, key: &str) -> [(String, Option<bool>); 2] {
        [(key.to_owned(), self.value()), (ToggleKey::mark_of(key), (self == Self::Manual).then_some(true))]
    }

    pub(crate) fn put(self, key: &str, flags: &mut Flags) {
        for (key, value) in self.entries(key) {
            flags.remove(&key);
            flags.extend(value.map(|on| (key, on)));
        }
    }
}

/// The toggles of one level. Each name is a [`ToggleKey`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Overrides {
    /// Packs by id, and plugins as `plugin@pack`.
    pub packs: Flags,
    /// Native skills by name, pack skills as `pack/skill`, and parts as `pack/hooks/EVENT` or `pack/servers/NAME`.
    pub skills: Flags,
}

impl Overrides {
    /// The values for installed plugins, by key. A key keeps its harness.
    pub(crate) fn installed(&self) -> impl Iterator<Item = (String, bool)> {
        self.packs.iter().filter_map(|(toggle, on)| {
            let key = ToggleKey::parse(toggle);
            let InstalledId(name) = InstalledId::parse(key.name).filter(|_| !key.is_mark)?;
            Some((ToggleKey { name, ..key }.to_string(), *on))
        })
    }

    pub fn keys(&self) -> impl Iterator<Item = &String> {
        self.packs.keys().chain(self.skills.keys())
    }

    /// What it says to one harness, for which a value of its own takes the place of the plain one.
    pub fn in_harness(&self, harness: &str) -> Self {
        Self { packs: in_harness(&self.packs, harness), skills: in_harness(&self.skills, harness) }
    }

    pub(crate) fn read(node: &Node, packs: &str, skills: &str) -> Result<Self> {
        Ok(Self { packs: flags(node.section(packs)?), skills: flags(node.section(skills)?) })
    }
}

fn in_harness(flags: &Flags, harness: &str) -> Flags {
    let mut seen = flags.clone();
    seen.retain(|key, _| ToggleKey::parse(key).harness.is_none());

    for (toggle, on) in flags {
        let key = ToggleKey::parse(toggle);
        if key.harness == Some(harness) && !key.is_mark {
            let is_manual = flags.get(&ToggleKey::mark_of(toggle)) == Some(&true);
            seen.insert(key.name.to_owned(), *on);
            seen.insert(ToggleKey::mark_of(key.name), is_manual);
        }
    }
    seen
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
