//! The settings and the plugins that the user gives Claude Code for one launch.

use std::ffi::OsString;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use serde_json::{Value, json};

use super::installed::{self, INLINE};
use super::plugin::OwnPlugin;
use super::settings::{ENABLED_PLUGINS, Session, Settings};
use crate::harness::arguments;
use crate::scope::Scope;
use crate::sys::{disk, env};
use crate::text::without_bom;

pub const PLUGIN_DIR: &str = "--plugin-dir";
pub const SETTINGS: &str = "--settings";

pub struct GivenSettings {
    pub values: Value,
    pub is_from_file: bool,
    /// Whoever passes them so, as an outer launch does, is keeping them off the disk.
    pub is_from_descriptor: bool,
}

/// Those of the last `--settings`, which is the only one that counts.
pub fn settings(args: &[OsString]) -> Result<GivenSettings> {
    let Some(given) = arguments::values(args, &[SETTINGS]).pop() else {
        return Ok(GivenSettings { values: json!({}), is_from_file: false, is_from_descriptor: false });
    };
    let typed = given.value.to_str().with_context(|| format!("your {SETTINGS} is not UTF-8"))?;

    let is_from_file = !typed.trim_start().starts_with('{');
    let text = if is_from_file {
        disk::read_text(typed.into())?.with_context(|| format!("{typed} does not exist"))?
    } else {
        typed.to_owned()
    };
    let values = serde_json::from_str(without_bom(&text)).context("your --settings is not valid JSON")?;
    Ok(GivenSettings { values, is_from_file, is_from_descriptor: typed.starts_with("/dev/fd/") })
}

/// The user's plugins that have code, and that are on because this launch's flags or variables say so.
pub fn plugins_with_code(args: &[OsString], config_dir: &Utf8Path, scope: &Scope) -> Result<Vec<OwnPlugin>> {
    let mut plugins = turned_on(args, config_dir, scope)?;
    plugins.extend(inline_plugins(args)?);

    let mut with_code = Vec::new();
    for plugin in plugins {
        if plugin.has_code()? {
            with_code.push(plugin);
        }
    }
    Ok(with_code)
}

/// Those that come as ours do, and so have keys of the same form.
pub fn inline_plugins(args: &[OsString]) -> Result<Vec<OwnPlugin>> {
    let mut plugins = Vec::new();
    for dir in plugin_dirs(args) {
        match OwnPlugin::unlisted(&dir, INLINE)? {
            Some(plugin) => plugins.push(plugin),
            None => plugins.extend(installed::plugins_in(&dir, INLINE)?),
        }
    }
    Ok(plugins)
}

fn plugin_dirs(args: &[OsString]) -> Vec<Utf8PathBuf> {
    let of_flags =
        arguments::values(args, &[PLUGIN_DIR]).into_iter().filter_map(|given| given.value.to_str());
    let of_variable = env::variable("CLAUDE_CODE_PLUGIN_DIRS").unwrap_or_default();
    let mut dirs: Vec<_> = of_flags.map(Utf8PathBuf::from).collect();
    dirs.extend(of_variable.split(':').filter(|dir| !dir.is_empty()).map(Utf8PathBuf::from));
    dirs
}

/// The installed plugins that are off but for the user's `--settings`.
fn turned_on(args: &[OsString], config_dir: &Utf8Path, scope: &Scope) -> Result<Vec<OwnPlugin>> {
    // Claude Code takes nothing from settings that it cannot read.
    let Ok(GivenSettings { values, .. }) = settings(args) else { return Ok(Vec::new()) };
    let Some(listed) = values[ENABLED_PLUGINS].as_object() else { return Ok(Vec::new()) };

    let stored = Settings::readable(config_dir, Some(Session::of(scope)))?;
    let mut keys = Vec::new();
    for (key, is_on) in listed {
        if *is_on == true && stored.enables(key) != Some(true) {
            keys.push(key.as_str());
        }
    }

    let mut plugins = installed::of_marketplaces(config_dir, &scope.dir, &keys)?;
    plugins.extend(installed::plugins_in(&config_dir.join("skills"), installed::SKILLS_DIR)?);
    plugins.retain(|plugin| keys.contains(&plugin.key.as_str()));
    Ok(plugins)
}
