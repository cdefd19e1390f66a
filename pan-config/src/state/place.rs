//! Where a toggle or a pin is kept.

use std::fmt::{self, Display};

use anyhow::{Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use serde::Serializer;

use crate::error::{one_line, problem};
use crate::names::{IssueId, PluginId, SkillId, ToggleKey};
use crate::scope::{Named, Scope};
use crate::settings::{Overrides, Settings, issue};

#[derive(Clone, Debug, PartialEq)]
pub enum Place {
    /// One checkout, by its real path.
    Worktree(Utf8PathBuf),
    Issue {
        project: String,
        id: IssueId,
    },
    Project(String),
    Global,
}

/// The rank of what decided. Narrowest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Launch,
    Group,
    /// For a pin, an update or rollback in this checkout that its team file does not have yet.
    Worktree,
    Issue,
    Project,
    /// For pins and installed plugins alone. The team file's other values are imported into the project's.
    Team,
    Global,
}

impl Place {
    pub fn narrowest_of(scope: &Scope) -> Self {
        match (&scope.issue, &scope.issue_owner, &scope.project) {
            (Some(id), Some(owner), _) => Self::Issue { project: owner.key.clone(), id: id.clone() },
            (_, _, Some(project)) => Self::Project(project.key.clone()),
            _ => Self::Global,
        }
    }

    pub fn checkout_of(scope: &Scope) -> Result<Self> {
        let Some(checkout) = &scope.checkout else {
            bail!(problem(
                format_args!("{} is not in a git checkout", scope.dir),
                "use --project or --issue"
            ));
        };
        Ok(Self::Worktree(checkout.root.clone()))
    }

    pub fn project(&self) -> Option<&str> {
        match self {
            Self::Issue { project, .. } | Self::Project(project) => Some(project),
            Self::Worktree(_) | Self::Global => None,
        }
    }

    pub fn issue(&self) -> Option<&IssueId> {
        if let Self::Issue { id, .. } = self { Some(id) } else { None }
    }

    pub fn checkout(&self) -> Option<&Utf8Path> {
        if let Self::Worktree(dir) = self { Some(dir) } else { None }
    }

    /// Whether a launch in `scope` heeds it.
    pub fn applies_to(&self, scope: &Scope) -> bool {
        match self {
            Self::Worktree(dir) => scope.root() == dir,
            Self::Issue { .. } => *self == Self::narrowest_of(scope),
            Self::Project(key) => scope.project.as_ref().is_some_and(|project| project.key == *key),
            Self::Global => true,
        }
    }

    /// This place and the wider ones, for a command that is run in `dir`.
    pub fn scope(&self, settings: &Settings, dir: &Utf8Path) -> Result<Scope> {
        let projects = settings.projects()?;
        let named = Named { project: self.project().map(Into::into), issue: self.issue().cloned() };
        match self {
            Self::Worktree(_) => Scope::at(dir, &projects, &named),
            _ => Scope::named(dir, &projects, &named),
        }
    }

    /// Where its values show: `here` if they reach that, and else in its project's own directory.
    pub fn shown_from(&self, settings: &Settings, here: Scope) -> Result<Scope> {
        if self.applies_to(&here) { Ok(here) } else { Ok(self.scope(settings, &here.dir)?.at_home()) }
    }

    pub fn toggles(&self, settings: &Settings) -> Result<Overrides> {
        Ok(match self {
            Self::Worktree(dir) => settings.worktree(dir)?.toggles,
            Self::Issue { project, id } => settings.issue(settings.projects()?.get(project)?, id)?,
            Self::Project(key) => settings.projects()?.get(key)?.overrides.clone(),
            Self::Global => settings.config()?.overrides.clone(),
        })
    }

    /// The file that holds its toggles.
    pub fn file(&self, settings: &Settings) -> Result<Utf8PathBuf> {
        Ok(match self {
            Self::Worktree(dir) => settings.home.worktree(dir),
            Self::Issue { project, id } => issue::path(settings.projects()?.get(project)?, id),
            Self::Project(_) => settings.home.projects(),
            Self::Global => settings.home.config(),
        })
    }

    /// Its name where it holds a pin. That is stored as the key of the pin's history, so it must not change.
    pub fn pin_name(&self) -> String {
        self.checkout().map_or_else(|| self.to_string(), |dir| format!("checkout {dir}"))
    }

    /// Every place that has toggles, widest first. An error stands for those that cannot be told.
    fn all(settings: &Settings) -> Vec<Result<Self>> {
        let mut places = vec![Ok(Self::Global)];
        let projects = settings.projects().map_err(|error| places.push(Err(error))).unwrap_or_default();
        for project in &projects.0 {
            places.push(Ok(Self::Project(project.key.clone())));
            match issue::all(project) {
                Ok(ids) => places
                    .extend(ids.into_iter().map(|id| Ok(Self::Issue { project: project.key.clone(), id }))),
                Err(error) => places.push(Err(error)),
            }
        }
        places.extend(settings.worktrees().into_iter().map(|worktree| Ok(Self::Worktree(worktree?.dir))));
        places
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Worktree(dir) => write!(f, "worktree {dir}"),
            Self::Issue { id, .. } => write!(f, "issue {id}"),
            Self::Project(key) => write!(f, "project {key}"),
            Self::Global => f.write_str("global"),
        }
    }
}

impl Level {
    pub(super) fn is_in_repository(self) -> bool {
        matches!(self, Self::Issue | Self::Team)
    }

    /// For a hook event or a server. A file in a repository can only turn a server off, since a hook may be a guard.
    pub fn may_switch(self, part: &str, on: bool) -> bool {
        !self.is_in_repository() || !(on || SkillId::is_hook(part))
    }

    /// What chose a pack's commit at this level. The global pin goes without saying.
    pub fn pinned_by(self) -> Option<&'static str> {
        match self {
            Self::Worktree => Some("pinned by this checkout"),
            Self::Team => Some("pinned by the team file"),
            Self::Project => Some("pinned by the project"),
            _ => None,
        }
    }

    /// The same, for the end of a line about a pack.
    pub fn pin_remark(self) -> String {
        self.pinned_by().map(|remark| format!("; {remark}")).unwrap_or_default()
    }

    /// For the key `pinnedBy`, which has its own word for the team file.
    pub fn serialize_pin<S: Serializer>(level: &Option<Self>, serializer: S) -> Result<S::Ok, S::Error> {
        match level {
            Some(Self::Team) => serializer.serialize_str("team-file"),
            Some(level) => serializer.collect_str(level),
            None => serializer.serialize_none(),
        }
    }
}

impl Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Launch => "launch",
            Self::Group => "group",
            Self::Team => "team",
            Self::Worktree => "worktree",
            Self::Issue => "issue",
            Self::Project => "project",
            Self::Global => "global",
        })
    }
}

/// All that any place stores for one pack, its plugins and its skills.
#[derive(Default)]
pub struct StoredToggles {
    pub toggles: Vec<StoredToggle>,
    /// Why there may be more.
    pub unread: Vec<String>,
}

pub struct StoredToggle {
    pub name: String,
    pub is_on: bool,
    pub place: Place,
}

impl StoredToggle {
    /// Whether it can bring something of its pack to an agent.
    pub fn turns_on(&self) -> bool {
        self.is_on && !SkillId::is_part(&self.name) && !ToggleKey::parse(&self.name).is_mark
    }
}

impl StoredToggles {
    pub fn of(settings: &Settings, pack: &str) -> Self {
        let mut stored = Self::default();
        for place in Place::all(settings) {
            if let Err(error) = place.and_then(|place| stored.add(settings, &place, pack)) {
                stored.unread.push(one_line(&error));
            }
        }
        stored
    }

    fn add(&mut self, settings: &Settings, place: &Place, pack: &str) -> Result<()> {
        let Overrides { packs, skills } = place.toggles(settings)?;
        let of_packs = packs.into_iter().filter(|(name, _)| PluginId::pack_of(name) == pack);
        let of_skills = skills.into_iter().filter(|(name, _)| SkillId::is_in(name, pack));
        let toggle = |(name, is_on)| StoredToggle { name, is_on, place: place.clone() };
        self.toggles.extend(of_packs.chain(of_skills).map(toggle));
        Ok(())
    }
}
