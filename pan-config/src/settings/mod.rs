//! The YAML files that decide what is on: reading them, and the one way to change them.

mod config;
pub mod issue;
mod memo;
mod projects;

use std::collections::BTreeMap;

use anyhow::Result;
use camino::Utf8Path;
use serde::{Deserialize, Serialize};

pub use config::{Config, ContextSettings, Delivery, PackEntry, Reading};
pub use projects::{ManagedDeft, Project, Projects};

use crate::error::problem;
use crate::sys::files;
use crate::sys::lock::Lock;
use crate::yaml::{self, Edit, Invalid, Node};

pub type Flags = BTreeMap<String, bool>;

/// The toggles of one level.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Overrides {
    pub packs: Flags,
    /// Native skills by name, and pack skills as `pack/skill`.
    pub skills: Flags,
}

impl Overrides {
    pub(crate) fn read(node: &Node, packs: &str, skills: &str) -> Result<Self> {
        Ok(Self { packs: flags(node.section(packs)?), skills: flags(node.section(skills)?) })
    }
}

/// Values that are not booleans are ignored, as Overdeck ignores them.
fn flags(map: &Node) -> Flags {
    map.entries().filter_map(|(name, value)| Some((name.to_owned(), value.flag()?))).collect()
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
