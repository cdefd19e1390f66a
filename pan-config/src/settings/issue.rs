//! Issue files: `<project>/.pan/skill-overrides/<ISSUE>.yaml`.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use camino::Utf8PathBuf;

use super::{Overrides, Project, Settings, yaml_file};
use crate::error::problem;
use crate::git::links;
use crate::names::IssueId;
use crate::sys::lock::Lock;
use crate::sys::{disk, files};
use crate::yaml::{Edit, Node};

const HEADER: &str = "# Skill toggles for one issue. Change them with `pan skills set --issue`.";

fn directory(project: &Project) -> Utf8PathBuf {
    project.plan_home().join(".pan/skill-overrides")
}

pub fn path(project: &Project, issue: &IssueId) -> Utf8PathBuf {
    directory(project).join(format!("{issue}.yaml"))
}

/// The issues of `project` that have a file.
pub fn all(project: &Project) -> Result<Vec<IssueId>> {
    let files = disk::children(&directory(project))?;
    Ok(files.iter().filter_map(|file| file.file_stem()?.parse().ok()).collect())
}

fn read(root: &Node) -> Result<Overrides> {
    Overrides::read(root, "packs", "skills")
}

impl Settings {
    pub fn issue(&self, project: &Project, issue: &IssueId) -> Result<Overrides> {
        let path = path(project, issue);
        let toggles = self.once(&path, || {
            if disk::exists(&path)? {
                links::confine(&path, &project.plan_home())?;
            }
            yaml_file::load(&path, read)
        })?;
        Ok(Overrides::clone(&toggles))
    }

    /// Changes the file, creating it if need be. Left with nothing of the user's, it is deleted.
    pub(crate) fn edit_issue(
        &self,
        project: &Project,
        issue: &IssueId,
        change: impl FnOnce(&mut Edit) -> Result<()>,
    ) -> Result<()> {
        if !disk::is_dir(&project.plan_home())? {
            let message =
                format!("the directory of project {} does not exist: {}", project.key, project.plan_home());
            bail!(problem(message, project.move_hint()));
        }
        let path = path(project, issue);
        links::confine(&path, &project.plan_home())?;
        // One lock for all issue files keeps lock files out of repositories.
        let _lock = Lock::file(&self.home.lock_file("issues"), path.as_str())?;
        let before = match disk::read_text(&path)? {
            Some(text) => text,
            None => format!("{HEADER}\n{}", serde_yaml::to_string(&BTreeMap::from([("issue", issue)]))?),
        };
        let (edit, ()) = yaml_file::edited(&path, &before, |edit| {
            read(edit.root())?;
            edit.keep_sorted();
            change(edit)
        })?;
        let text = edit.text();
        let has_notes = text.lines().skip(1).any(|line| line.contains('#'));
        if !has_notes && edit.root().entries().all(|(key, _)| key == "issue") {
            files::remove(&path)?;
        } else if text != before {
            files::write(&path, text, files::ORDINARY)?;
        }
        self.keep(&path, read(edit.root())?);
        Ok(())
    }
}
