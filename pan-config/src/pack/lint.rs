//! What an author should fix before publishing.

use anyhow::Result;
use percent_encoding::percent_decode_str;
use serde::Serialize;

use super::discover::read_skill;
use super::tree::{join, normalize};
use super::{Contents, Skill};
use crate::skill::SKILL_FILE;
use crate::skill::links::{self, Form};

#[derive(Debug, Serialize)]
pub struct Remark {
    pub path: String,
    /// Something would not be mounted. Otherwise a warning.
    pub error: bool,
    pub message: String,
}

pub fn remarks(pack: &Contents) -> Result<Vec<Remark>> {
    let (survey, mut remarks) = (&pack.survey, Vec::new());
    let mut remark =
        |path: &str, error, message: String| remarks.push(Remark { path: path.into(), error, message });
    if survey.skills.is_empty() {
        remark(".", true, "no skills; put each in skills/<name>/SKILL.md".into());
    }
    if survey.license.is_none() {
        remark(
            ".",
            false,
            "no licence found; name it in the first line of LICENSE, or in plugin.json".into(),
        );
    }
    for skipped in &survey.skipped {
        remark(&skipped.path, !skipped.reason.starts_with("external"), skipped.reason.clone());
    }
    for pointer in &survey.lfs_pointers {
        remark(pointer, true, "an LFS pointer is mounted as it is; commit the file itself".into());
    }
    for skill in &survey.skills {
        let (path, file) = (join(&skill.dir, SKILL_FILE), read_skill(&pack.tree, &skill.dir)?);
        if !file.has_description() {
            remark(&path, false, "no description, so the first line of the body stands in".into());
        }
        for target in dangling_links(pack, skill, &file.body) {
            remark(&path, false, format!("the link to {target} leads to no file of the pack"));
        }
        for note in &skill.notes {
            remark(&path, false, format!("{}: {}", note.kind, note.detail));
        }
    }
    Ok(remarks)
}

fn dangling_links(pack: &Contents, skill: &Skill, body: &str) -> Vec<String> {
    let mut dangling = Vec::new();
    links::rewrite(body, |written, form| {
        let path = percent_decode_str(written.split(['#', '?']).next()?).decode_utf8_lossy();
        let is_local = form == Form::Url && !path.is_empty() && !path.contains(':') && !path.starts_with('/');
        if is_local && normalize(&skill.dir, &path).and_then(|target| pack.tree.kind(&target)).is_none() {
            dangling.push(written.to_owned());
        }
        None
    });
    dangling
}
