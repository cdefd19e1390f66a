//! The JSON files in which a pack describes itself.

use anyhow::Result;
use serde_json::Value;

use crate::error::problem;
use crate::model::Tree;
use crate::names::path::join;

pub const CLAUDE_MANIFEST: &str = ".claude-plugin/plugin.json";
pub const CODEX_MANIFEST: &str = ".codex-plugin/plugin.json";

/// A plugin's `plugin.json`.
pub struct Manifest(pub Value);

impl Manifest {
    pub fn exists(tree: &Tree, root: &str) -> bool {
        tree.is_file(&join(root, CLAUDE_MANIFEST))
    }

    pub fn read(tree: &Tree, root: &str) -> Result<Option<Self>> {
        Ok(read_json(tree, &join(root, CLAUDE_MANIFEST))?.map(Self))
    }
}

pub fn read_json(tree: &Tree, path: &str) -> Result<Option<Value>> {
    let parsed = tree.text(path)?.map(|text| serde_json::from_str(&text)).transpose();
    let way_around =
        if path.ends_with(CLAUDE_MANIFEST) { "; --adapter plain ignores plugin.json" } else { "" };
    let hint = format!("ask the pack's author to fix it{way_around}");
    parsed.map_err(|error| problem(format_args!("invalid {path}: {error}"), hint))
}
