//! Adding and removing projects.

use anyhow::{Context, Result, bail};
use camino::Utf8Path;

use super::{Project, Projects};
use crate::error::{Hint, problem};
use crate::home::Home;
use crate::names::{IssueId, slugify};
use crate::settings::issue;
use crate::sys::files;
use crate::yaml::{Edit, Literal};

impl Projects {
    /// Registers `dir`, or adds `prefix` to its prefixes. Says whether the project is new.
    ///
    /// A `key` whose directory is gone moves to `dir`, with its toggles.
    pub fn add(
        home: &Home,
        dir: &Utf8Path,
        key: Option<&str>,
        prefix: Option<&str>,
    ) -> Result<(Project, bool)> {
        let real = dir.canonicalize_utf8().ok().filter(|dir| dir.is_dir());
        let dir = real
            .with_context(|| format!("{dir} is not a directory"))
            .hint("give the path of the project's checkout")?;
        let prefix = prefix.map(checked_prefix).transpose()?;
        Self::update(home, |projects, edit| {
            let (key, is_new) = projects.register(home, edit, &dir, key)?;
            let current = |edit: &Edit| Self::read(home, edit.root())?.get(&key).cloned();
            if let Some(prefix) = prefix {
                current(edit)?.add_prefix(edit, prefix)?;
            }
            Ok((current(edit)?, is_new))
        })
    }

    fn register(
        &self,
        home: &Home,
        edit: &mut Edit,
        dir: &Utf8Path,
        asked: Option<&str>,
    ) -> Result<(String, bool)> {
        if let Some((project, _)) = self.holding(dir).filter(|(_, root)| root == dir) {
            if asked.is_some_and(|key| key != project.key) {
                let hint = format!("to rename it, change its key in {}", home.projects());
                bail!(problem(format_args!("{dir} is already the project {}", project.key), hint));
            }
            return Ok((project.key.clone(), false));
        }
        let moved = asked.filter(|key| self.get(key).is_ok_and(|project| !project.path.is_dir()));
        let key = moved.map_or_else(|| self.free_key(asked, dir), |key| Ok(key.to_owned()))?;
        if moved.is_none() {
            edit.put(&["projects", &key, "name"], Some(Literal::Text(dir.file_name().unwrap_or(&key))))?;
        }
        edit.put(&["projects", &key, "path"], Some(Literal::Text(dir.as_str())))?;
        Ok((key, moved.is_none()))
    }

    /// Registers `dir` under its own name, with a number if that is taken.
    pub fn add_unnamed(home: &Home, dir: &Utf8Path) -> Result<Project> {
        let projects = Self::load(home)?;
        let name =
            Some(slugify(files::name(dir))).filter(|name| !name.is_empty()).unwrap_or("project".into());
        let mut keys = [name.clone()].into_iter().chain((2..).map(|number| format!("{name}-{number}")));
        Ok(Self::add(home, dir, keys.find(|key| projects.get(key).is_err()).as_deref(), None)?.0)
    }

    fn free_key(&self, asked: Option<&str>, dir: &Utf8Path) -> Result<String> {
        let key = asked.map_or_else(|| slugify(files::name(dir)), str::to_owned);
        let is_word = key.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
        if !is_word || !key.starts_with(char::is_alphanumeric) {
            let hint = "run pan project add --key KEY, with letters, digits and hyphens";
            bail!(problem(format_args!("invalid project key: `{key}`"), hint));
        }
        if let Ok(other) = self.get(&key) {
            let message = format!("the key {key} belongs to the project at {}", other.path);
            bail!(problem(message, "choose another with pan project add --key KEY"));
        }
        Ok(key)
    }

    pub fn remove(home: &Home, key: &str) -> Result<()> {
        Self::update(home, |projects, edit| {
            projects.get(key).and_then(|_| edit.put(&["projects", key], None))
        })
    }
}

impl Project {
    /// The prefix that comes from the key gives way, unless an issue has toggles under it.
    fn add_prefix(&self, edit: &mut Edit, prefix: String) -> Result<()> {
        if self.issue_prefixes.is_empty() && !issue::all(self).iter().any(|id| self.owns(id)) {
            return edit.put(&["projects", &self.key, "issue_prefix"], Some(Literal::Text(&prefix)));
        }
        let mut prefixes = self.prefixes();
        if prefixes.contains(&prefix) {
            return Ok(());
        }
        prefixes.push(prefix);
        edit.put(&["projects", &self.key, "issue_prefixes"], Some(Literal::List(&prefixes)))
    }
}

fn checked_prefix(typed: &str) -> Result<String> {
    let prefix = typed.trim_end_matches('-').to_ascii_uppercase();
    if format!("{prefix}-1").parse::<IssueId>().is_err() {
        bail!(problem(
            format_args!("invalid issue prefix: {prefix}"),
            "a prefix is letters only, such as PAN"
        ));
    }
    Ok(prefix)
}
