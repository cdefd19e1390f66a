//! What a toggle is about.

use std::borrow::Cow;
use std::fmt::{self, Display};

use serde::Deserialize;

use super::{Decision, Item, Levels, toggle_label};
use crate::names::{InstalledId, PluginId, SkillId, ToggleKey};
use crate::settings::{Flags, Overrides};

/// Each name may be for one harness alone, as [`ToggleKey`] writes that.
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
    /// `pack/hooks/EVENT` or `pack/servers/NAME`.
    Part(String),
}

impl Subject {
    /// From the stored name of a pack, or of one of its plugins or skills.
    pub fn of_pack_toggle(name: &str) -> Self {
        match (SkillId::parse(name), PluginId::parse(name)) {
            _ if SkillId::is_part(name) => Self::Part(name.into()),
            (Some(_), _) => Self::Skill(name.into()),
            (_, Some(_)) => Self::Plugin(name.into()),
            _ => Self::Pack(name.into()),
        }
    }

    pub fn name(&self) -> &str {
        let (Self::Pack(name)
        | Self::Plugin(name)
        | Self::Installed(name)
        | Self::Skill(name)
        | Self::Part(name)) = self;
        name
    }

    pub fn key(&self) -> ToggleKey<'_> {
        ToggleKey::parse(self.name())
    }

    /// The same thing in one harness alone, or with `None` in all.
    pub fn in_harness(&self, harness: Option<&str>) -> Self {
        let mut subject = self.clone();
        let (Self::Pack(name)
        | Self::Plugin(name)
        | Self::Installed(name)
        | Self::Skill(name)
        | Self::Part(name)) = &mut subject;
        *name = ToggleKey { harness, ..self.key() }.to_string();
        subject
    }

    /// `None` for a native skill or an installed plugin.
    pub fn pack(&self) -> Option<&str> {
        match self {
            Self::Skill(name) | Self::Part(name) => SkillId::parse(name).map(|id| id.pack),
            Self::Installed(_) => None,
            _ => Some(PluginId::pack_of(self.name())),
        }
    }

    /// Whether it is the pack skill `name`, under any of its spellings.
    pub fn covers(&self, name: &str) -> bool {
        let [ours, theirs] =
            [self.key().name, name].map(|it| SkillId::parse(it).map(|id| (id.pack, Item::named(id.name))));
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
            Self::Part(name) if SkillId::is_hook(name) => "hook",
            Self::Part(_) => "server",
        }
    }

    /// Whichever of the two is meant for its kind. Plugins are stored among the packs.
    pub(crate) fn among<T>(&self, packs: T, skills: T) -> T {
        if matches!(self, Self::Skill(_) | Self::Part(_)) { skills } else { packs }
    }

    pub(crate) fn flags_in<'a>(&self, values: &'a mut Overrides) -> &'a mut Flags {
        self.among(&mut values.packs, &mut values.skills)
    }

    /// `None` for an installed plugin, a hook event or a server that no level speaks of.
    pub fn decision(&self, levels: &Levels) -> Option<Decision> {
        let ToggleKey { name, harness, .. } = self.key();
        let levels = harness.map_or(Cow::Borrowed(levels), |harness| levels.in_harness(harness));

        Some(match (self, SkillId::parse(name)) {
            (Self::Installed(_), _) => levels.installed(InstalledId::parse(name)?.0, false)?,
            (Self::Pack(_) | Self::Plugin(_), _) => {
                PluginId::parse(name).map_or_else(|| levels.pack(name), |id| levels.plugin(id))
            }
            (Self::Skill(_), Some(id)) => levels.pack_skill(id.pack, id.name, true),
            (Self::Skill(_), None) => levels.native_skill(name),
            (Self::Part(_), id) => levels.part(id?.pack, &Item::named(id?.name))?,
        })
    }
}

impl Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ToggleKey { name, harness, .. } = self.key();
        f.write_str(&self.among(toggle_label(name), name.to_owned()))?;
        harness.map_or(Ok(()), |harness| write!(f, " in {harness}"))
    }
}
