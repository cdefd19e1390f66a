//! An option as a plugin's manifest declares it, and the values that it takes.

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use serde_json::{Map, Number, Value};

use super::stored::Stored;
use crate::text::{enumerated, shell_word};

#[derive(Clone, Serialize)]
pub struct Declared {
    pub key: String,
    /// `string`, `number`, `boolean`, `file` or `directory`.
    #[serde(rename = "type")]
    pub kind: String,
    pub title: String,
    pub description: String,
    #[serde(rename = "required")]
    pub is_required: bool,
    #[serde(rename = "sensitive")]
    pub is_sensitive: bool,
    #[serde(rename = "multiple")]
    pub is_list: bool,
    /// Null if it has none.
    pub default: Value,
    /// If there are any, it takes nothing else.
    pub choices: Vec<String>,
    pub min: Option<f64>,
    pub max: Option<f64>,
}

impl Declared {
    /// The key of a manifest that holds them.
    pub const KEY: &str = "userConfig";

    pub fn all(manifest: &Map<String, Value>) -> Vec<Self> {
        Self::among(manifest.get(Self::KEY).unwrap_or(&Value::Null))
    }

    /// `options` is what a manifest has under [`Self::KEY`].
    pub fn among(options: &Value) -> Vec<Self> {
        options.as_object().into_iter().flatten().map(|(key, option)| Self::read(key, option)).collect()
    }

    fn read(key: &str, option: &Value) -> Self {
        Self {
            key: key.to_owned(),
            kind: as_text(&option["type"]),
            title: as_text(&option["title"]),
            description: as_text(&option["description"]),
            is_required: option["required"] == true,
            is_sensitive: option["sensitive"] == true,
            is_list: option["multiple"] == true,
            default: option["default"].clone(),
            choices: option["options"].as_array().into_iter().flatten().map(as_text).collect(),
            min: option["min"].as_f64(),
            max: option["max"].as_f64(),
        }
    }

    /// Whether only the user can give it the value that it must have.
    pub fn needs_value(&self) -> bool {
        self.is_required && self.default.is_null()
    }

    /// What sets it for `plugin`, which is a `name@pack`.
    pub fn command(&self, plugin: &str, is_global: bool) -> String {
        let value = if self.is_sensitive { "" } else { " VALUE" };
        let global = if is_global { " --global" } else { "" };
        format!("pan option {} {}{value}{global}", shell_word(plugin), shell_word(&self.key))
    }

    /// Fails unless `text` is a value of it.
    pub fn to_store(&self, text: &str) -> Result<Stored> {
        let text = as_text(&self.parse(text)?);
        Ok(if self.is_sensitive { Stored::Secret(text) } else { Stored::Value(text) })
    }

    /// The items of a list are separated by commas. No error repeats `text`, which may be a secret.
    pub(super) fn parse(&self, text: &str) -> Result<Value> {
        ensure!(!text.contains('\0'), "the value has a NUL character");
        ensure!(!text.is_empty() || !self.is_required, "the value is empty");

        if self.is_list {
            text.split_terminator(',').map(|item| self.parse_one(item)).collect()
        } else {
            self.parse_one(text)
        }
    }

    fn parse_one(&self, text: &str) -> Result<Value> {
        if !self.choices.is_empty() && !self.choices.iter().any(|choice| choice == text) {
            bail!("the value must be {}", enumerated(self.choices.iter().map(String::as_str), "or"));
        }
        match self.kind.as_str() {
            "boolean" => parse_boolean(text).map(Value::from),
            "number" => self.parse_number(text).map(Value::from),
            _ => Ok(text.into()),
        }
    }

    fn parse_number(&self, text: &str) -> Result<Number> {
        let number: Number = text.parse().ok().context("the value must be a number")?;
        if let Some(min) = self.min {
            ensure!(number.as_f64() >= Some(min), "the value must be at least {min}");
        }
        if let Some(max) = self.max {
            ensure!(number.as_f64() <= Some(max), "the value must be at most {max}");
        }
        Ok(number)
    }
}

fn parse_boolean(text: &str) -> Result<bool> {
    match text.to_ascii_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Ok(true),
        "false" | "no" | "off" | "0" => Ok(false),
        _ => bail!("the value must be true or false"),
    }
}

/// As Claude Code gives a value to a hook or a server.
pub fn as_text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(as_text).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}
