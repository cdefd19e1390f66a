//! Storing one toggle at one level.

use anyhow::{Result, bail};
use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use crate::error::problem;
use crate::home::Home;
use crate::names::{CORE_SKILLS, PluginId, SkillId};
use crate::scope::Scope;
use crate::settings::{Config, Worktree, issue};
use crate::state::Registry;
use crate::store::catalog;
use crate::yaml::Literal;

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Subject {
    Pack(String),
    /// `plugin@pack`.
    Plugin(String),
    /// A native skill's name, or `pack/skill`.
    Skill(String),
}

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

/// Stores `state` at the narrowest level of `scope`, and returns the file that holds it.
pub fn set(home: &Home, scope: &Scope, subject: &Subject, state: Setting) -> Result<Utf8PathBuf> {
    check(home, scope, subject, state)?;
    let (name, is_pack) = match subject {
        Subject::Pack(id) | Subject::Plugin(id) => (id.as_str(), true),
        Subject::Skill(name) => (name.as_str(), false),
    };
    let map = |packs, skills| if is_pack { packs } else { skills };
    let value = state.value().map(Literal::Flag);
    if let (Some(id), Some(owner)) = (&scope.issue, &scope.issue_owner) {
        issue::update(home, owner, id, |edit| edit.put(&[map("packs", "skills"), name], value))?;
        return Ok(issue::path(owner, id));
    }
    if let Some(project) = &scope.project {
        let key = [map("skill_pack_overrides", "skill_overrides"), name];
        project.update(home, |edit, entry| edit.put(&[entry, &key].concat(), value))?;
        return Ok(home.projects());
    }
    // Overdeck stores no global value that only repeats the default of a pack or native skill.
    let repeats_default =
        !matches!(subject, Subject::Plugin(_)) && SkillId::is_native(name) && state.value() == Some(!is_pack);
    let value = value.filter(|_| !repeats_default);
    Config::update(home, |_, edit| edit.put(&["skills", map("pack_overrides", "overrides"), name], value))?;
    Ok(home.config())
}

/// Stores `state` for the checkout around `here` alone, and returns the file that holds it.
pub fn set_in_worktree(home: &Home, here: &Scope, subject: &Subject, state: Setting) -> Result<Utf8PathBuf> {
    let Some(checkout) = &here.checkout else {
        bail!(problem(format_args!("{} is not in a git checkout", here.dir), "use --project or --issue"));
    };
    check(home, here, subject, state)?;
    Worktree::update(home, &checkout.root, |Worktree { toggles, .. }| {
        let (values, name) = match subject {
            Subject::Pack(id) | Subject::Plugin(id) => (&mut toggles.packs, id),
            Subject::Skill(name) => (&mut toggles.skills, name),
        };
        values.remove(name);
        values.extend(state.value().map(|on| (name.clone(), on)));
    })?;
    Ok(Worktree::path(home, &checkout.root))
}

fn check(home: &Home, scope: &Scope, subject: &Subject, state: Setting) -> Result<()> {
    let registry = Registry::at(home, &Config::load(home)?, scope);
    match subject {
        Subject::Skill(name) if CORE_SKILLS.contains(&name.as_str()) => {
            bail!(problem(
                format_args!("core skill cannot be overridden: {name}"),
                "core skills are always on"
            ))
        }
        // Clearing must work for packs and skills that are gone.
        _ if state == Setting::Inherit => Ok(()),
        Subject::Pack(id) => registry.pack(id).map(drop),
        Subject::Plugin(name) => match PluginId::parse(name) {
            Some(id) => catalog::check_plugin(home, &registry, id),
            None => bail!(problem(format_args!("invalid plugin: {name}"), "write PLUGIN@PACK")),
        },
        Subject::Skill(name) => catalog::check_skill(home, &registry, scope, name),
    }
}
