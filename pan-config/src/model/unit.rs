//! Units: the files of one skills-only pack or one plugin, at one commit, selection and consent.
//!
//! They are immutable, named by what they are made from, and shared between mounts.
//!
//! ```text
//! cache/units-v1/<pack>/<hash>/
//!   recipe.json                          what the hash is the hash of
//!   <hash>/                              the plugin; Codex wants it in a version directory
//! ```

use anyhow::Result;
use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use crate::home::Home;
use crate::names::{PackId, plain_name};
use crate::sys::files;
use crate::text::Digest;

pub(crate) const RECIPE: &str = "recipe.json";

/// All that decides a unit's content.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Recipe {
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
        let read = |dir: Utf8PathBuf| {
            let text = files::peek(&dir.join(RECIPE))
                .filter(|text| Digest::default().add(text).short() == files::name(&dir));
            (dir, text.and_then(|text| serde_json::from_str(&text).ok()))
        };
        let dirs = files::children(&home.units().join(pack)).into_iter();
        dirs.filter(|dir| !files::name(dir).starts_with(files::TEMPORARY)).map(read).collect()
    }

    /// Also its version, so that no harness reuses an older copy.
    pub(crate) fn hash(&self) -> &str {
        files::name(&self.dir)
    }

    pub(crate) fn files(&self) -> Utf8PathBuf {
        self.dir.join(self.hash())
    }
}
