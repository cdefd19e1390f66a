//! Storing toggles at one level.

use std::fmt::{self, Display};

use anyhow::{Result, bail};
use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use crate::error::problem;
use crate::harness::installed;
use crate::home::Home;
use crate::names::{CORE_SKILLS, InstalledId, PluginId, SkillId};
use crate::scope::Scope;
use crate::settings::{Config, Overrides, Project, Worktree, issue};
use crate::state::{Registry, Subject};
use crate::store::catalog;
use crate::store::targets::Targets;
use crate::yaml::Edit;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Setting {
    On,
    Off,
    /// Clear the value, so that the next wider level decides
    Inherit,
}

impl Setting {
    pub fn value(self) -> Option<bool> {
        (self != Self::Inherit).then_some(self == Self::On)
    }
}

/// Where toggles are stored.
pub struct Level {
    /// Its narrowest level is meant, unless `is_worktree`.
    pub scope: Scope,
    pub is_worktree: bool,
}

impl Level {
    pub fn narrowest_of(scope: Scope) -> Self {
        Self { scope, is_worktree: false }
    }

    /// The checkout around `here` alone.
    pub fn worktree(here: Scope) -> Result<Self> {
        if here.checkout.is_none() {
            bail!(problem(format_args!("{} is not in a git checkout", here.dir), "use --project or --issue"));
        }
        Ok(Self { scope: here, is_worktree: true })
    }

    /// Fails unless `subject` is known here. Clearing must work for packs and skills that are gone.
    pub fn check(&self, home: &Home, subject: &Subject, state: Setting) -> Result<()> {
        let registry = Registry::at(home, &Config::load(home)?, &self.scope);
        match subject {
            _ if state == Setting::Inherit || is_core(subject) => Ok(()),
            Subject::Pack(id) => registry.pack(id).map(drop),
            Subject::Plugin(name) => match PluginId::parse(name) {
                Some(id) => catalog::check_plugin(home, &registry, id),
                None => bail!(problem(format_args!("invalid plugin: {name}"), "write PLUGIN@PACK")),
            },
            Subject::Installed(name) => self.targets(home, &registry, state).find(name).map(drop),
            Subject::Skill(name) => catalog::check_skill(home, &registry, &self.scope, name),
        }
    }

    /// Where its values show: `here`, unless it is another project's or an issue's.
    pub fn place(&self, here: Result<Scope>) -> Result<Scope> {
        let (here, Scope { project, issue, .. }) = (here?, &self.scope);
        let is_here = |project: &Project| here.project.as_ref().is_some_and(|it| it.key == project.key);
        let reaches_here = project.as_ref().is_none_or(is_here) && (issue.is_none() || *issue == here.issue);
        Ok(if reaches_here { here } else { self.scope.clone().at_home() })
    }

    /// What names mean at this level.
    pub fn targets<'a>(&'a self, home: &'a Home, registry: &'a Registry, state: Setting) -> Targets<'a> {
        Targets { home, registry, scope: &self.scope, turning_on: state == Setting::On }
    }

    /// An issue file would hold these values to no effect.
    fn check_installed(&self, home: &Home, changes: &[(Subject, Setting)]) -> Result<()> {
        for (subject, state) in changes.iter().filter(|_| self.scope.issue.is_some() && !self.is_worktree) {
            let (Some(InstalledId(key)), Some(on)) = (InstalledId::parse(subject.name()), state.value())
            else {
                continue;
            };
            if on || installed::all(home, &self.scope)?.iter().any(|(_, it)| it.key == key && it.has_hooks) {
                let what = if on {
                    format!("turn the installed {key} on")
                } else {
                    format!("hide {key}, which has hooks")
                };
                bail!(problem(
                    format_args!("an issue file is part of the repository, and cannot {what}"),
                    "use --worktree"
                ));
            }
        }
        Ok(())
    }

    /// What this level holds now.
    pub fn values(&self, home: &Home) -> Result<Overrides> {
        let Scope { issue, issue_owner, project, .. } = &self.scope;
        Ok(match (issue.as_ref().zip(issue_owner.as_ref()), project) {
            _ if self.is_worktree => Worktree::load(home, self.scope.root())?.toggles,
            (Some((id, owner)), _) => issue::load(owner, id)?,
            (None, Some(project)) => project.overrides.clone(),
            (None, None) => Config::load(home)?.overrides,
        })
    }

    /// Stores `state` for all of `subjects` in one write, and returns the file that holds it.
    pub fn store(&self, home: &Home, subjects: &[Subject], state: Setting) -> Result<Utf8PathBuf> {
        // `pack/name` is about all namesakes, which a `pack/plugin:name` at the same level would outrank.
        let is_covered = |stored: &String| {
            let Some(SkillId { pack, name }) = SkillId::parse(stored) else { return false };
            let all =
                name.split_once(':').map(|(_, name)| Subject::Skill(SkillId { pack, name }.to_string()));
            state != Setting::Inherit && all.is_some_and(|all| subjects.contains(&all))
        };
        let covered = self.values(home)?.skills.into_keys().filter(is_covered);
        let cleared = covered.map(|name| (Subject::Skill(name), Setting::Inherit));
        let changes: Vec<_> = cleared.chain(subjects.iter().map(|it| (it.clone(), state))).collect();
        self.store_each(home, &changes)
    }

    pub fn store_each(&self, home: &Home, changes: &[(Subject, Setting)]) -> Result<Utf8PathBuf> {
        if let Some((core, _)) = changes.iter().find(|(subject, _)| is_core(subject)) {
            bail!(problem(
                format_args!("core skill cannot be overridden: {core}"),
                "core skills are always on"
            ));
        }
        self.check_installed(home, changes)?;
        let put = |edit: &mut Edit,
                   at: &[&str],
                   [packs, skills]: [&str; 2],
                   default: fn(&Subject) -> Option<bool>| {
            [packs, skills].into_iter().try_for_each(|map| {
                let its = changes.iter().filter(|(subject, _)| subject.among(packs, skills) == map);
                let values = its.map(|(subject, state)| {
                    (subject.name(), state.value().filter(|on| Some(*on) != default(subject)))
                });
                edit.put_flags(&[at, &[map]].concat(), values)
            })
        };
        let scope = &self.scope;
        if self.is_worktree {
            Worktree::update(home, scope.root(), |Worktree { toggles, .. }| {
                for (subject, state) in changes {
                    let values = subject.flags_in(toggles);
                    values.remove(subject.name());
                    values.extend(state.value().map(|on| (subject.name().to_owned(), on)));
                }
            })?;
            return Ok(Worktree::path(home, scope.root()));
        }
        if let (Some(id), Some(owner)) = (&scope.issue, &scope.issue_owner) {
            issue::update(home, owner, id, |edit| put(edit, &[], ["packs", "skills"], |_| None))?;
            return Ok(issue::path(owner, id));
        }
        if let Some(project) = &scope.project {
            project.update(home, |edit, entry| {
                put(edit, entry, ["skill_pack_overrides", "skill_overrides"], |_| None)
            })?;
            return Ok(home.projects());
        }

        Config::update(home, |_, edit| put(edit, &["skills"], ["pack_overrides", "overrides"], default_of))?;
        Ok(home.config())
    }
}

impl Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Scope { issue, issue_owner, project, .. } = &self.scope;
        match (issue.as_ref().zip(issue_owner.as_ref()), project) {
            _ if self.is_worktree => write!(f, "worktree {}", self.scope.root()),
            (Some((id, owner)), _) => write!(f, "issue {id} ({})", issue::path(owner, id)),
            (None, Some(project)) => write!(f, "project {}", project.key),
            (None, None) => f.write_str("global"),
        }
    }
}

fn is_core(subject: &Subject) -> bool {
    matches!(subject, Subject::Skill(name) if CORE_SKILLS.contains(&name.as_str()))
}

/// Overdeck stores no global value that only repeats the default of a pack or native skill.
fn default_of(subject: &Subject) -> Option<bool> {
    match subject {
        Subject::Pack(_) => Some(false),
        Subject::Skill(name) if SkillId::is_native(name) => Some(true),
        _ => None,
    }
}
