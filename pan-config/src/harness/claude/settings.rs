//! The settings files that Claude Code will run with.

use anyhow::Result;
use camino::Utf8Path;
use serde_json::Value;

use crate::harness::installed::read_json;

/// Narrowest first.
pub struct Settings(Vec<Value>);

impl Settings {
    pub fn load(config_dir: &Utf8Path, project: Option<&Utf8Path>) -> Result<Self> {
        let in_project = project.into_iter().flat_map(|dir| {
            [".claude/settings.local.json", ".claude/settings.json"].map(|file| dir.join(file))
        });
        let files = in_project.chain([config_dir.join("settings.json")]);
        files.map(|file| read_json(&file)).collect::<Result<_>>().map(Self)
    }

    /// Null if no file has it.
    pub fn get(&self, keys: &[&str]) -> &Value {
        let mut values = self.0.iter().map(|file| keys.iter().fold(file, |value, key| &value[key]));
        values.find(|value| !value.is_null()).unwrap_or(&Value::Null)
    }
}
