//! The options of our plugins, as Claude Code's settings hold them.

use anyhow::{Result, ensure};
use serde_json::{Map, Value, json};

use super::given;
use super::installed::inline_key;
use super::settings::PLUGIN_CONFIGS;
use crate::harness::draft::Draft;
use crate::model::Unit;
use crate::settings::options::{self, Declared, Owner, Stored};

const NO_OPTION: &str = "an option not applied";

/// A value for one of the launch's plugins.
pub struct Setting {
    /// Claude Code's key for the plugin.
    plugin: String,
    key: String,
    value: Value,
    pub is_sensitive: bool,
}

impl Setting {
    /// Whether `settings` have a value for this option.
    pub fn is_in(&self, settings: &Value) -> bool {
        !settings[PLUGIN_CONFIGS][&self.plugin]["options"][&self.key].is_null()
    }

    pub fn into_settings(self) -> Value {
        json!({PLUGIN_CONFIGS: {self.plugin: {"options": {self.key: self.value}}}})
    }
}

/// Only what the user has set with us: for the rest, Claude Code has its own values and the defaults.
pub fn of(draft: &mut Draft<'_>, units: &[&Unit]) -> Vec<Setting> {
    let mut settings = Vec::new();
    for configured in &draft.additions.configured {
        if units.iter().any(|unit| unit.name == configured.plugin) {
            let of_plugin = of_plugin(draft, &configured.source, &configured.plugin, &configured.manifest);
            settings.extend(draft.journal.attempt("options not applied", of_plugin).into_iter().flatten());
        }
    }
    settings
}

fn of_plugin(
    draft: &mut Draft<'_>,
    source: &str,
    plugin: &str,
    manifest: &Map<String, Value>,
) -> Result<Vec<Setting>> {
    ensure!(
        !given::inline_plugins(draft.args)?.iter().any(|theirs| theirs.name == plugin),
        "another {plugin}, which you gave for this launch, would get them too"
    );

    let project = draft.additions.scope.project.as_ref().map(|project| project.key.as_str());
    let owner = Owner { home: draft.home.root(), source, plugin, project };
    let mut settings = Vec::new();
    for option in Declared::all(manifest) {
        match options::given(&owner, &option) {
            Ok(Some(given)) => settings.push(Setting {
                plugin: inline_key(plugin),
                key: option.key,
                value: given.value,
                is_sensitive: given.is_sensitive,
            }),
            Ok(None) if option.needs_value() => {
                if let Some(Stored::Env(name)) = owner.get(&option.key)? {
                    draft
                        .journal
                        .warn(format!("{NO_OPTION}: {plugin} needs {}, and ${name} is not set", option.key));
                }
            }
            Ok(None) => {}
            Err(error) => draft.journal.warn_about(NO_OPTION, &error),
        }
    }
    Ok(settings)
}
