//! What `${name}` stands for in a plugin's hooks and servers, by Claude Code's rules.
//!
//! A value is put in as text, and is never searched for further names.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use camino::{Utf8Path, Utf8PathBuf};

use super::Bridged;
use super::program::{Piece, Template};
use crate::error::problem;
use crate::settings::options::{self, OptionValue, Owner};
use crate::sys::env;
use crate::text::shell_word;

/// A launch with bridged plugins tells the bridge where the agent started, and the key of its project.
pub const LAUNCH_DIR_VARIABLE: &str = "PAN_BRIDGE_DIR";
pub const PROJECT_VARIABLE: &str = "PAN_BRIDGE_PROJECT";

/// A launch numbers from 0 the variables in which it hands secrets to the harness.
pub fn secret_variable(number: usize) -> String {
    format!("PAN_BRIDGE_SECRET_{number}")
}

/// Those that this process has inherited. They are for the harness, and no plugin's program should get them.
pub fn inherited_secrets() -> impl Iterator<Item = String> {
    (0..).map(secret_variable).take_while(|name| env::variable_os(name).is_some())
}

pub struct Variables {
    plugin: String,
    root: Utf8PathBuf,
    data_dir: Utf8PathBuf,
    project_dir: Utf8PathBuf,
    options: BTreeMap<String, OptionValue>,
    /// The keys of all its options, whether or not they have a value.
    declared: Vec<String>,
}

/// The text that a template stands for, and what went into it.
#[derive(Default)]
pub struct Filled {
    pub text: String,
    /// Those of the user's environment whose values it holds.
    pub variables: Vec<String>,
    /// The keys of the options whose values it holds.
    pub options: Vec<String>,
}

impl Variables {
    pub fn of(bridged: &Bridged, dir: &Utf8Path, project: Option<&str>) -> Result<Self> {
        let Bridged { root, data_dir, plugin, .. } = bridged;
        let declared = plugin.manifest.get("userConfig").and_then(|options| options.as_object());
        Ok(Self {
            plugin: plugin.name.clone(),
            root: root.clone(),
            data_dir: data_dir.clone(),
            project_dir: dir.to_owned(),
            options: options::values(&owner(bridged, project), &plugin.manifest)?,
            declared: declared.into_iter().flat_map(|options| options.keys().cloned()).collect(),
        })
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

    /// Where the agent started.
    pub fn project_dir(&self) -> &Utf8Path {
        &self.project_dir
    }

    /// What a server finds in its environment.
    pub fn directories(&self) -> [(&'static str, &str); 3] {
        [
            ("CLAUDE_PLUGIN_ROOT", self.root.as_str()),
            ("CLAUDE_PLUGIN_DATA", self.data_dir.as_str()),
            ("CLAUDE_PROJECT_DIR", self.project_dir.as_str()),
        ]
    }

    /// What a hook finds in its environment.
    pub fn for_hook(&self) -> Vec<(String, String)> {
        let mut variables = Vec::from(self.directories().map(|(name, dir)| (name.into(), dir.into())));
        // Claude Code gives a hook none for a default.
        for (key, value) in self.options.iter().filter(|(_, value)| value.is_set) {
            let key = key.replace(|c: char| !c.is_ascii_alphanumeric(), "_").to_uppercase();
            variables.push((format!("CLAUDE_PLUGIN_OPTION_{key}"), value.text.clone()));
        }
        variables
    }

    /// For a word of a program that runs without a shell.
    pub fn fill(&self, template: &Template) -> Result<String> {
        let mut filled = Filled::default();
        self.append(template, &|_| false, &mut filled)?;
        Ok(filled.text)
    }

    /// A variable that `is_withheld` reads as empty, whatever its value and its default.
    pub(super) fn append(
        &self,
        template: &Template,
        is_withheld: &dyn Fn(&str) -> bool,
        filled: &mut Filled,
    ) -> Result<()> {
        for piece in template.pieces() {
            match piece {
                Piece::Text(text) => filled.text += text,
                Piece::Option { key } => {
                    filled.text += &self.option(key)?.text;
                    filled.options.push(key.to_owned());
                }
                Piece::Variable { name, .. } if is_withheld(name) => {}
                Piece::Variable { name, default } => {
                    if let Some(dir) = self.directory(name) {
                        filled.text += dir;
                    } else if let Some(value) = env::variable_os(name) {
                        filled.text += &value.to_string_lossy();
                        filled.variables.extend((!value.is_empty()).then(|| name.to_owned()));
                    } else if let Some(default) = default {
                        self.append(&default.into(), is_withheld, filled)?;
                    } else {
                        filled.text += &format!("${{{name}}}");
                    }
                }
            }
        }
        Ok(())
    }

    fn directory(&self, variable: &str) -> Option<&str> {
        self.directories().into_iter().find(|(name, _)| *name == variable).map(|(_, dir)| dir)
    }

    pub(super) fn option(&self, key: &str) -> Result<&OptionValue> {
        let plugin = &self.plugin;
        if let Some(value) = self.options.get(key) {
            return Ok(value);
        }

        if !self.declared.iter().any(|declared| declared == key) {
            bail!(problem(format_args!("{plugin} declares no option {key}"), "ask its author to fix that"));
        }
        bail!(problem(
            format_args!("the option {key} of {plugin} has no value"),
            format_args!("run pan option {plugin} {}", shell_word(key))
        ))
    }
}

/// Those of the user's environment that the plugin's options are taken from.
pub fn behind_options(bridged: &Bridged, project: Option<&str>) -> Result<Vec<String>> {
    options::variables(&owner(bridged, project))
}

fn owner<'a>(bridged: &'a Bridged, project: Option<&'a str>) -> Owner<'a> {
    Owner { home: &bridged.home, source: &bridged.source, plugin: &bridged.plugin.name, project }
}
