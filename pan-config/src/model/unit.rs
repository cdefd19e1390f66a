//! Units: the files of one plugin, at one commit, selection and consent.
//!
//! They are immutable, named by what they are made from, and shared between mounts.
//!
//! ```text
//! cache/units-v1/<pack>/<hash>/
//!   recipe.json                          what the hash is the hash of
//!   <hash>/                              the plugin; Codex wants it in a version directory
//!   .launch/                             what launches read and hand on; no harness opens it to the agent
//! ```

use std::collections::BTreeMap;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::PartKind;
use crate::error::is_io;
use crate::home::{self, Home};
use crate::names::{PackId, plain_name};
use crate::sys::{disk, files};
use crate::text::Digest;

pub(crate) const RECIPE: &str = "recipe.json";
/// Codex takes the directory whose name sorts last for the plugin, and a dot sorts before any hash.
pub(crate) const LAUNCH_DIR: &str = ".launch";

/// What a file's place starts with, among a plugin's, if it goes to [`LAUNCH_DIR`]. No path of a commit does.
pub(crate) const FOR_LAUNCH: &str = "../.launch/";

/// A launch builds and uses only units of this format. An agent could write to those of format 0.
const FORMAT: u32 = 1;

/// All that decides a unit's content.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Recipe {
    pub format: u32,
    pub pack: PackId,
    pub plugin: String,
    /// A cached commit's key, or the digest of a working directory.
    pub origin: String,
    /// See [`super::Plugin::is_gathered`].
    pub is_gathered: bool,
    /// The address of its repository, without scheme or credentials. Empty for a working directory.
    pub source: String,
    /// The root of our home, since files may hold paths into it.
    pub home: Utf8PathBuf,
    /// In name order.
    pub skills: Vec<String>,
    /// Those of them that the model is not told of.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub manual: Vec<String>,
    /// The hook events and servers that are switched off, as `hooks/EVENT` and `servers/NAME`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parts_off: Vec<String>,
    pub allow_code: bool,
    /// Whether that covers what the plugin declares in a harness's own format.
    pub allow_own_code: bool,
    /// Skills are named `pack:skill`, for a harness without namespaces.
    pub qualified: bool,
    /// Each `SKILL.md` has real paths, for a harness that does not know the placeholders.
    pub fills_in_paths: bool,
    /// The harness that its skills are rewritten for, if that needs them in a form of its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub adapted_for: Option<String>,
    /// For a runtime pack: what its `setup` made, and whether that had a browser.
    pub prepared: Option<(Utf8PathBuf, bool)>,
    /// The harness that the plugin is translated for, unless that loads it as it is.
    pub translated_for: Option<String>,
    /// Whether the plugin itself is on. Single skills of it bring no hooks or servers.
    pub has_session_parts: bool,
    /// Of its hooks and its servers, those that it has and the bridge runs.
    pub bridged: Vec<PartKind>,
    /// Where the code of a translated plugin keeps its data.
    pub data_dir: Utf8PathBuf,
    /// By key, what stands for each option in the documents of a translated plugin. None is a secret.
    pub options: BTreeMap<String, String>,
    /// Through which it shares the files that its code adds, if that is allowed and it is not gathered.
    pub added_dir: Option<Utf8PathBuf>,
}

/// What the directory of a finished unit holds.
pub enum Built {
    From(Box<Recipe>),
    /// By an earlier release. No launch uses it, and there is nothing to hold it against.
    Retired,
    Damaged,
}

impl Recipe {
    /// With nothing selected, and no consent.
    pub(crate) fn empty(home: &Home, pack: PackId, origin: String) -> Self {
        Self {
            format: FORMAT,
            plugin: pack.to_string(),
            is_gathered: true,
            pack,
            origin,
            source: String::new(),
            home: home.root().to_owned(),
            skills: Vec::new(),
            manual: Vec::new(),
            parts_off: Vec::new(),
            allow_code: false,
            allow_own_code: false,
            qualified: false,
            fills_in_paths: false,
            adapted_for: None,
            prepared: None,
            translated_for: None,
            has_session_parts: false,
            bridged: Vec::new(),
            data_dir: Utf8PathBuf::new(),
            options: BTreeMap::new(),
            added_dir: None,
        }
    }

    /// What the harness calls the unit.
    pub(crate) fn name(&self) -> String {
        if self.translated_for.is_some() { plain_name(&self.plugin) } else { self.plugin.clone() }
    }

    /// That of all units of its pack.
    pub(crate) fn parent(&self) -> Utf8PathBuf {
        home::units_in(&self.home).join(&*self.pack)
    }

    /// Whether the plugin's hooks and servers come with it.
    pub(crate) fn brings_code(&self) -> bool {
        self.allow_code && self.has_session_parts
    }
}

/// That of the unit or mount at `dir`, unless it is not the one that `dir` is named for.
pub(super) fn read_recipe<T: DeserializeOwned>(dir: &Utf8Path) -> Result<Option<T>> {
    let stored = match disk::read(&dir.join(RECIPE)) {
        Err(error) if !is_io(&error) => None,
        read => read?,
    };
    let intact = stored.filter(|bytes| Digest::default().add(bytes).short() == files::name(dir));
    Ok(intact.and_then(|bytes| serde_json::from_slice(&bytes).ok()))
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unit {
    /// What the harness calls it.
    pub name: String,
    pub pack: PackId,
    pub dir: Utf8PathBuf,
    /// See [`super::Plugin::is_gathered`].
    #[serde(default)]
    pub is_gathered: bool,
    /// See [`Recipe::bridged`].
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub bridged: Vec<PartKind>,
}

impl Unit {
    pub(crate) fn of(recipe: &Recipe) -> Result<Self> {
        let hash = Digest::default().add(serde_json::to_vec(recipe)?).short();
        let dir = recipe.parent().join(hash);
        Ok(Self {
            name: recipe.name(),
            pack: recipe.pack.clone(),
            dir,
            is_gathered: recipe.is_gathered,
            bridged: recipe.bridged.clone(),
        })
    }

    /// The directory of each finished unit of a pack.
    pub(crate) fn all_of(home: &Home, pack: &str) -> Result<Vec<(Utf8PathBuf, Built)>> {
        let mut units = Vec::new();
        for dir in disk::children(&home.units().join(pack))? {
            if files::name(&dir).starts_with(files::TEMPORARY) {
                continue;
            }
            let built = match read_recipe::<serde_json::Value>(&dir)? {
                None => Built::Damaged,
                Some(recipe) if recipe["format"] != FORMAT => Built::Retired,
                Some(recipe) => serde_json::from_value(recipe).map_or(Built::Retired, Built::From),
            };
            units.push((dir, built));
        }
        Ok(units)
    }

    /// Also its version, so that no harness reuses an older copy.
    pub(crate) fn hash(&self) -> &str {
        files::name(&self.dir)
    }

    pub(crate) fn files(&self) -> Utf8PathBuf {
        self.dir.join(self.hash())
    }

    pub(crate) fn launch_dir(&self) -> Utf8PathBuf {
        self.dir.join(LAUNCH_DIR)
    }
}
