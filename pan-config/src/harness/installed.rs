//! What other installers have put on this machine.

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use serde_json::Value;

use super::Harness;
use crate::error::Hint;
use crate::home::Home;
use crate::names::Commit;
use crate::scope::Scope;
use crate::sys::observe::Observe;
use crate::sys::{disk, files};

/// A plugin, as a launch meets it.
pub struct Installed {
    pub name: String,
    /// `name@marketplace`.
    pub key: String,
    pub dir: Option<Utf8PathBuf>,
    /// What its marketplace declares of its parts.
    pub declared: Value,
    /// By the harness's own settings.
    pub is_on: bool,
    /// Hooks, servers and the like.
    pub has_code: bool,
    /// Also where that cannot be told.
    pub has_hooks: bool,
    /// Commands or agents.
    pub has_prompts: bool,
    pub belongings: Option<Belongings>,
}

/// What an installed plugin has gathered, and a mount of the same files would lack.
pub struct Belongings {
    pub what: &'static str,
    /// The step after which the mount has them too.
    pub move_them: String,
}

/// A plugin or a skill, as its installer recorded it.
#[derive(Clone, Default)]
pub struct Installation {
    pub installer: &'static str,
    /// What the installer calls it.
    pub key: String,
    /// Of the plugin in its marketplace, or of the skill.
    pub name: String,
    pub files: Utf8PathBuf,
    /// `None` if it is not from a git repository.
    pub source: Option<String>,
    pub reference: Option<String>,
    pub commit: Option<Commit>,
    /// The installer's clone of the marketplace. `None` for a skill.
    pub marketplace: Option<Utf8PathBuf>,
    /// `None` for the whole machine.
    pub project: Option<Utf8PathBuf>,
    pub is_on: bool,
    /// If so, whoever wrote that repository wrote this record.
    pub is_recorded_in_repository: bool,
    /// The command that removes it, and keeps its data.
    pub removal: String,
}

impl Belongings {
    /// The data in `theirs`, unless `ours` has it too.
    pub(super) fn data(theirs: &Utf8Path, ours: &Utf8Path) -> Option<Self> {
        let is_missing = |path: &Utf8PathBuf| !ours.join(files::name(path)).status().exists();
        let [from, to] =
            [format!("{theirs}/."), ours.to_string()].map(|path| crate::text::shell_word(&path).into_owned());
        let move_them = format!("run mkdir -p {to} && cp -R {from} {to}");
        files::children(theirs).iter().any(is_missing).then_some(Self { what: "data", move_them })
    }

    /// What an installer fetched for the `package.json` of the plugin at `dir`.
    pub(super) fn packages(dir: &Utf8Path) -> Option<Self> {
        let move_them = "uninstall it, if it works without them".into();
        dir.join("node_modules").status().is_dir().then_some(Self { what: "npm packages", move_them })
    }
}

/// Another program's JSON file. Null if it is missing or blank.
pub fn read_json(file: &Utf8Path) -> Result<Value> {
    let Some(text) = disk::read_lossy(file)?.filter(|text| !text.trim().is_empty()) else {
        return Ok(Value::Null);
    };
    serde_json::from_str(&text).with_context(|| format!("cannot read {file}")).hint("correct that file")
}

/// Every harness's plugins that could be on in `scope`.
pub fn all(home: &Home, scope: &Scope) -> Result<Vec<(Harness, Installed)>> {
    let mut all = Vec::new();
    for harness in Harness::all() {
        let installed = harness.installed(home, &harness.config_dir(home), scope, None)?;
        all.extend(installed.into_iter().map(|plugin| (harness, plugin)));
    }
    Ok(all)
}
