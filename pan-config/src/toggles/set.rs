//! Storing one toggle at one level.

use anyhow::{Result, bail};
use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use super::native;
use crate::error::{problem, unknown};
use crate::home::Home;
use crate::names::CORE_SKILLS;
use crate::pack::Cached;
use crate::scope::Scope;
use crate::settings::{Config, Projects, issue};
use crate::yaml::Literal;

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Subject {
    Pack(String),
    /// A native skill's name, or `pack/skill`.
    Skill(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum State {
    On,
    Off,
    /// Clear the value, so that the next wider level decides
    Inherit,
}

impl State {
    pub fn value(self) -> Option<bool> {
        (self != Self::Inherit).then_some(self == Self::On)
    }
}

/// Agents show a pack skill as `pack:skill`, so people type that too.
pub fn skill_id(typed: &str) -> String {
    typed.replacen(':', "/", 1)
}

/// Stores `state` at the narrowest level of `scope`, and returns the file that holds it.
pub fn set(home: &Home, scope: &Scope, subject: &Subject, state: State) -> Result<Utf8PathBuf> {
    check(home, scope, subject, state)?;
    let (name, is_pack) = match subject {
        Subject::Pack(id) => (id.as_str(), true),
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
    let repeats_default = !name.contains('/') && state.value() == Some(!is_pack);
    let value = value.filter(|_| !repeats_default);
    Config::update(home, |_, edit| edit.put(&["skills", map("pack_overrides", "overrides"), name], value))?;
    Ok(home.config())
}

fn check(home: &Home, scope: &Scope, subject: &Subject, state: State) -> Result<()> {
    let config = Config::load(home)?;
    match subject {
        Subject::Skill(name) if CORE_SKILLS.contains(&name.as_str()) => {
            bail!(problem(
                format_args!("core skill cannot be overridden: {name}"),
                "core skills are always on"
            ))
        }
        // Clearing must work for packs and skills that are gone.
        _ if state == State::Inherit => Ok(()),
        Subject::Pack(id) => config.pack(id).map(drop),
        Subject::Skill(name) => check_skill(home, &config, scope, name),
    }
}

pub(crate) fn check_skill(home: &Home, config: &Config, scope: &Scope, name: &str) -> Result<()> {
    let ids_in = |cached: Cached<'_>| -> Result<Vec<String>> {
        Ok(cached.index()?.skills.iter().map(|skill| format!("{}/{skill}", cached.entry.id)).collect())
    };
    let mut known = match name.split_once('/') {
        Some((pack, _)) => ids_in(Cached::open(home, config.pack(pack)?)?)?,
        None => native::catalog(home, scope).into_keys().collect(),
    };
    if known.iter().any(|known| known == name) || (!name.contains('/') && is_in_any_project(home, name)?) {
        return Ok(());
    }
    if config.packs.contains_key(name) {
        let hint = format!("{name} is a pack; use pan skills set --pack {name}");
        bail!(problem(format_args!("unknown skill: {name}"), hint));
    }
    let packs = config.packs.values().filter_map(|entry| ids_in(Cached::open(home, entry).ok()?).ok());
    known.extend(packs.flatten());
    Err(unknown("skill", name, known, "pan skills list shows the skills"))
}

/// A global value may be meant for a skill that only some other project has.
fn is_in_any_project(home: &Home, name: &str) -> Result<bool> {
    let has_it = |dir: &Utf8PathBuf| {
        native::catalog(home, &Scope { dir: dir.clone(), ..Scope::default() }).contains_key(name)
    };
    Ok(Projects::load(home)?.0.iter().map(|project| &project.path).any(has_it))
}
