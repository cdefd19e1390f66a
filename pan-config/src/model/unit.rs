//! Units: the files of one skills-only pack or one plugin, at one commit, selection and consent.
//!
//! They are immutable, named by what they are made from, and shared between mounts.
//!
//! ```text
//! cache/units-v1/<pack>/<hash>/
//!   recipe.json                          what the hash is the hash of
//!   <hash>/                              the plugin; Codex wants it in a version directory
//!   .launch/                             what launches read and hand on; no harness opens it to the agent
//! ```

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use crate::home::Home;
use crate::names::{PackId, plain_name};
use crate::sys::files;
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
    #[serde(default)]
    pub format: u32,
    pub pack: PackId,
    /// A cached commit's key, or the digest of a working directory.
    pub origin: String,
    /// The directory of all units, since files may hold paths into their own.
    pub home: Utf8PathBuf,
    /// In name order.
    pub skills: Vec<String>,
    pub allow_code: bool,
    /// Skills are named `pack:skill`, for a harness without namespaces.
    pub qualified: bool,
    /// Each `SKILL.md` has real paths, for a harness that does not know the placeholders.
    pub fills_in_paths: bool,
    /// The harness that its skills are rewritten for, if that needs them in a form of its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub adapted_for: Option<String>,
    /// For a runtime pack: what its `setup` made, and whether that had a browser.
    pub prepared: Option<(Utf8PathBuf, bool)>,
    /// `None` for a skills-only pack.
    pub plugin: Option<WholePlugin>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WholePlugin {
    pub name: String,
    /// The harness that it is translated for, unless that loads plugins as they are.
    pub translated_for: Option<String>,
    /// Whether the plugin itself is on. Single skills of it bring no hooks or servers.
    pub is_on: bool,
}

impl Recipe {
    /// With nothing selected, and no consent.
    pub(crate) fn empty(home: &Home, pack: PackId, origin: String) -> Self {
        Self {
            format: FORMAT,
            pack,
            origin,
            home: home.units(),
            skills: Vec::new(),
            allow_code: false,
            qualified: false,
            fills_in_paths: false,
            adapted_for: None,
            prepared: None,
            plugin: None,
        }
    }

    /// The one in the unit at `dir`, unless that is damaged.
    fn stored_in(dir: &Utf8Path) -> Option<Self> {
        let text = files::peek(&dir.join(RECIPE))?;
        if Digest::default().add(&text).short() != files::name(dir) {
            return None;
        }

        let mut recipe: Self = serde_json::from_str(&text).ok()?;
        if recipe.format != FORMAT {
            // No commit gives such a unit any more, so there is nothing to hold it against.
            recipe.origin.clear();
        }
        Some(recipe)
    }

    /// What the harness calls the unit.
    pub(crate) fn name(&self) -> String {
        match &self.plugin {
            None => self.pack.to_string(),
            Some(WholePlugin { name, translated_for: None, .. }) => name.clone(),
            Some(WholePlugin { name, .. }) => plain_name(name),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unit {
    /// What the harness calls it.
    pub name: String,
    pub pack: PackId,
    pub dir: Utf8PathBuf,
    /// Whether it is a plugin of a whole pack.
    pub is_whole: bool,
}

impl Unit {
    pub(crate) fn of(recipe: &Recipe) -> Result<Self> {
        let hash = Digest::default().add(serde_json::to_vec(recipe)?).short();
        let dir = recipe.home.join(&*recipe.pack).join(hash);
        Ok(Self { name: recipe.name(), pack: recipe.pack.clone(), dir, is_whole: recipe.plugin.is_some() })
    }

    /// The directory of each finished unit of a pack, with its recipe unless that is damaged.
    pub(crate) fn all_of(home: &Home, pack: &str) -> Vec<(Utf8PathBuf, Option<Recipe>)> {
        let mut units = Vec::new();
        for dir in files::children(&home.units().join(pack)) {
            if !files::name(&dir).starts_with(files::TEMPORARY) {
                let recipe = Recipe::stored_in(&dir);
                units.push((dir, recipe));
            }
        }
        units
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
