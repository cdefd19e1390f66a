//! The plugins that Codex has installed.

use toml_edit::{DocumentMut, Item};

use super::home::CodexHome;
use crate::harness::Installed;
use crate::model::MARKETPLACE;
use crate::sys::files;

pub fn among(codex: &CodexHome, names: &[&str]) -> Vec<Installed> {
    let text = files::peek(&codex.config())
        .filter(|text| names.iter().any(|name| text.contains(&format!("{name}@"))));
    let Some(config) = text.and_then(|text| text.parse::<DocumentMut>().ok()) else { return Vec::new() };
    let installed = |(key, plugin): (&str, &Item)| {
        let (name, marketplace) = key.split_once('@')?;
        let is_on = plugin.get("enabled").and_then(Item::as_bool) != Some(false);
        (is_on && names.contains(&name) && !marketplace.starts_with(MARKETPLACE)).then_some(())?;
        let dir = files::children(&codex.cache().join(marketplace).join(name)).pop()?;
        let manifest = [".codex-plugin", ".claude-plugin"]
            .iter()
            .find_map(|it| files::peek(&dir.join(it).join("plugin.json")));
        let manifest: serde_json::Value = serde_json::from_str(&manifest?).unwrap_or_default();
        let has = |key: &str, file: &str| match manifest.get(key) {
            Some(declared) => declared.as_object().is_none_or(|map| !map.is_empty()),
            None => dir.join(file).exists(),
        };
        let has_code =
            has("hooks", "hooks/hooks.json") || has("mcpServers", ".mcp.json") || has("apps", ".app.json");
        Some(Installed { name: name.to_owned(), key: key.to_owned(), has_code, has_prompts: false })
    };
    let plugins = config.get("plugins").and_then(Item::as_table_like);
    plugins.into_iter().flat_map(|plugins| plugins.iter()).filter_map(installed).collect()
}
