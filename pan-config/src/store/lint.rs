//! What an author should fix before publishing.

use anyhow::Result;
use percent_encoding::percent_decode_str;
use serde::Serialize;

use super::manifest::CLAUDE_MANIFEST;
use super::{Contents, scripts};
use crate::model::{PartKind, Plugin, Skill};
use crate::names::path::{join, leaf, normalize};
use crate::skill::SkillFile;
use crate::skill::links::{self, Form};

#[derive(Debug, Serialize)]
pub struct Remark {
    pub path: String,
    /// Something would not be mounted. Otherwise a warning.
    pub error: bool,
    pub message: String,
}

/// The limits of the Agent Skills specification, in characters.
const LONGEST: [(&str, usize); 2] = [("description", 1024), ("compatibility", 500)];

pub fn remarks(pack: &Contents, license: Option<&str>) -> Result<Vec<Remark>> {
    let (survey, mut remarks) = (&pack.survey, Vec::new());
    let mut remark =
        |path: &str, error, message: String| remarks.push(Remark { path: path.into(), error, message });
    if survey.is_empty() && survey.manifest_error().is_none() {
        let or_whole = if survey.only_whole.is_empty() { "" } else { ", or have users pass --whole" };
        remark(".", true, format!("no skills; put each in skills/<name>/SKILL.md{or_whole}"));
    }
    if license.is_none() {
        remark(".", false, "no licence found; put its text in LICENSE, or name it in plugin.json".into());
    }
    for skipped in &survey.skipped {
        remark(&skipped.path, !skipped.is_external, skipped.reason.clone());
    }
    for warning in &survey.warnings {
        remark(&warning.path, false, warning.reason.clone());
    }
    for plugin in survey.authored() {
        for (path, why) in scripts::faults(&pack.tree, plugin)? {
            remark(&path, false, why);
        }
    }
    for pointer in &survey.lfs_pointers {
        remark(pointer, true, "an LFS pointer is mounted as it is; commit the file itself".into());
    }
    for Plugin { root, unknown_keys, .. } in
        survey.plugins.iter().filter(|plugin| !plugin.unknown_keys.is_empty())
    {
        remark(
            &join(root, CLAUDE_MANIFEST),
            false,
            format!("unknown keys are left out of the mount: {}", unknown_keys.join(", ")),
        );
    }
    for skill in &survey.skills {
        let (path, file) = (&skill.file, pack.read_document(skill)?);
        for breach in
            against_specification(skill, &file).into_iter().filter(|_| skill.kind == PartKind::Skill)
        {
            remark(path, false, breach);
        }
        if !skill.unknown_keys.is_empty() {
            let keys = skill.unknown_keys.join(", ");
            remark(
                path,
                false,
                format!("unknown keys are left out of the mount: {keys}; put notes under metadata"),
            );
        }
        for target in dangling_links(pack, skill, &file.body) {
            remark(path, false, format!("the link to {target} leads to no file of the pack"));
        }
        for note in &skill.notes {
            remark(path, false, format!("{}: {}", note.kind, note.detail));
        }
    }
    pack.tree.checked(Ok(remarks))
}

/// Harnesses here put up with these, and other tools refuse the skill.
fn against_specification(skill: &Skill, file: &SkillFile) -> Vec<String> {
    let mut breaches = Vec::new();
    match (file.name(), file.has_description()) {
        (Some(_), true) => {}
        (Some(_), false) => breaches.push("no description, so the first line of the body stands in".into()),
        (None, true) => breaches.push("no name, so that of its directory stands in".into()),
        (None, false) => breaches.push(
            "no name and no description, so its directory and the first line of the body stand in".into(),
        ),
    }
    let mut forbidden =
        |what: String| breaches.push(format!("{what}, which the Agent Skills specification forbids"));
    let name = skill.alias.as_deref().unwrap_or(skill.short_name());
    if name.ends_with('-') || name.contains("--") {
        forbidden(format!("the name {name} ends in a hyphen or has two in a row"));
    }
    if !skill.dir.is_empty() && leaf(&skill.dir) != name {
        forbidden(format!("the name {name} is not that of its directory"));
    }
    for (key, limit) in LONGEST {
        let length = file.text(key).map_or(0, |text| text.chars().count());
        if length > limit {
            forbidden(format!("its {key} of {length} characters is longer than {limit}"));
        }
    }
    if file.fields.known.get("metadata").is_some_and(|metadata| metadata.as_map().is_none()) {
        forbidden("its metadata is not a map".into());
    }
    breaches
}

fn dangling_links<'a>(pack: &Contents, skill: &Skill, body: &'a str) -> Vec<&'a str> {
    let dangles = |written: &&str| {
        let path =
            percent_decode_str(written.split(['#', '?']).next().unwrap_or_default()).decode_utf8_lossy();
        let is_local = !path.is_empty() && !path.contains(':') && !path.starts_with('/');
        is_local && normalize(&skill.dir, &path).and_then(|target| pack.tree.kind(&target)).is_none()
    };
    let urls = links::find(body).into_iter().filter(|link| link.form == Form::Url);
    urls.map(|link| link.target).filter(dangles).collect()
}
