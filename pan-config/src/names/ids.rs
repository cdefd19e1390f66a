//! The ids of packs, skills and commits.

use std::borrow::Borrow;
use std::fmt::{self, Display};
use std::ops::Deref;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use super::{CORE_SKILLS, ToggleKey, is_slug};
use crate::error::problem;

const SHA1_DIGITS: usize = 40;
pub const SHA256_DIGITS: usize = 64;

/// Text that was checked when it was made, and reads as a `str` from then on.
macro_rules! checked_text {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name(String);

        impl Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl Borrow<str> for $name {
            fn borrow(&self) -> &str {
                self
            }
        }

        impl AsRef<str> for $name {
            fn as_ref(&self) -> &str {
                self
            }
        }

        impl PartialEq<str> for $name {
            fn eq(&self, other: &str) -> bool {
                self.0 == other
            }
        }

        impl Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self)
            }
        }
    };
}

checked_text! {
    /// Safe as one part of a path.
    PackId
}

impl PackId {
    pub fn parse(id: &str) -> Result<Self> {
        if !is_slug(id) || id.len() > 64 {
            let hint = "an id is up to 64 lower-case letters, digits and hyphens, such as my-pack";
            bail!(problem(format_args!("invalid pack id: {id}"), hint));
        }
        if id == "mounts" || CORE_SKILLS.contains(&id) {
            bail!(problem(format_args!("the pack id {id} is reserved"), "choose another id"));
        }
        Ok(Self(id.to_owned()))
    }
}

checked_text! {
    /// A whole SHA-1 or SHA-256 object id, in lower case.
    Commit
}

impl Commit {
    pub fn parse(text: &str) -> Option<Self> {
        is_commit(text).then(|| Self(text.to_owned()))
    }

    /// Of what has none, as git writes that.
    pub(crate) fn none() -> Self {
        Self("0".repeat(SHA1_DIGITS))
    }

    pub fn short(&self) -> &str {
        &self.0[..7]
    }
}

pub fn is_commit(text: &str) -> bool {
    [SHA1_DIGITS, SHA256_DIGITS].contains(&text.len())
        && text.bytes().all(|b| matches!(b, b'0'..=b'9' | b'a'..=b'f'))
}

/// `pack/name`, where the name may be `plugin:name`. A native skill goes by its name alone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SkillId<'a> {
    pub pack: &'a str,
    pub name: &'a str,
}

impl<'a> SkillId<'a> {
    /// `None` for the name of a native skill.
    pub fn parse(text: &'a str) -> Option<Self> {
        text.split_once('/').map(|(pack, name)| Self { pack, name })
    }

    pub fn is_native(text: &str) -> bool {
        SkillId::parse(text).is_none()
    }

    pub fn is_in(text: &str, pack: &str) -> bool {
        SkillId::parse(text).is_some_and(|id| id.pack == pack)
    }

    /// Whether it names a hook event or a server, as `pack/hooks/EVENT` and `pack/plugin:servers/NAME` do.
    pub fn is_part(text: &str) -> bool {
        matches!(SkillId::kind_of(text), Some("hooks" | "servers"))
    }

    pub fn is_hook(text: &str) -> bool {
        SkillId::kind_of(text) == Some("hooks")
    }

    /// Whether a name or a glob can stand for one. That takes a second slash, so `pack/*` cannot.
    pub fn may_be_part(text: &str) -> bool {
        SkillId::kind_of(text).is_some()
    }

    fn kind_of(text: &str) -> Option<&str> {
        SkillId::parse(text)?.name.split_once('/')?.0.rsplit(':').next()
    }

    /// Agents show a pack skill as `pack:name`, so people type that too.
    pub fn as_stored(typed: &str) -> String {
        if SkillId::is_native(typed) { typed.replacen(':', "/", 1) } else { typed.to_owned() }
    }
}

impl Display for SkillId<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.pack, self.name)
    }
}

/// `plugin@pack`. Its toggles are stored among those of packs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PluginId<'a> {
    pub plugin: &'a str,
    pub pack: &'a str,
}

impl<'a> PluginId<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let (plugin, pack) = text.rsplit_once('@')?;
        (!plugin.is_empty() && !pack.is_empty() && !plugin.contains('@')).then_some(Self { plugin, pack })
    }

    /// The pack that a toggle of a pack or of a plugin is about.
    pub fn pack_of(toggle: &'a str) -> &'a str {
        let name = ToggleKey::parse(toggle).name;
        Self::parse(name).map_or(name, |id| id.pack)
    }

    /// For a command line.
    pub fn check(text: &str) -> Result<String, &'static str> {
        let is_valid = PluginId::parse(text).is_some() || InstalledId::parse(text).is_some();
        is_valid.then(|| text.to_owned()).ok_or("write PLUGIN@PACK, as pan list PACK shows it")
    }
}

impl Display for PluginId<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}@{}", self.plugin, self.pack)
    }
}

/// A plugin that a harness has installed, by its `name@marketplace`. Its toggles are stored among those
/// of packs, with a suffix that keeps them apart from a `plugin@pack`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct InstalledId<'a>(pub &'a str);

impl<'a> InstalledId<'a> {
    const SUFFIX: &'static str = "@installed";

    pub fn parse(text: &'a str) -> Option<Self> {
        text.strip_suffix(Self::SUFFIX).filter(|key| key.contains('@')).map(Self)
    }

    /// Whether a toggle is about an installed plugin, in all harnesses or in one.
    pub fn is_in(toggle: &str) -> bool {
        InstalledId::parse(ToggleKey::parse(toggle).name).is_some()
    }
}

impl Display for InstalledId<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let key = ToggleKey::parse(self.0);
        ToggleKey { name: &format!("{}{}", key.name, Self::SUFFIX), ..key }.fmt(f)
    }
}
