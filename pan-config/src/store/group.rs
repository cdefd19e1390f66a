//! From a group's name to the toggles that it stands for.

use anyhow::Result;
use serde::Serialize;
use wildmatch::WildMatch;

use super::targets::Targets;
use crate::error::{is_io, unknown};
use crate::home::Home;
use crate::names::{PluginId, SkillId};
use crate::scope::Scope;
use crate::settings::groups::OFF;
use crate::settings::{Config, Overrides, PackEntry};
use crate::state::{Registry, Subject};
use crate::sys::env;

pub const VARIABLE: &str = "PAN_GROUP";

/// Overdeck's.
const BUILT_IN: [(&str, &[&str]); 1] = [("video", &["remotion", "hyperframes", "openmontage", "video-use"])];

#[derive(Clone, Debug, Serialize)]
pub struct Group {
    pub name: String,
    pub origin: Origin,
    pub members: Vec<String>,
}

/// Of two groups with one name, the first of these counts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    Own,
    TeamFile,
    BuiltIn,
}

#[derive(Default)]
pub struct Members {
    pub toggles: Vec<(Subject, bool)>,
    /// The members that stand for nothing here.
    pub gone: Vec<String>,
}

impl Group {
    /// In name order.
    pub fn all(config: &Config, registry: &Registry) -> Vec<Self> {
        let stored = [(Origin::Own, &config.groups), (Origin::TeamFile, &registry.team_file.groups)];
        let stored = stored.into_iter().flat_map(|(origin, groups)| {
            groups.clone().into_iter().map(move |(name, members)| Self { name, origin, members })
        });
        let built_in = BUILT_IN.map(|(name, members)| Self {
            name: name.into(),
            origin: Origin::BuiltIn,
            members: members.iter().copied().map(Into::into).collect(),
        });
        let mut all: Vec<_> = stored.chain(built_in).collect();
        all.sort_by(|a, b| a.name.cmp(&b.name));
        all.dedup_by(|later, first| later.name == first.name);
        all
    }

    pub fn named(config: &Config, registry: &Registry, name: &str) -> Result<Self> {
        let all = Self::all(config, registry);
        let names = all.iter().map(|group| &group.name);
        let found = all.iter().find(|group| group.name == name).cloned();
        found.ok_or_else(|| unknown("group", name, names, "pan group list shows the groups"))
    }

    /// The one that the user's shell has chosen.
    pub fn of_environment() -> Option<String> {
        env::variable(VARIABLE).filter(|name| !name.is_empty())
    }

    pub fn resolve(&self, home: &Home, registry: &Registry, scope: &Scope) -> Result<Members> {
        let mut resolved = Members::default();
        for member in &self.members {
            let (typed, on) = target_of(member);
            let targets = Targets { home, registry, scope, turning_on: on };
            let mut found = match targets.in_packs(typed) {
                Err(error) if !is_io(&error) => Vec::new(),
                found => found?,
            };
            // Whoever wrote the repository has no say about the user's own plugins.
            if found.is_empty() && self.origin == Origin::Own && typed.contains('@') {
                found = targets.installed(typed)?;
            }
            if self.origin == Origin::TeamFile {
                found.retain(|subject| {
                    !subject.pack().and_then(|id| registry.get(id)).is_some_and(PackEntry::is_link)
                });
            }
            resolved.gone.extend(found.is_empty().then(|| member.clone()));
            resolved.toggles.extend(found.into_iter().map(|subject| (subject, on)));
        }
        Ok(resolved)
    }
}

impl Members {
    pub fn overrides(&self) -> Overrides {
        let mut values = Overrides::default();
        for (subject, on) in &self.toggles {
            subject.flags_in(&mut values).insert(subject.name().to_owned(), *on);
        }
        values
    }
}

/// A member's target, and whether the group turns that on.
pub fn target_of(member: &str) -> (&str, bool) {
    member.strip_suffix(OFF).map_or((member, true), |target| (target, false))
}

/// Whether `member` is about the pack `id`, or a part of it.
pub(crate) fn is_about(member: &str, id: &str) -> bool {
    let (target, _) = target_of(member);
    WildMatch::new(SkillId::parse(target).map_or(PluginId::pack_of(target), |skill| skill.pack)).matches(id)
}
