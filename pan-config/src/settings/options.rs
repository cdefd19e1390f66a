//! The values of a plugin's options.

use std::collections::BTreeMap;

use anyhow::Result;
use camino::Utf8Path;
use serde_json::{Map, Value};

/// Whose options, and where.
pub struct Owner<'a> {
    /// The root of our home.
    pub home: &'a Utf8Path,
    /// The address of its repository, without scheme or credentials.
    pub source: &'a str,
    pub plugin: &'a str,
    /// The key of the project, if the launch has one.
    pub project: Option<&'a str>,
}

pub struct OptionValue {
    /// Empty for an optional one that has no value.
    pub text: String,
    /// If so, it may be in no argument, mount, launch file, log or dry run.
    pub is_sensitive: bool,
}

/// By key. A required option that has no value is not among them.
pub fn values(_owner: &Owner<'_>, manifest: &Map<String, Value>) -> Result<BTreeMap<String, OptionValue>> {
    let mut values = BTreeMap::new();
    for (key, option) in manifest.get("userConfig").and_then(Value::as_object).into_iter().flatten() {
        let text = match &option["default"] {
            Value::Null if option["required"] == true => continue,
            Value::Null => String::new(),
            Value::String(text) => text.clone(),
            other => other.to_string(),
        };
        values.insert(key.clone(), OptionValue { text, is_sensitive: option["sensitive"] == true });
    }
    Ok(values)
}

/// The variables of the user's environment that [`values`] reads. Codex passes a server only those that it is told.
pub fn variables(_owner: &Owner<'_>) -> Result<Vec<String>> {
    Ok(Vec::new())
}
