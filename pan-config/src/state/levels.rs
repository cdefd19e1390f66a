//! What is on, and which level decided.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display};

use anyhow::Result;
use serde::{Serialize, Serializer};

use crate::names::{CORE_SKILLS, SkillId};
use crate::scope::Scope;
use crate::settings::{Config, Flags, Overrides, Projects, issue};

/// Narrowest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Launch,
    Issue,
    Project,
    Global,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Core,
    Default,
    /// A value for the very skill or pack that was asked about.
    Own(Level),
    /// The toggle of the skill's pack.
    Pack(Level),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Decision {
    pub enabled: bool,
    pub source: Source,
}

#[derive(Clone, Debug, Default)]
pub struct Levels {
    pub launch: Overrides,
    pub issue: Overrides,
    pub project: Overrides,
    pub global: Overrides,
}

impl Levels {
    pub fn load(config: &Config, scope: &Scope) -> Result<Self> {
        let owned_issue = scope.issue_owner.as_ref().zip(scope.issue.as_ref());
        Ok(Self {
            launch: Overrides::default(),
            issue: owned_issue.map(|(owner, id)| issue::load(owner, id)).transpose()?.unwrap_or_default(),
            project: scope.project.as_ref().map(|project| project.overrides.clone()).unwrap_or_default(),
            global: config.overrides.clone(),
        })
    }

    fn narrowest_first(&self) -> [(Level, &Overrides); 4] {
        [
            (Level::Launch, &self.launch),
            (Level::Issue, &self.issue),
            (Level::Project, &self.project),
            (Level::Global, &self.global),
        ]
    }

    fn decide(&self, name: &str, map: fn(&Overrides) -> &Flags, default: bool) -> Decision {
        let stored = |(level, values)| Some((*map(values).get(name)?, Source::Own(level)));
        Decision::or_default(self.narrowest_first().into_iter().find_map(stored), default)
    }

    pub fn native_skill(&self, name: &str) -> Decision {
        if CORE_SKILLS.contains(&name) {
            return Decision { enabled: true, source: Source::Core };
        }
        self.decide(name, |values| &values.skills, true)
    }

    pub fn pack(&self, id: &str) -> Decision {
        self.decide(id, |values| &values.packs, false)
    }

    pub fn pack_skill(&self, pack: &str, skill: &str, opt_in: bool) -> Decision {
        self.of_pack(pack).skill(skill, opt_in)
    }

    pub(crate) fn of_pack(&self, id: &str) -> PackLevels<'_> {
        let prefix = format!("{id}/");
        PackLevels(self.narrowest_first().map(|(level, values)| {
            let from_prefix = values.skills.range(prefix.clone()..);
            let skills = from_prefix.map_while(|(name, on)| Some((name.strip_prefix(&prefix)?, *on)));
            (level, values.packs.get(id).copied(), skills.collect())
        }))
    }

    /// Whether any skill of the pack could be on. If not, its index need not be read.
    pub fn wants(&self, pack: &str) -> bool {
        self.pack(pack).enabled || {
            let levels = self.of_pack(pack);
            levels
                .0
                .iter()
                .flat_map(|(.., skills)| skills.keys())
                .any(|skill| levels.skill(skill, true).enabled)
        }
    }

    /// The native skills that are off, whether or not they are installed.
    pub fn hidden(&self) -> BTreeSet<String> {
        let is_hidden = |name: &&String| SkillId::is_native(name) && !self.native_skill(name).enabled;
        let named = self.narrowest_first().into_iter().flat_map(|(_, values)| values.skills.keys());
        named.filter(is_hidden).cloned().collect()
    }
}

/// What each level says about one pack: its toggle, and the values of its skills.
pub struct PackLevels<'a>([(Level, Option<bool>, BTreeMap<&'a str, bool>); 4]);

impl PackLevels<'_> {
    /// A pack toggle can turn an opt-in skill off, but never on.
    pub fn skill(&self, name: &str, opt_in: bool) -> Decision {
        let answer = self.0.iter().find_map(|(level, toggle, skills)| match (skills.get(name), *toggle) {
            (Some(&on), _) => Some((on, Source::Own(*level))),
            (None, Some(on)) if !(on && opt_in) => Some((on, Source::Pack(*level))),
            (None, _) => None,
        });
        Decision::or_default(answer, false)
    }
}

impl Decision {
    fn or_default(answer: Option<(bool, Source)>, default: bool) -> Self {
        let (enabled, source) = answer.unwrap_or((default, Source::Default));
        Self { enabled, source }
    }
}

/// Every value that any level stores for a pack or its skills: its name, state and level.
pub fn stored_for(config: &Config, projects: &Projects, pack: &str) -> Vec<(String, bool, String)> {
    let mut levels = vec![("global".to_owned(), config.overrides.clone())];
    for project in &projects.0 {
        levels.push((format!("project {}", project.key), project.overrides.clone()));
        let of_issue = |id| Some((format!("issue {id}"), issue::load(project, &id).ok()?));
        levels.extend(issue::all(project).into_iter().filter_map(of_issue));
    }
    let its_values = |(level, values): (String, Overrides)| {
        let toggle = values.packs.get(pack).map(|on| (format!("{pack} (pack)"), *on));
        let skills = values.skills.into_iter().filter(|(name, _)| SkillId::is_in(name, pack));
        toggle.into_iter().chain(skills).map(move |(name, on)| (name, on, level.clone()))
    };
    levels.into_iter().flat_map(its_values).collect()
}

pub fn on_or_off(enabled: bool) -> &'static str {
    if enabled { "on" } else { "off" }
}

impl Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Launch => "launch",
            Self::Issue => "issue",
            Self::Project => "project",
            Self::Global => "global",
        })
    }
}

impl Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Core => f.write_str("core"),
            Self::Default => f.write_str("default"),
            Self::Own(level) => level.fmt(f),
            Self::Pack(level) => write!(f, "{level}-pack"),
        }
    }
}

impl Serialize for Source {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Display for Decision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", on_or_off(self.enabled), self.source)
    }
}
