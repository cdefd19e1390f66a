//! The YAML files that decide what is on: reading them, and the one way to change them.

pub(crate) mod adopted;
mod config;
mod entry;
pub mod groups;
pub mod issue;

mod projects;
pub(crate) mod record;
pub(crate) mod team;
mod trust;
mod worktree;

use std::collections::BTreeMap;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

pub(crate) use adopted::{Adopted, AdoptedSkill};
pub use config::{Config, ContextSettings, Delivery};
pub use entry::{Adapter, PackEntry, ReadOptions};
pub use projects::{ManagedDeft, Project, Projects};
pub use team::TeamFile;
pub use trust::Trust;
pub(crate) use worktree::{Move, Worktree};

use crate::error::problem;
use crate::home::Home;
use crate::names::{InstalledId, SkillId};
use crate::sys::files;
use crate::sys::lock::Lock;
use crate::yaml::{self, Edit, Invalid, Node};

pub type Flags = BTreeMap<String, bool>;

/// The toggles of one level.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Overrides {
    /// Packs by id, and plugins as `plugin@pack`.
    pub packs: Flags,
    /// Native skills by name, and pack skills as `pack/skill`.
    pub skills: Flags,
}

impl Overrides {
    /// The values for installed plugins, by key.
    pub(crate) fn installed(&self) -> impl Iterator<Item = (&str, bool)> {
        self.packs.iter().filter_map(|(name, on)| Some((InstalledId::parse(name)?.0, *on)))
    }

    pub(crate) fn read(node: &Node, packs: &str, skills: &str) -> Result<Self> {
        Ok(Self { packs: flags(node.section(packs)?), skills: flags(node.section(skills)?) })
    }
}

/// Values that are not booleans are ignored, as Overdeck ignores them.
fn flags(map: &Node) -> Flags {
    map.entries().filter_map(|(name, value)| Some((name.to_owned(), value.flag()?))).collect()
}

/// The entries of these toggle maps of `node` that can have no effect.
pub(crate) fn ignored_in<'a>(node: &'a Node, maps: &'a [&str]) -> impl Iterator<Item = Invalid> + 'a {
    maps.iter().flat_map(|map| node.get(map).entries()).filter_map(|(name, value)| {
        let reason = match name.split_once(':').filter(|_| SkillId::is_native(name)) {
            Some((pack, skill)) => format!("`{name}` is written `{pack}/{skill}` here"),
            None if value.flag().is_none() && !value.is_empty() => format!("`{name}` is neither on nor off"),
            None => return None,
        };
        Some(Invalid { line: value.line, reason })
    })
}

/// Each toggle of the home's settings files that is ignored, as `file:line: reason`.
pub fn ignored_toggles(home: &Home) -> Vec<String> {
    let in_file = |path: Utf8PathBuf, find: fn(&Node) -> Vec<Invalid>| {
        let found = load(&path, |root| Ok(find(root))).unwrap_or_default();
        found.into_iter().map(move |Invalid { line, reason }| format!("{path}:{line}: {reason}"))
    };
    let global = in_file(home.config(), |root| {
        ignored_in(root.get("skills"), &["pack_overrides", "overrides"]).collect()
    });
    let in_projects = in_file(home.projects(), |root| {
        let projects = root.get("projects").entries();
        projects
            .flat_map(|(_, project)| ignored_in(project, &["skill_pack_overrides", "skill_overrides"]))
            .collect()
    });
    global.chain(in_projects).collect()
}

/// Reads a settings file through `interpret`. A missing file is an empty one.
pub(crate) fn load<T>(path: &Utf8Path, interpret: impl FnOnce(&Node) -> Result<T>) -> Result<T> {
    parse(path, &files::read_text(path)?.unwrap_or_default(), interpret)
}

fn parse<T>(path: &Utf8Path, text: &str, interpret: impl FnOnce(&Node) -> Result<T>) -> Result<T> {
    let root = yaml::parse(text).map_err(|error| locate(error.into(), path))?;
    require_map(&root).and_then(|()| interpret(&root)).map_err(|error| locate(error, path))
}

/// Changes a settings file under its lock. Nothing is written unless all of `change` succeeds.
pub(crate) fn update<T>(
    path: &Utf8Path,
    lock: &Utf8Path,
    change: impl FnOnce(&mut Edit) -> Result<T>,
) -> Result<T> {
    let _lock = Lock::file(lock, path.as_str())?;
    let before = files::read_text(path)?.unwrap_or_default();
    let (edit, result) = edited(path, &before, change)?;
    if edit.text() != before {
        files::write(path, edit.text(), files::PRIVATE)?;
    }
    Ok(result)
}

pub(crate) fn edited<T>(
    path: &Utf8Path,
    text: &str,
    change: impl FnOnce(&mut Edit) -> Result<T>,
) -> Result<(Edit, T)> {
    let attempt = || {
        let mut edit = Edit::of(text)?;
        require_map(edit.root())?;
        change(&mut edit).map(|result| (edit, result))
    };
    attempt().map_err(|error| locate(error, path))
}

fn require_map(root: &Node) -> Result<()> {
    if root.is_empty() || root.as_map().is_some() {
        return Ok(());
    }
    Err(Invalid { line: root.line, reason: "the file must be a map of `name: value` entries".into() }.into())
}

fn locate(error: anyhow::Error, path: &Utf8Path) -> anyhow::Error {
    match error.downcast_ref::<Invalid>() {
        Some(Invalid { line, reason }) => {
            problem(format_args!("{path}:{line}: {reason}"), "correct that line")
        }
        None if error.is::<yaml::Refused>() => {
            problem(format_args!("{path}: {error}"), "make this change in an editor")
        }
        None => error,
    }
}
