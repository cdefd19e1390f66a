//! What a plugin has copied into a harness's own settings, with a path into our home.
//!
//! No toggle reaches such an entry. The file is the user's, so we only name it.

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use serde_json::Value;

use super::Harness;
use super::facts::SettingsFiles;
use super::installed::read_json;
use crate::error::problem;
use crate::home::Home;
use crate::scope::Scope;
use crate::sys::{disk, files};

/// A path under one of these keys lets something be, and starts nothing.
const RULES: [&str; 3] = ["permission", "permissions", "sandbox"];

pub struct Stray {
    harness: Harness,
    file: Utf8PathBuf,
    /// Such as `hooks.SessionStart`.
    key: String,
    text: String,
}

impl Stray {
    pub fn problem(&self) -> anyhow::Error {
        let Self { harness, file, key, text } = self;
        problem(
            format_args!("{key} in {file} leads into a pack, and {harness} runs it whatever is on: {text}"),
            "take that entry out of the file",
        )
    }
}

pub fn find(home: &Home, scope: &Scope) -> Result<Vec<Stray>> {
    let ours = spellings_of_our_directories(home);
    let mut strays = Vec::new();
    for harness in Harness::all() {
        for file in settings_files(harness, home, scope) {
            // The harness runs nothing from a file that it cannot parse.
            let settings = disk::or_passed_over(read_json(&file))?;
            for (key, text) in texts(&settings, &[]) {
                if ours.iter().any(|dir| text.contains(dir)) {
                    strays.push(Stray { harness, file: file.clone(), key, text: text.to_owned() });
                }
            }
        }
    }
    Ok(strays)
}

fn settings_files(harness: Harness, home: &Home, scope: &Scope) -> Vec<Utf8PathBuf> {
    let SettingsFiles { in_config, in_project } = harness.facts().settings;
    let mut all: Vec<_> = in_config.iter().map(|name| harness.config_dir(home).join(name)).collect();
    for dir in [scope.root(), &scope.dir] {
        all.extend(in_project.iter().map(|name| dir.join(name)));
    }
    all.sort();
    all.dedup();
    all
}

/// In full, and without the user's home, which may be written `~` or `$HOME`.
fn spellings_of_our_directories(home: &Home) -> Vec<String> {
    let spelled = |dir: &Utf8Path| match dir.strip_prefix(home.user()) {
        Ok(rest) => format!("/{rest}/"),
        Err(_) => format!("{dir}/"),
    };
    let mut spellings = Vec::new();
    for dir in [home.packs(), home.units()] {
        spellings.extend([spelled(&dir), spelled(&files::real_path(&dir))]);
    }
    spellings
}

/// Every text in `value`, which is at `keys`, with the first two keys on the way to it.
fn texts<'a>(value: &'a Value, keys: &[&str]) -> Vec<(String, &'a str)> {
    match value {
        Value::String(text) => vec![(keys[..keys.len().min(2)].join("."), text)],
        Value::Array(items) => items.iter().flat_map(|item| texts(item, keys)).collect(),
        Value::Object(fields) => {
            let fields = fields.iter().filter(|(key, _)| !(keys.is_empty() && RULES.contains(&key.as_str())));
            fields.flat_map(|(key, value)| texts(value, &[keys, &[key]].concat())).collect()
        }
        _ => Vec::new(),
    }
}
