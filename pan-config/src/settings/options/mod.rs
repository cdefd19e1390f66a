//! The values of a plugin's options.

mod declared;
mod stored;

use std::collections::BTreeMap;

use anyhow::{Context, Result};
pub use declared::{Declared, as_text};
use serde_json::{Map, Value};
pub(crate) use stored::forget_project;
pub use stored::{Owner, Stored};

use crate::error::Hint;
use crate::sys::env;

pub struct OptionValue {
    /// Empty for an optional one that has no value.
    pub text: String,
    /// If so, it may be in no argument, mount, launch file, log or dry run.
    pub is_sensitive: bool,
    /// By the user. Claude Code gives a hook no variable for any other, even if that has a default.
    pub is_set: bool,
}

/// What the user has given an option, in the option's type.
pub struct Given {
    pub value: Value,
    /// A secret stays one if an update stops calling it so, and a variable's value is never stored.
    pub is_sensitive: bool,
}

/// By key. A required option that has no value is not among them.
pub fn values(owner: &Owner<'_>, manifest: &Map<String, Value>) -> Result<BTreeMap<String, OptionValue>> {
    let mut values = BTreeMap::new();
    for option in Declared::all(manifest) {
        let value = match given(owner, &option)? {
            Some(Given { value, is_sensitive }) => {
                OptionValue { text: as_text(&value), is_sensitive, is_set: true }
            }
            None if option.needs_value() => continue,
            None => OptionValue {
                text: as_text(&option.default),
                is_sensitive: option.is_sensitive,
                is_set: false,
            },
        };
        values.insert(option.key, value);
    }
    Ok(values)
}

/// The variables of the user's environment that [`values`] reads. Codex passes a server only those that it is told.
pub fn variables(owner: &Owner<'_>) -> Result<Vec<String>> {
    let mut variables = Vec::new();
    for key in owner.keys()? {
        if let Some(Stored::Env(name)) = owner.get(&key)? {
            variables.push(name);
        }
    }
    Ok(variables)
}

/// `None` if the user has set nothing, or a variable that is empty.
pub fn given(owner: &Owner<'_>, option: &Declared) -> Result<Option<Given>> {
    let Some(stored) = owner.get(&option.key)? else { return Ok(None) };
    let given =
        stored.read_as(option).with_context(|| format!("the option {} of {}", option.key, owner.plugin));
    given.hint("set it again with pan option")
}

impl Stored {
    /// The plugin may have changed since it was stored, and a variable may hold anything.
    pub fn read_as(&self, option: &Declared) -> Result<Option<Given>> {
        let value = match self {
            Self::Value(text) | Self::Secret(text) => option.parse(text)?,
            Self::Env(name) => {
                let Some(text) = env::variable_os(name).filter(|text| !text.is_empty()) else {
                    return Ok(None);
                };
                let text = text.to_str().with_context(|| format!("${name} is not UTF-8"))?;
                option.parse(text).with_context(|| format!("${name}"))?
            }
        };
        Ok(Some(Given { value, is_sensitive: option.is_sensitive || !matches!(self, Self::Value(_)) }))
    }
}
