//! What differs between two commits of a pack.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::Serialize;
use similar::TextDiff;

use super::Contents;
use super::assemble::Options;
use crate::model::{Plugin, Skill, Survey};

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

/// A unified diff of what the two would mount. Code is shown, also where it would be withheld.
pub fn diff(old: &Contents, new: &Contents) -> Result<String> {
    let before = old.assemble(&Options::everything(&old.survey))?.files;
    let after = new.assemble(&Options::everything(&new.survey))?.files;
    let mut diff = String::new();
    for path in before.keys().chain(after.keys()).collect::<BTreeSet<_>>() {
        let (old_bytes, was_executable) =
            before.get(path).map(|file| file.read(&old.tree)).transpose()?.unwrap_or_default();
        let (new_bytes, is_executable) =
            after.get(path).map(|file| file.read(&new.tree)).transpose()?.unwrap_or_default();
        let name = crate::text::printable(path);
        if is_executable != was_executable && after.contains_key(path) {
            diff += &format!("{name} is {} executable\n", if is_executable { "now" } else { "no longer" });
        }
        match (str::from_utf8(&old_bytes), str::from_utf8(&new_bytes)) {
            _ if old_bytes == new_bytes => {}
            (Ok(old_text), Ok(new_text)) => diff += &unified(&name, old_text, new_text),
            _ => diff += &format!("Binary file {name} differs\n"),
        }
    }
    Ok(diff)
}

pub fn unified(path: &str, old: &str, new: &str) -> String {
    let path = path.trim_start_matches('/');
    let diff = TextDiff::configure().timeout(std::time::Duration::from_secs(2)).diff_lines(old, new);
    diff.unified_diff().header(&format!("a/{path}"), &format!("b/{path}")).to_string()
}
