//! From a group's name to the toggles that it stands for.

use anyhow::Result;
use serde::Serialize;
use wildmatch::WildMatch;

use super::targets::{Targets, in_its_harness};
use crate::error::{is_io, unknown};
use crate::home::Home;
use crate::names::{PluginId, SkillId};
use crate::scope::Scope;
use crate::settings::groups::target_of;
use crate::settings::{Config, Overrides, PackEntry, Setting};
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
    pub toggles: Vec<(Subject, Setting)>,
    /// The members that stand for nothing here.
    pub gone: Vec<String>,
    /// Those that the team file may not decide, each with the reason.
    pub unheeded: Vec<String>,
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
            let (typed, state) = target_of(member);
            if let Some(why) = self.objection(typed, state, registry, scope) {
                resolved.unheeded.push(format!("group {} goes without {member}, {why}", self.name));
                continue;
            }

            let targets = Targets { home, registry, scope, turning_on: state.is_on() };
            let mut found = in_its_harness(typed, |name| {
                let found = match targets.in_packs(name) {
                    Err(error) if !is_io(&error) => Vec::new(),
                    found => found?,
                };
                // Whoever wrote the repository has no say about the user's own plugins.
                let may_be_installed = found.is_empty() && self.origin == Origin::Own && name.contains('@');
                if may_be_installed { targets.installed(name) } else { Ok(found) }
            })?;

            if self.origin == Origin::TeamFile {
                found.retain(|subject| {
                    !subject.pack().and_then(|id| registry.get(id)).is_some_and(PackEntry::is_link)
                });
            }

            resolved.gone.extend(found.is_empty().then(|| member.clone()));
            resolved.toggles.extend(found.into_iter().map(|subject| (subject, state)));
        }
        Ok(resolved)
    }

    /// The team file turns no hook or server on, and none off before it is imported.
    fn objection(
        &self,
        target: &str,
        state: Setting,
        registry: &Registry,
        scope: &Scope,
    ) -> Option<&'static str> {
        if self.origin != Origin::TeamFile || !SkillId::may_be_part(target) {
            return None;
        }
        if state.is_on() {
            return Some("since a team file turns no hook or server on");
        }
        (!registry.team_file.was_seen_by(scope.project.as_ref())).then_some("until you run pan import")
    }
}

impl Members {
    pub fn overrides(&self) -> Overrides {
        let mut values = Overrides::default();
        for (subject, state) in &self.toggles {
            state.put(subject.name(), subject.flags_in(&mut values));
        }
        values
    }
}

/// Whether `member` is about the pack `id`, or a part of it.
pub(crate) fn is_about(member: &str, id: &str) -> bool {
    let (target, _) = target_of(member);
    WildMatch::new(SkillId::parse(target).map_or(PluginId::pack_of(target), |skill| skill.pack)).matches(id)
}
