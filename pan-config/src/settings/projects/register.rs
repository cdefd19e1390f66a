//! Adding and removing projects.

use anyhow::{Result, bail};
use camino::Utf8Path;

use super::file::{Project, Projects, is_prefix};
use crate::error::problem;
use crate::home::Home;
use crate::names::slugify;
use crate::settings::{Settings, issue, options};
use crate::sys::files;
use crate::text::shell_word;
use crate::yaml::{Edit, Literal};

/// All that registering a directory writes by itself.
const LOCATION_KEYS: [&str; 4] = ["name", "path", "bare_repository", "path_in_worktree"];

impl Settings {
    /// Registers `draft`, or adds `prefix` to its prefixes. Says whether the project is new.
    ///
    /// A `key` whose directory is gone moves to that of `draft`, with its toggles.
    pub fn add_project(
        &self,
        draft: &Project,
        key: Option<&str>,
        prefix: Option<&str>,
    ) -> Result<(Project, bool)> {
        let prefix = prefix.map(checked_prefix).transpose()?;
        self.edit_projects(|projects, edit| projects.add(&self.home, edit, draft, key, prefix))
    }

    /// Registers `draft` under its own name, with a number if another directory has that.
    pub fn add_unnamed_project(&self, draft: &Project) -> Result<Project> {
        self.edit_projects(|projects, edit| {
            let key = projects.key_for(draft)?;
            Ok(projects.add(&self.home, edit, draft, key.as_deref(), None)?.0)
        })
    }

    pub fn remove_project(&self, key: &str) -> Result<()> {
        options::forget_project(&self.home, key)?;
        self.edit_project(key, |edit, entry| edit.put(entry, None))
    }
}

impl Projects {
    fn add(
        &self,
        home: &Home,
        edit: &mut Edit,
        draft: &Project,
        key: Option<&str>,
        prefix: Option<String>,
    ) -> Result<(Project, bool)> {
        let (key, is_new) = self.register(home, edit, draft, key)?;
        let current = |edit: &Edit| Self::read(home, edit.root())?.get(&key).cloned();
        current(edit)?.put_repository(edit, draft)?;
        if let Some(prefix) = prefix {
            current(edit)?.add_prefix(edit, prefix)?;
        }
        Ok((current(edit)?, is_new))
    }

    fn register(
        &self,
        home: &Home,
        edit: &mut Edit,
        draft: &Project,
        asked: Option<&str>,
    ) -> Result<(String, bool)> {
        let dir = &draft.path;
        let here = self.holding(dir)?.filter(|(_, root)| root == dir).map(|(project, _)| project);
        if let Some(moved) = self.moving_to(draft, asked, here.is_some()) {
            edit.put(&["projects", &moved.key, "path"], Some(Literal::Text(dir.as_str())))?;
            if let Some(second) = here {
                second.give_way(edit, moved)?;
            }
            return Ok((moved.key.clone(), false));
        }
        if let Some(project) = here {
            if asked.is_some_and(|key| key != project.key) {
                let hint = format!("to rename it, change its key in {}", home.projects());
                bail!(problem(format_args!("{dir} is already the project {}", project.key), hint));
            }
            return Ok((project.key.clone(), false));
        }
        let key = self.free_key(asked, draft)?;
        let name = if draft.key.is_empty() { &key } else { &draft.key };
        edit.put(&["projects", &key, "name"], Some(Literal::Text(name)))?;
        edit.put(&["projects", &key, "path"], Some(Literal::Text(dir.as_str())))?;
        Ok((key, true))
    }

    /// The lost project that was asked for, or one that has only lost a worktree of this repository.
    fn moving_to(&self, draft: &Project, asked: Option<&str>, is_taken: bool) -> Option<&Project> {
        let mut lost = self.0.iter().filter(|project| project.is_lost());
        match asked {
            Some(key) => lost.find(|project| project.key == key),
            None if is_taken || draft.bare_repository.is_none() => None,
            None => lost.find(|project| project.has_repository_of(draft)),
        }
    }

    /// `None` if its directory has one already.
    fn key_for(&self, draft: &Project) -> Result<Option<String>> {
        if self.0.iter().any(|project| files::identity(&project.path) == files::identity(&draft.path)) {
            return Ok(None);
        }
        let name = Some(slugify(&draft.key)).filter(|name| !name.is_empty()).unwrap_or("project".into());
        if let Some(lost) = self.0.iter().find(|project| project.key == name && project.is_lost()) {
            return Err(lost.key_is_taken());
        }
        let mut keys = [name.clone()].into_iter().chain((2..).map(|number| format!("{name}-{number}")));
        Ok(keys.find(|key| self.get(key).is_err()))
    }

    fn free_key(&self, asked: Option<&str>, draft: &Project) -> Result<String> {
        let key = asked.map_or_else(|| slugify(&draft.key), str::to_owned);
        let is_word = key.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
        if !is_word || !key.starts_with(char::is_alphanumeric) {
            let hint = "run pan project add --key KEY, with letters, digits and hyphens";
            bail!(problem(format_args!("invalid project key: `{key}`"), hint));
        }
        match self.get(&key) {
            Ok(other) => Err(other.key_is_taken()),
            Err(_) => Ok(key),
        }
    }
}

impl Project {
    /// A project that is yet to be registered. Its key is still the directory's plain name.
    pub(crate) fn draft(dir: &Utf8Path) -> Self {
        Self { key: files::name(dir).to_owned(), path: dir.to_owned(), ..Self::default() }
    }

    /// A name alone does not prove a move, which would hand this project's consents to the directory.
    fn key_is_taken(&self) -> anyhow::Error {
        let message = format!("the key {} belongs to the project at {}", self.key, self.path);
        if !self.is_lost() {
            return problem(message, "choose another with pan project add --key KEY");
        }
        let hint = format!(
            "if it has moved here, run pan project add --key {}; for a new project, give another key",
            shell_word(&self.key)
        );
        problem(format_args!("{message}, which is gone"), hint)
    }

    /// Removes this entry in favour of a project that has moved to its directory, if nothing is lost.
    fn give_way(&self, edit: &mut Edit, moved: &Project) -> Result<()> {
        let entry = edit.root().get("projects").get(&self.key);
        if entry.entries().any(|(key, _)| !LOCATION_KEYS.contains(&key)) {
            let message =
                format!("{} is already the project {}, with settings of its own", self.path, self.key);
            let hint = format!(
                "to drop those, run pan project remove {}, then pan project add --key {}",
                shell_word(&self.key),
                shell_word(&moved.key)
            );
            bail!(problem(message, hint));
        }
        edit.put(&["projects", &self.key], None)
    }

    fn has_repository_of(&self, other: &Project) -> bool {
        self.bare_repository == other.bare_repository && self.path_in_worktree == other.path_in_worktree
    }

    fn put_repository(&self, edit: &mut Edit, draft: &Project) -> Result<()> {
        if self.has_repository_of(draft) {
            return Ok(());
        }
        let repository = draft.bare_repository.as_ref().map(|dir| Literal::Text(dir.as_str()));
        edit.put(&["projects", &self.key, "bare_repository"], repository)?;
        let inside = draft.path_in_worktree.as_str();
        let inside = (!inside.is_empty()).then_some(Literal::Text(inside));
        edit.put(&["projects", &self.key, "path_in_worktree"], inside)
    }

    /// The prefix that comes from the key gives way, unless an issue has toggles under it.
    fn add_prefix(&self, edit: &mut Edit, prefix: String) -> Result<()> {
        if self.issue_prefixes.is_empty() && !issue::all(self)?.iter().any(|id| self.owns(id)) {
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
    if !is_prefix(&prefix) {
        bail!(problem(
            format_args!("invalid issue prefix: {prefix}"),
            "a prefix is letters only, such as PAN"
        ));
    }
    Ok(prefix)
}
