//! The plugins that Codex has installed.

use anyhow::{Context, Result};
use camino::Utf8PathBuf;
use serde_json::Value;
use toml_edit::{DocumentMut, Item};

use super::home::CodexHome;
use crate::error::Hint;
use crate::harness::{Belongings, Installation, Installed};
use crate::home::Home;
use crate::model::MARKETPLACE;
use crate::names::plain_name;
use crate::sys::disk;
use crate::sys::files;
use crate::sys::observe::Observe;
use crate::text::shell_word;

/// An entry of `config.toml` that has its files.
struct Plugin<'a> {
    key: &'a str,
    name: &'a str,
    marketplace: &'a str,
    is_on: bool,
    dir: Utf8PathBuf,
}

fn plugins<'a>(codex: &CodexHome, config: &'a DocumentMut) -> impl Iterator<Item = Plugin<'a>> {
    let entries =
        config.get("plugins").and_then(Item::as_table_like).into_iter().flat_map(|table| table.iter());
    entries.filter_map(|(key, entry)| {
        let (name, marketplace) = key.split_once('@').filter(|(_, it)| !it.starts_with(MARKETPLACE))?;
        let dir = files::children(&codex.cache().join(marketplace).join(name)).pop()?;
        Some(Plugin {
            key,
            name,
            marketplace,
            is_on: entry.get("enabled").and_then(Item::as_bool) != Some(false),
            dir,
        })
    })
}

pub fn among(home: &Home, codex: &CodexHome, names: Option<&[&str]>) -> Result<Vec<Installed>> {
    let may_have_one =
        |text: &String| names.is_none_or(|names| names.iter().any(|name| text.contains(&format!("{name}@"))));
    let Some(text) = disk::read_lossy(&codex.config())?.filter(may_have_one) else { return Ok(Vec::new()) };
    let config = parse(codex, &text)?;
    let installed = |Plugin { key, name, marketplace, is_on, dir }| {
        let manifest = [".codex-plugin", ".claude-plugin"]
            .iter()
            .find_map(|it| files::peek(&dir.join(it).join("plugin.json")));
        let manifest: Value = serde_json::from_str(&manifest?).unwrap_or_default();
        let has = |key: &str, file: &str| match manifest.get(key) {
            Some(declared) => declared.as_object().is_none_or(|map| !map.is_empty()),
            None => dir.join(file).status().exists(),
        };
        let apps = has("apps", ".app.json")
            .then(|| Belongings { what: "apps", move_them: "remove it, if it works without them".into() });
        let data = codex.dir.join(format!("plugins/data/{name}-{marketplace}"));
        Some(Installed {
            name: name.to_owned(),
            key: key.to_owned(),
            is_on,
            has_code: has("hooks", "hooks/hooks.json") || has("mcpServers", ".mcp.json"),
            has_hooks: has("hooks", "hooks/hooks.json") || manifest.is_null(),
            declared: Value::Null,
            has_prompts: false,
            belongings: apps.or_else(|| Belongings::data(&data, &home.plugin_data().join(plain_name(name)))),
            dir: Some(dir),
        })
    };
    Ok(plugins(codex, &config)
        .filter(|plugin| names.is_none_or(|names| names.contains(&plugin.name)))
        .filter_map(installed)
        .collect())
}

fn parse(codex: &CodexHome, text: &str) -> Result<DocumentMut> {
    text.parse().with_context(|| format!("cannot read {}", codex.config())).hint("correct that file")
}

pub fn installations(codex: &CodexHome) -> Result<Vec<Installation>> {
    let config = parse(codex, &disk::read_lossy(&codex.config())?.unwrap_or_default())?;
    let installation = |Plugin { key, name, marketplace, is_on, dir }| {
        let text = |field| config.get("marketplaces")?.get(marketplace)?.get(field)?.as_str();
        let local = text("source").filter(|_| text("source_type") == Some("local"));
        Installation {
            installer: super::FACTS.title,
            key: key.to_owned(),
            name: name.to_owned(),
            files: dir,
            source: text("source").map(Into::into),
            reference: text("ref").map(Into::into),
            marketplace: Some(
                local.map_or_else(|| codex.dir.join(".tmp/marketplaces").join(marketplace), Into::into),
            ),
            is_on,
            removal: format!("codex plugin remove {}", shell_word(key)),
            ..Installation::default()
        }
    };
    Ok(plugins(codex, &config).map(installation).collect())
}
