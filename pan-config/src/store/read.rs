//! The text of a skill, command, agent or style, as its author wrote it.

use anyhow::{Context, Result};
use serde_json::Value;

use crate::error::Hint;
use crate::model::{Skill, Tree, over_limit};
use crate::names::path::join;
use crate::skill::codex::{self, CodexFile};
use crate::skill::{SKILL_FILE, SkillFile};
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

/// One of a whole plugin.
pub fn read_document(tree: &Tree, document: &Skill) -> Result<SkillFile> {
    let entry = document.declared.as_ref().unwrap_or(&Value::Null);
    let text = match source(document) {
        Some(path) => required_text(tree, path)?,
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

pub fn read_skill(tree: &Tree, dir: &str) -> Result<SkillFile> {
    let path = join(dir, SKILL_FILE);
    let text = required_text(tree, &path)?;
    SkillFile::parse(&text).map_err(|why| over_limit(&path, why))
}

pub fn read_codex_file(tree: &Tree, dir: &str) -> Result<CodexFile> {
    Ok(CodexFile::parse(&tree.text(&join(dir, codex::FILE))?.unwrap_or_default()))
}

fn required_text(tree: &Tree, path: &str) -> Result<String> {
    let text = tree.text(path)?;
    text.with_context(|| format!("{path} is missing from {}", tree.root())).hint("run pan doctor --fix")
}
