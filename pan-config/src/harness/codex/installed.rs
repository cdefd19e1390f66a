//! The plugins that Codex has installed. It installs none whose manifest has another name than its entry.

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use serde_json::Value;
use toml_edit::{DocumentMut, Item};

use super::home::CodexHome;
use crate::error::Hint;
use crate::harness::{Extras, Installation, Installed};
use crate::model::MARKETPLACE;
use crate::sys::disk;
use crate::text::{quoted, shell_word};

pub const TITLE: &str = "Codex";

/// An entry of `config.toml` that has its files.
struct Plugin<'a> {
    key: &'a str,
    name: &'a str,
    marketplace: &'a str,
    is_on: bool,
    /// Such as which of its servers and tools may run. They hold for this key alone, and go with it.
    has_settings: bool,
    dir: Utf8PathBuf,
}

impl Plugin<'_> {
    /// Codex has no command for that.
    fn how_to_turn_off(&self, codex: &CodexHome) -> String {
        format!("set enabled = false under [plugins.{}] in {}", quoted(self.key), codex.config())
    }
}

fn plugins<'a>(codex: &CodexHome, config: &'a DocumentMut) -> Result<Vec<Plugin<'a>>> {
    let Some(entries) = config.get("plugins").and_then(Item::as_table_like) else { return Ok(Vec::new()) };

    let mut plugins = Vec::new();
    for (key, entry) in entries.iter() {
        let Some((name, marketplace)) = key.split_once('@') else { continue };
        if marketplace.starts_with(MARKETPLACE) {
            continue;
        }
        let Some(dir) = loaded_version(&codex.cache().join(marketplace).join(name))? else { continue };

        let is_on = entry.get("enabled").and_then(Item::as_bool) != Some(false);
        let has_settings = entry.as_table_like().is_some_and(|it| it.iter().any(|(key, _)| key != "enabled"));
        plugins.push(Plugin { key, name, marketplace, is_on, has_settings, dir });
    }
    Ok(plugins)
}

/// `local` if that is there, and else the highest.
fn loaded_version(versions: &Utf8Path) -> Result<Option<Utf8PathBuf>> {
    let rank = |name: &String| {
        let numbers: Vec<u64> = name.split(['.', '-', '+']).map_while(|part| part.parse().ok()).collect();
        (name == "local", numbers)
    };
    let dirs = disk::entries(versions)?.into_iter().filter(|(_, kind)| kind.is_dir());
    Ok(dirs.map(|(name, _)| name).max_by_key(rank).map(|name| versions.join(name)))
}

pub fn among(codex: &CodexHome, names: Option<&[&str]>) -> Result<Vec<Installed>> {
    let text = disk::read_lossy(&codex.config())?.unwrap_or_default();
    if names.is_some_and(|names| !names.iter().any(|name| text.contains(&format!("{name}@")))) {
        return Ok(Vec::new());
    }

    let config = parse(codex, &text)?;
    let mut installed = Vec::new();
    for plugin in plugins(codex, &config)? {
        if names.is_none_or(|names| names.contains(&plugin.name)) {
            installed.extend(describe(codex, plugin)?);
        }
    }
    Ok(installed)
}

/// `None` without a manifest.
fn describe(codex: &CodexHome, plugin: Plugin<'_>) -> Result<Option<Installed>> {
    let Plugin { key, name, marketplace, dir, .. } = &plugin;
    let text = match disk::read_lossy(&dir.join(".codex-plugin/plugin.json"))? {
        None => disk::read_lossy(&dir.join(".claude-plugin/plugin.json"))?,
        own => own,
    };
    let Some(text) = text else { return Ok(None) };

    // A malformed manifest could declare anything.
    let manifest = serde_json::from_str::<Value>(&text).ok();
    let has = |key: &str, file: &str| match manifest.as_ref().and_then(|manifest| manifest.get(key)) {
        Some(declared) => Ok(declared.as_object().is_none_or(|map| !map.is_empty())),
        None => disk::exists(&dir.join(file)),
    };
    let has_hooks = has("hooks", "hooks/hooks.json")?;

    let unless_needed = |what| {
        let next_step = format!("{}, if it works without them", plugin.how_to_turn_off(codex));
        Some(Extras { what, next_step })
    };
    let extras = if has("apps", ".app.json")? {
        unless_needed("apps")
    } else if plugin.has_settings {
        unless_needed("settings")
    } else {
        None
    };

    Ok(Some(Installed {
        name: (*name).to_owned(),
        key: (*key).to_owned(),
        dir: Some(dir.clone()),
        declared: Value::Null,
        is_on: plugin.is_on,
        has_code: has_hooks || has("mcpServers", ".mcp.json")?,
        has_hooks: has_hooks || manifest.is_none(),
        has_prompts: false,
        has_packages: false,
        extras,
        options: Vec::new(),
        data_dir: Some(codex.dir.join(format!("plugins/data/{name}-{marketplace}"))),
    }))
}

fn parse(codex: &CodexHome, text: &str) -> Result<DocumentMut> {
    text.parse().with_context(|| format!("cannot read {}", codex.config())).hint("correct that file")
}

pub fn installations(codex: &CodexHome) -> Result<Vec<Installation>> {
    let config = parse(codex, &disk::read_lossy(&codex.config())?.unwrap_or_default())?;

    let mut installations = Vec::new();
    for plugin in plugins(codex, &config)? {
        let text = |field| config.get("marketplaces")?.get(plugin.marketplace)?.get(field)?.as_str();
        let clone = match text("source") {
            Some(dir) if text("source_type") == Some("local") => dir.into(),
            _ => codex.dir.join(".tmp/marketplaces").join(plugin.marketplace),
        };
        let removal = if plugin.has_settings {
            plugin.how_to_turn_off(codex)
        } else {
            format!("codex plugin remove {}", shell_word(plugin.key))
        };
        installations.push(Installation {
            installer: TITLE,
            key: plugin.key.to_owned(),
            name: plugin.name.to_owned(),
            source: text("source").map(Into::into),
            reference: text("ref").map(Into::into),
            marketplace: Some(clone),
            is_on: plugin.is_on,
            removal,
            files: plugin.dir,
            ..Installation::default()
        });
    }
    Ok(installations)
}
