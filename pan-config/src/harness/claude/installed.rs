//! The plugins that Claude Code has installed.

use anyhow::{Result, bail};
use camino::Utf8Path;
use serde_json::Value;

use crate::error::problem;
use crate::model::Survey;
use crate::sys::files;
use crate::text::shell_word;

pub fn check_pack(config_dir: &Utf8Path, survey: &Survey) -> Result<()> {
    if let Some(plugin) = installed_twin(config_dir, survey) {
        bail!(problem(
            "also installed as a Claude plugin — skills will appear twice",
            format_args!("run claude plugin uninstall {}", shell_word(&plugin))
        ));
    }
    Ok(())
}

/// The `name@marketplace` of a plugin that Claude Code has installed and on, and that is this pack.
fn installed_twin(config_dir: &Utf8Path, survey: &Survey) -> Option<String> {
    let read = |name| serde_json::from_str::<Value>(&files::peek(&config_dir.join(name))?).ok();
    let installed = read("plugins/installed_plugins.json")?;
    let settings = read("settings.json").unwrap_or_default();
    let is_twin = |key: &&String| survey.plugin_names.iter().any(|name| key.split('@').next() == Some(name));
    installed["plugins"]
        .as_object()?
        .keys()
        .filter(is_twin)
        .find(|key| settings["enabledPlugins"][key] != false)
        .cloned()
}
