//! Reading a YAML settings file, and the one way to change one.

use anyhow::Result;
use camino::Utf8Path;

use crate::error::problem;
use crate::sys::lock::Lock;
use crate::sys::{disk, files};
use crate::yaml::{self, Edit, Invalid, Node};

/// Reads a settings file through `interpret`. A missing file is an empty one.
pub(crate) fn load<T>(path: &Utf8Path, interpret: impl FnOnce(&Node) -> Result<T>) -> Result<T> {
    parse(path, &disk::read_text(path)?.unwrap_or_default(), interpret)
}

pub(super) fn parse<T>(path: &Utf8Path, text: &str, interpret: impl FnOnce(&Node) -> Result<T>) -> Result<T> {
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
    let before = disk::read_text(path)?.unwrap_or_default();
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
