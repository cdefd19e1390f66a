//! What a toggle is about.

use std::fmt::{self, Display};

use serde::Deserialize;

use super::{Decision, Item, Levels, toggle_label};
use crate::names::{InstalledId, PluginId, SkillId};
use crate::settings::{Flags, Overrides};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Subject {
    Pack(String),
    /// `plugin@pack`.
    Plugin(String),
    /// As [`InstalledId`] writes it.
    Installed(String),
    /// A native skill's name, or `pack/skill`.
    Skill(String),
}

impl Subject {
    /// From the stored name of a pack, or of one of its plugins or skills.
    pub fn of_pack_toggle(name: &str) -> Self {
        match (SkillId::parse(name), PluginId::parse(name)) {
            (Some(_), _) => Self::Skill(name.into()),
            (_, Some(_)) => Self::Plugin(name.into()),
            _ => Self::Pack(name.into()),
        }
    }

    pub fn name(&self) -> &str {
        let (Self::Pack(name) | Self::Plugin(name) | Self::Installed(name) | Self::Skill(name)) = self;
        name
    }

    /// `None` for a native skill or an installed plugin.
    pub fn pack(&self) -> Option<&str> {
        match self {
            Self::Skill(name) => SkillId::parse(name).map(|id| id.pack),
            Self::Installed(_) => None,
            _ => Some(PluginId::pack_of(self.name())),
        }
    }

    /// Whether it is the pack skill `name`, under any of its spellings.
    pub fn covers(&self, name: &str) -> bool {
        let [ours, theirs] =
            [self.name(), name].map(|it| SkillId::parse(it).map(|id| (id.pack, Item::named(id.name))));
        ours.zip(theirs).is_some_and(|((pack, a), (other, b))| {
            pack == other && a.name == b.name && a.plugin.zip(b.plugin).is_none_or(|(a, b)| a == b)
        })
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Pack(_) => "pack",
            Self::Plugin(_) => "plugin",
            Self::Installed(_) => "installed",
            Self::Skill(_) => "skill",
        }
    }

    /// Whichever of the two is meant for its kind. Plugins are stored among the packs.
    pub(crate) fn among<T>(&self, packs: T, skills: T) -> T {
        if matches!(self, Self::Skill(_)) { skills } else { packs }
    }

    pub(crate) fn flags_in<'a>(&self, values: &'a mut Overrides) -> &'a mut Flags {
        self.among(&mut values.packs, &mut values.skills)
    }

    /// `None` for an installed plugin that no level speaks of.
    pub fn decision(&self, levels: &Levels) -> Option<Decision> {
        Some(match self {
            Self::Installed(name) => levels.installed(InstalledId::parse(name)?.0, false)?,
            Self::Pack(id) | Self::Plugin(id) => {
                PluginId::parse(id).map_or_else(|| levels.pack(id), |id| levels.plugin(id))
            }
            Self::Skill(name) => match SkillId::parse(name) {
                Some(id) => levels.pack_skill(id.pack, id.name, true),
                None => levels.native_skill(name),
            },
        })
    }
}

impl Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.among(toggle_label(self.name()), self.name().to_owned()))
    }
}
