//! Mounts: immutable directories that hold exactly the skills of one selection.
//!
//! ```text
//! packs/mounts/<hash>/
//!   recipe.json                          what the hash is the hash of
//!   .agents/plugins/marketplace.json
//!   plugins/<pack>/<hash>/               two manifests of ours, skills/ and linked/
//! ```

use std::io;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use crate::home::Home;
use crate::names::PackId;
use crate::sys::files;
use crate::text::Digest;

pub(crate) const MARKETPLACE: &str = "overdeck-packs";
/// In a runtime pack's plugin: the directory that its skills call into. Overdeck's gc reads it too.
pub(crate) const PREPARED_ROOT: &str = ".overdeck-render-root";
pub(crate) const RECIPE: &str = "recipe.json";

/// All that decides a mount's content.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Recipe {
    /// Skills are named `pack:skill`, for a harness without namespaces.
    pub qualified: bool,
    /// The directory of all mounts, since files may hold paths into theirs.
    pub home: Utf8PathBuf,
    pub parts: Vec<Part>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Part {
    pub id: PackId,
    /// A cached commit's key, or the digest of a working directory.
    pub origin: String,
    /// In name order.
    pub skills: Vec<String>,
    pub allow_code: bool,
    /// Each `SKILL.md` has real paths, for a harness that does not know the placeholders.
    pub fills_in_paths: bool,
    /// For a runtime pack: what its `setup` made, and whether that had a browser.
    pub prepared: Option<(Utf8PathBuf, bool)>,
}

#[derive(Clone, Debug)]
pub struct Mount {
    pub dir: Utf8PathBuf,
    /// Empty for a mount that Overdeck built.
    pub recipe: Recipe,
}

impl Mount {
    pub fn of(home: &Home, recipe: Recipe) -> Result<Self> {
        let hash = Digest::default().add(serde_json::to_vec(&recipe)?).short();
        Ok(Self { dir: home.mounts().join(hash), recipe })
    }

    /// Every finished mount, Overdeck's included.
    pub fn all(home: &Home) -> Vec<Self> {
        let dirs =
            files::children(&home.mounts()).into_iter().filter(|dir| !files::name(dir).starts_with('.'));
        let recipe = |dir: &Utf8Path| serde_json::from_str(&files::peek(&dir.join(RECIPE))?).ok();
        dirs.map(|dir| Self { recipe: recipe(&dir).unwrap_or_default(), dir }).collect()
    }

    /// Whether it is a mount of ours with the pack `id`, whose recipe is not the one it is named for.
    pub(crate) fn has_lost_its_recipe(&self, id: &str) -> bool {
        let recipe = files::peek(&self.dir.join(RECIPE)).unwrap_or_default();
        self.plugin(id).is_dir() && Digest::default().add(recipe).short() != self.hash()
    }

    /// Also the version of each of its plugins, so that no harness reuses an older copy.
    pub(crate) fn hash(&self) -> &str {
        files::name(&self.dir)
    }

    pub fn pack_ids(&self) -> impl Iterator<Item = &str> {
        self.recipe.parts.iter().map(|part| &*part.id)
    }

    pub fn plugins(&self) -> Utf8PathBuf {
        self.dir.join("plugins")
    }

    pub fn plugin(&self, id: &str) -> Utf8PathBuf {
        self.dir.join(self.relative_plugin(id))
    }

    pub(crate) fn relative_plugin(&self, id: &str) -> String {
        format!("plugins/{id}/{}", self.hash())
    }

    /// What the `setup` of runtime packs made, and its skills call into.
    pub fn prepared(&self) -> Vec<Utf8PathBuf> {
        let plugins = files::children(&self.plugins());
        let records = plugins
            .iter()
            .flat_map(|dir| [dir.join(PREPARED_ROOT), dir.join(self.hash()).join(PREPARED_ROOT)]);
        records.filter_map(|record| Some(files::peek(&record)?.trim_end().into())).collect()
    }

    pub(crate) fn take_out(&self, id: &str) -> Result<()> {
        let dir = self.plugins().join(id);
        if !dir.is_dir() {
            return files::remove(&dir);
        }
        // Set aside outside `plugins/`, where Codex would take it for one.
        match files::set_aside(&dir, &self.dir) {
            Ok(aside) => files::remove(&aside),
            // Another launch is mending it too.
            Err(error) if error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::NotFound) => {
                Ok(())
            }
            Err(error) => Err(error),
        }
    }
}
