//! What other installers have put on this machine.

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::error::Hint;
use crate::names::Commit;
use crate::settings::Marketplace;
use crate::settings::options::Declared;
use crate::sys::disk;
use crate::text::shell_word;

/// A plugin, as a launch meets it.
pub struct Installed {
    /// What the harness calls it, which need not be what its marketplace does.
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
    pub extras: Option<Extras>,
    /// Whether its harness has installed npm packages for it.
    pub has_packages: bool,
    /// Those that it has, or may have, a value for, and that the harness would not give to ours.
    pub options: Vec<Declared>,
    /// Where it keeps data, if ours would keep its own in our home.
    pub data_dir: Option<Utf8PathBuf>,
}

/// What an installed plugin has besides its files, such as packages and data, and ours would lack.
#[derive(Clone)]
pub struct Extras {
    pub what: &'static str,
    /// After this, ours can take its place.
    pub next_step: String,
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
    /// How to remove it, or to turn it off where removing it would erase a setting. Its data stays.
    pub removal: String,
    /// What the user has set, by key. The installer keeps secrets elsewhere.
    pub options: Map<String, Value>,
}

impl Installed {
    /// What a plugin of ours would lack, given the directory of its data and whether it has packages.
    pub(crate) fn extras_beside(&self, ours: &Utf8Path, has_packages: bool) -> Result<Option<Extras>> {
        if self.has_packages && !has_packages {
            // Uninstalling it would erase its options.
            let next_step =
                format!("run claude plugin disable {}, if it works without them", shell_word(&self.key));
            return Ok(Some(Extras { what: "npm packages", next_step }));
        }
        match &self.data_dir {
            Some(theirs) if self.extras.is_none() => Extras::data(theirs, ours),
            _ => Ok(self.extras.clone()),
        }
    }
}

impl Extras {
    /// The data in `theirs`, unless `ours` has it too.
    pub(super) fn data(theirs: &Utf8Path, ours: &Utf8Path) -> Result<Option<Self>> {
        for (name, _) in disk::entries(theirs)? {
            if !disk::exists(&ours.join(name))? {
                let from = format!("{theirs}/.");
                let (from, to) = (shell_word(&from), shell_word(ours.as_str()));
                let next_step = format!("run mkdir -p {to} && cp -R {from} {to}");
                return Ok(Some(Self { what: "data", next_step }));
            }
        }
        Ok(None)
    }
}

/// Another program's JSON file. Null if it is missing or blank. Claude Code too refuses comments and
/// trailing commas.
pub fn read_json(file: &Utf8Path) -> Result<Value> {
    read_json_as(file)
}

/// The same, for a file of a known shape.
pub(super) fn read_json_as<T: DeserializeOwned + Default>(file: &Utf8Path) -> Result<T> {
    let Some(text) = disk::read_lossy(file)?.filter(|text| !text.trim().is_empty()) else {
        return Ok(T::default());
    };
    serde_json::from_str(&text).with_context(|| format!("cannot read {file}")).hint("correct that file")
}

/// A marketplace that this machine has heard of.
pub struct KnownMarketplace {
    pub marketplace: Marketplace,
    /// Where a copy of its repository is, of whatever age.
    pub copy: Option<Utf8PathBuf>,
}
