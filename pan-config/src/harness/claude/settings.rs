//! The settings files that Claude Code will run with.

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use serde_json::{Map, Value};

use crate::harness::installed::read_json_as;
use crate::scope::Scope;
use crate::sys::disk;

pub const ENABLED_PLUGINS: &str = "enabledPlugins";
pub const PLUGIN_CONFIGS: &str = "pluginConfigs";

/// An administrator's settings, which beat all others.
const MANAGED: &str =
    if cfg!(target_os = "macos") { "/Library/Application Support/ClaudeCode" } else { "/etc/claude-code" };

/// Where Claude Code starts.
#[derive(Clone, Copy)]
pub struct Session<'a> {
    /// The top of the checkout.
    pub root: &'a Utf8Path,
    pub dir: &'a Utf8Path,
}

impl<'a> Session<'a> {
    pub fn of(scope: &'a Scope) -> Self {
        Self { root: scope.root(), dir: &scope.dir }
    }
}

pub struct Settings {
    /// The first that has a key decides it.
    files: Vec<Value>,
    /// Why a file is not among those. Claude Code runs without it too.
    failure: Option<anyhow::Error>,
}

impl Settings {
    pub fn load(config_dir: &Utf8Path, session: Option<Session<'_>>) -> Result<Self> {
        Self::readable(config_dir, session)?.complete()
    }

    /// Those that can be read. For a question that the others need not answer.
    pub fn readable(config_dir: &Utf8Path, session: Option<Session<'_>>) -> Result<Self> {
        let mut settings = Self { files: Vec::new(), failure: None };
        for file in places(config_dir, session)? {
            match read_json_as::<Map<_, _>>(&file) {
                Ok(values) => settings.files.push(values.into()),
                Err(error) => settings.failure = Some(error),
            }
        }
        Ok(settings)
    }

    /// Fails if a file could not be read, and names it.
    pub fn complete(mut self) -> Result<Self> {
        self.failure.take().map_or(Ok(self), Err)
    }

    /// Null if no file has it.
    pub fn get(&self, keys: &[&str]) -> &Value {
        let mut values = self.files.iter().map(|file| keys.iter().fold(file, |value, key| &value[key]));
        values.find(|value| !value.is_null()).unwrap_or(&Value::Null)
    }

    /// The values of the plugin with this key. To be asked without a session: a repository's files set none.
    pub fn options(&self, key: &str) -> Map<String, Value> {
        let widest_first = self.files.iter().rev();
        let sets = widest_first.filter_map(|file| file[PLUGIN_CONFIGS][key]["options"].as_object());
        sets.flat_map(Map::clone).filter(|(_, value)| !value.is_null()).collect()
    }

    /// `None` if no file speaks of the plugin with this key.
    pub fn enables(&self, key: &str) -> Option<bool> {
        self.get(&[ENABLED_PLUGINS, key]).as_bool()
    }

    /// The keys of the plugins that these settings turn on.
    pub fn enabled_plugins(&self) -> impl Iterator<Item = &str> {
        let lists = self.files.iter().filter_map(|file| file[ENABLED_PLUGINS].as_object());
        lists.flat_map(Map::keys).map(String::as_str).filter(|key| self.enables(key) == Some(true))
    }
}

fn places(config_dir: &Utf8Path, session: Option<Session<'_>>) -> Result<Vec<Utf8PathBuf>> {
    let managed = Utf8Path::new(MANAGED);
    let mut places = disk::children(&managed.join("managed-settings.d"))?;
    places.retain(|file| file.extension() == Some("json"));
    places.reverse();
    places.push(managed.join("managed-settings.json"));

    if let Some(Session { root, dir }) = session {
        // Of the files at the top, a subdirectory gets only the personal one.
        places.extend([root, dir].map(|dir| dir.join(".claude/settings.local.json")));
        places.push(dir.join(".claude/settings.json"));
    }
    places.push(config_dir.join("settings.json"));
    places.dedup();
    Ok(places)
}
