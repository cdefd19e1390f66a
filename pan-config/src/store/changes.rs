//! What differs between two commits of a pack.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::Serialize;
use similar::TextDiff;

use super::assemble::Options;
use super::{Contents, mounted};
use crate::error::unknown;
use crate::model::{File, Index, Plugin, Skill, Survey};
use crate::names::path::below;
use crate::names::{PluginId, SkillId, ToggleKey};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Changes {
    pub added: Vec<String>,
    pub removed: Vec<String>,
    pub changed: Vec<String>,
    pub linked_files_changed: bool,
    /// Kinds of thing that the old commit did not have.
    pub new_capabilities: Vec<String>,
}

impl Changes {
    pub fn between(old: &Survey, new: &Survey) -> Self {
        let twin = |survey: &'_ Survey, skill: &Skill| {
            survey
                .skills
                .iter()
                .find(|other| other.name == skill.name && other.kind == skill.kind)
                .map(|other| other.digest == skill.digest)
        };
        let names = |of: &Survey, other: &Survey, state: Option<bool>| {
            of.skills.iter().filter(|skill| twin(other, skill) == state).map(Skill::label).collect()
        };
        let known = capabilities(old);
        // `executables (3)` is not new after `executables (2)`.
        let kind = |label: &str| label.split(" (").next().map(str::to_owned);
        Self {
            added: names(new, old, None),
            removed: names(old, new, None),
            changed: names(new, old, Some(false)),
            linked_files_changed: old.linked_digest != new.linked_digest,
            new_capabilities: capabilities(new)
                .into_iter()
                .filter(|label| known.iter().all(|it| kind(it) != kind(label)))
                .collect(),
        }
    }
}

fn capabilities(survey: &Survey) -> Vec<String> {
    let findings = survey.skills.iter().flat_map(|skill| skill.code.iter().chain(&skill.notes));
    let kinds: BTreeSet<_> = findings.map(|finding| format!("{} in skills", finding.kind)).collect();
    let of_plugin = |plugin: &Plugin| {
        plugin.parts.keys().map(|kind| format!("{} in {}", kind.plural(), plugin.name)).collect::<Vec<_>>()
    };
    survey.not_applied.iter().cloned().chain(kinds).chain(survey.plugins.iter().flat_map(of_plugin)).collect()
}

/// How one mounted file would change.
#[derive(Debug, Serialize)]
pub struct FileChange {
    pub path: String,
    pub added: usize,
    pub removed: usize,
    /// A unified diff.
    #[serde(skip)]
    pub text: String,
}

/// What the two would mount, or with `only` the skills of that name. Code is shown, also where it would be withheld.
pub fn diff(old: &Contents, new: &Contents, only: Option<&str>) -> Result<Vec<FileChange>> {
    let before = old.assemble(&Options::everything(&old.survey))?.files;
    let after = new.assemble(&Options::everything(&new.survey))?.files;
    let places = only.map(|name| places_of(name, [old, new])).transpose()?;
    let is_wanted = |path: &&String| {
        places.as_ref().is_none_or(|all| all.iter().any(|place| below(path, place).is_some()))
    };
    let (mut changes, absent) = (Vec::new(), File::generated(String::new()));
    for path in before.keys().chain(after.keys()).filter(is_wanted).collect::<BTreeSet<_>>() {
        let (old_file, new_file) = (before.get(path), after.get(path));
        let (old_file, new_file) = (old_file.unwrap_or(&absent), new_file.unwrap_or(&absent));
        let ((old_hash, was_executable), (new_hash, is_executable)) =
            (old_file.fingerprint(&old.tree)?, new_file.fingerprint(&new.tree)?);
        let (name, mut text) = (crate::text::printable(path), String::new());
        if is_executable != was_executable && after.contains_key(path) {
            text += &format!("{name} is {} executable\n", if is_executable { "now" } else { "no longer" });
        }
        if old_hash != new_hash {
            text += &match (old_file.text_in(&old.tree)?, new_file.text_in(&new.tree)?) {
                (Some(old_text), Some(new_text)) => unified(&name, &old_text, &new_text),
                _ => format!("Binary file {name} differs\n"),
            };
        }
        let count = |sign| {
            text.lines()
                .skip_while(|line| !line.starts_with("@@"))
                .filter(|line| line.starts_with(sign))
                .count()
        };
        if !text.is_empty() {
            changes.push(FileChange { path: path.clone(), added: count('+'), removed: count('-'), text });
        }
    }
    Ok(changes)
}

/// Where either of two commits mounts what a toggle calls `name`.
fn places_of(name: &str, packs: [&Contents; 2]) -> Result<Vec<String>> {
    let mut places = Vec::new();
    for Contents { survey, .. } in packs {
        let index = Index::from(survey);
        let is_called = |skill: &&Skill| index.skills_called(name).any(|called| *called == skill.name);
        places.extend(survey.skills.iter().filter(is_called).map(mounted::place_of));
    }
    if places.is_empty() {
        let known = packs.iter().flat_map(|pack| &pack.survey.skills).map(|skill| &skill.name);
        return Err(unknown("skill", name, known, "pan skills list shows the skills"));
    }
    Ok(places)
}

/// Whether the toggle `name`, of a skill or a plugin, is about something in `old` and nothing in `new`.
pub fn is_orphaned(name: &str, old: &Index, new: &Index) -> bool {
    let name = ToggleKey::parse(name).name;
    let has = |index: &Index| match (PluginId::parse(name), SkillId::parse(name)) {
        (_, Some(id)) => index.has(id.name),
        (Some(id), _) => index.plugin_names().iter().any(|plugin| *plugin == id.plugin),
        _ => true,
    };
    has(old) && !has(new)
}

pub fn unified(path: &str, old: &str, new: &str) -> String {
    let path = path.trim_start_matches('/');
    let diff = TextDiff::configure().timeout(std::time::Duration::from_secs(2)).diff_lines(old, new);
    diff.unified_diff().header(&format!("a/{path}"), &format!("b/{path}")).to_string()
}
