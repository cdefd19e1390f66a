//! What `${name}` stands for in a plugin's hooks and servers, by Claude Code's rules.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use camino::Utf8Path;

use super::Bridged;
use super::program::{Piece, Template};
use crate::settings::options::{self, OptionValue, Owner};
use crate::sys::env;

/// A launch with bridged plugins tells the bridge where the agent started, and the key of its project.
pub const LAUNCH_DIR_VARIABLE: &str = "PAN_BRIDGE_DIR";
pub const PROJECT_VARIABLE: &str = "PAN_BRIDGE_PROJECT";

pub struct Variables {
    own: BTreeMap<&'static str, String>,
    options: BTreeMap<String, OptionValue>,
}

impl Variables {
    pub fn of(bridged: &Bridged, dir: &Utf8Path, project: Option<&str>) -> Result<Self> {
        let Bridged { source, home, root, data_dir, plugin, .. } = bridged;
        let own = BTreeMap::from([
            ("CLAUDE_PLUGIN_ROOT", root.to_string()),
            ("CLAUDE_PLUGIN_DATA", data_dir.to_string()),
            ("CLAUDE_PROJECT_DIR", dir.to_string()),
        ]);
        let owner = Owner { home, source, plugin: &plugin.name, project };
        Ok(Self { own, options: options::values(&owner, &plugin.manifest)? })
    }

    /// In the bridge, as the launch has told it.
    pub fn inherited(bridged: &Bridged) -> Result<Self> {
        let dir = match env::variable(LAUNCH_DIR_VARIABLE) {
            Some(dir) => dir.into(),
            None => crate::home::working_directory()?,
        };
        let project = env::variable(PROJECT_VARIABLE).filter(|key| !key.is_empty());
        Self::of(bridged, &dir, project.as_deref())
    }

    /// What a hook finds in its environment.
    pub fn for_hook(&self) -> Vec<(String, String)> {
        let own = self.own.iter().map(|(name, value)| ((*name).to_owned(), value.clone()));
        let name_of = |key: &str| format!("CLAUDE_PLUGIN_OPTION_{}", key.to_uppercase());
        own.chain(self.options.iter().map(|(key, value)| (name_of(key), value.text.clone()))).collect()
    }

    /// For a word of a program that runs without a shell.
    pub fn fill(&self, template: &Template) -> Result<String> {
        let mut filled = String::new();
        for piece in template.pieces() {
            filled += &match piece {
                Piece::Text(text) => text.to_owned(),
                Piece::Variable { name, default } => {
                    let value = self.own.get(name).cloned().or_else(|| env::variable(name));
                    value.or(default.map(str::to_owned)).unwrap_or_default()
                }
                Piece::Option { key, .. } => self
                    .options
                    .get(key)
                    .with_context(|| format!("its option {key} is not set"))?
                    .text
                    .clone(),
                Piece::Unknown { default } => default.unwrap_or_default().to_owned(),
            };
        }
        Ok(filled)
    }
}
