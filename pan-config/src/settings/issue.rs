//! Issue files: `<project>/.pan/skill-overrides/<ISSUE>.yaml`.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use camino::Utf8PathBuf;

use super::{Overrides, Project};
use crate::error::problem;
use crate::git::links;
use crate::home::Home;
use crate::names::IssueId;
use crate::sys::disk;
use crate::sys::files;
use crate::sys::lock::Lock;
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

pub fn load(project: &Project, issue: &IssueId) -> Result<Overrides> {
    let path = path(project, issue);
    if disk::exists(&path)? {
        links::confine(&path, &project.plan_home())?;
    }
    super::load(&path, read)
}

fn read(root: &Node) -> Result<Overrides> {
    Overrides::read(root, "packs", "skills")
}

/// Changes the file, creating it if need be. Left with nothing of the user's, it is deleted.
pub(crate) fn update(
    home: &Home,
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
    let _lock = Lock::file(&home.lock_file("issues"), path.as_str())?;
    let before = match disk::read_text(&path)? {
        Some(text) => text,
        None => format!("{HEADER}\n{}", serde_yaml::to_string(&BTreeMap::from([("issue", issue)]))?),
    };
    let (edit, ()) = super::edited(&path, &before, |edit| {
        read(edit.root())?;
        edit.keep_sorted();
        change(edit)
    })?;
    let text = edit.text();
    let has_notes = text.lines().skip(1).any(|line| line.contains('#'));
    if !has_notes && edit.root().entries().all(|(key, _)| key == "issue") {
        files::remove(&path)
    } else if text == before {
        Ok(())
    } else {
        files::write(&path, text, files::ORDINARY)
    }
}
