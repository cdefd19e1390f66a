//! One skill, command, agent or style of a whole plugin, as Claude Code gets it.

use anyhow::{Context, Result};
use serde_json::Value;

use crate::error::Hint;
use crate::model::{File, Skill, Tree, over_limit};
use crate::skill::{SkillFile, guard};
use crate::store::assemble::linker::Linker;
use crate::yaml::{self, Node};

/// The keys of a command in a manifest, with their names in frontmatter.
const DECLARED_KEYS: [(&str, &str); 4] = [
    ("description", "description"),
    ("argumentHint", "argument-hint"),
    ("model", "model"),
    ("allowedTools", "allowed-tools"),
];

/// The file of the repository that its text comes from.
pub fn source(document: &Skill) -> Option<&str> {
    document.declared.as_ref().map_or(Some(&document.file), |entry| entry["source"].as_str())
}

pub fn read(tree: &Tree, document: &Skill) -> Result<SkillFile> {
    let entry = document.declared.as_ref().unwrap_or(&Value::Null);
    let text = match source(document) {
        Some(path) => tree
            .text(path)?
            .with_context(|| format!("{path} is missing from {}", tree.root()))
            .hint("run pan skills pack sync")?,
        None => entry["content"].as_str().unwrap_or_default().to_owned(),
    };
    let mut file =
        SkillFile::parse_with(&text, document.kind.keys()).map_err(|why| over_limit(&document.file, why))?;
    for (key, field) in DECLARED_KEYS {
        let value = match &entry[key] {
            Value::String(text) => Node::from(text.as_str()),
            Value::Array(items) => {
                yaml::Value::List(items.iter().filter_map(Value::as_str).map(Node::from).collect()).into()
            }
            _ => continue,
        };
        file.fields.known.insert(field.to_owned(), value);
    }
    Ok(file)
}

/// With links that work in the mount.
pub fn relinked(tree: &Tree, document: &Skill, linker: &mut Linker<'_>) -> Result<SkillFile> {
    let mut file = read(tree, document)?;
    file.body = linker.relink(&file.body, &document.file);
    file.fields.rewrite_code(&mut |text| linker.relink(text, &document.file));
    Ok(file)
}

/// Fails if the guard does not pass the final text.
pub fn publish(document: &Skill, mut file: SkillFile, allow_code: bool) -> Result<File> {
    if !allow_code {
        file.withhold_code();
    }
    let text = file.to_own_text();
    guard::check_markdown(&text, document.kind.keys(), if allow_code { &document.code } else { &[] })?;
    Ok(File { source: source(document).map(str::to_owned), ..File::generated(text) })
}
