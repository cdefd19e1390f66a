//! The defaults of a plugin's options. Claude Code puts them into prompts and command lines as they are.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::{Map, Value};

use crate::model::Plugin;
use crate::settings::options::{self, Owner};
use crate::skill::Finding;

const KEY: &str = "userConfig";

/// One word, which can be no `@file`, path or shell syntax.
fn is_inert(default: &Value) -> bool {
    let is_word = |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
    default.is_boolean() || default.is_number() || default.as_str().is_some_and(is_word)
}

/// A default is code if it is more than a word, or if the plugin has code that it could be part of.
pub fn describe(plugin: &mut Plugin) {
    let has_code = !plugin.code.is_empty();
    for (name, option) in plugin.manifest.get(KEY).and_then(Value::as_object).into_iter().flatten() {
        let Some(default) = option.get("default") else { continue };
        let findings = if has_code || !is_inert(default) { &mut plugin.code } else { &mut plugin.notes };
        findings.push(Finding::new("option", format!("${{user_config.{name}}} stands for {default}")));
    }
}

/// By key, the plain values that may stand in its documents.
pub fn texts(plugin: &Plugin, owner: &Owner<'_>, allows_code: bool) -> Result<BTreeMap<String, String>> {
    let mut manifest = plugin.manifest.clone();
    if !allows_code {
        withhold_defaults(&mut manifest);
    }

    let mut values = options::values(owner, &manifest)?;
    values.retain(|_, value| !value.is_sensitive && (value.is_set || !value.text.is_empty()));
    Ok(values.into_iter().map(|(key, value)| (key, value.text)).collect())
}

pub fn withhold_defaults(manifest: &mut Map<String, Value>) {
    let options = manifest.get_mut(KEY).and_then(Value::as_object_mut).into_iter().flat_map(Map::values_mut);
    options
        .filter_map(Value::as_object_mut)
        .for_each(|option| option.retain(|key, value| key != "default" || is_inert(value)));
}
