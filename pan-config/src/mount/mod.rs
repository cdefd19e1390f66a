//! Mounts: immutable directories that hold exactly the skills of one selection.
//!
//! ```text
//! packs/mounts/<hash>/
//!   recipe.json                          what the hash is the hash of
//!   .agents/plugins/marketplace.json
//!   plugins/<pack>/<hash>/               two manifests of ours, skills/ and linked/
//! ```

mod abandoned;
mod codex_home;
pub mod gc;
pub mod remove;

use std::io::Write;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use serde_json::json;

pub use codex_home::CodexHome;

use crate::home::Home;
use crate::pack::Contents;
use crate::pack::render::{File, Files, Options};
use crate::sys::files::{self, Staging};
use crate::sys::lock::Hold;
use crate::text::Digest;

pub const MARKETPLACE: &str = "overdeck-packs";
/// In a runtime pack's plugin: the render that its skills call into. Overdeck's gc reads it too.
const RENDER_ROOT: &str = ".overdeck-render-root";
const RECIPE: &str = "recipe.json";

/// All that decides a mount's content.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Recipe {
    /// See [`Options::qualified`].
    pub qualified: bool,
    pub parts: Vec<Part>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Part {
    pub id: String,
    /// A cached commit's key, or the digest of a working directory.
    pub origin: String,
    /// In name order.
    pub skills: Vec<String>,
    pub allow_code: bool,
    /// For a runtime pack: its render, and whether that had a browser.
    pub render: Option<(Utf8PathBuf, bool)>,
}

#[derive(Clone, Debug)]
pub struct Mount {
    pub dir: Utf8PathBuf,
    /// Empty for a mount that Overdeck built.
    pub recipe: Recipe,
}

impl Mount {
    /// Finds or builds the mount for `recipe`. The caller shares the lock on `packs/`.
    pub fn hold(
        home: &Home,
        recipe: Recipe,
        load: impl Fn(&Part) -> Result<Contents>,
    ) -> Result<(Self, Hold)> {
        let description = serde_json::to_vec(&recipe)?;
        let mount = Self { dir: home.mounts().join(Digest::default().add(&description).short()), recipe };
        let write_plugin = |part: &Part, dir: &Utf8Path| {
            let contents = load(part)?;
            write(&contents, &mount.files(part, &contents)?, dir)
        };
        let present = mount.plugins().read_dir().map_or(0, Iterator::count);
        if present == 0 && !mount.dir.exists() {
            let staging = Staging::inside(&home.mounts())?;
            let root = staging.path();
            mount
                .recipe
                .parts
                .iter()
                .try_for_each(|part| write_plugin(part, &root.join(mount.relative_plugin(&part.id))))?;
            files::create(&root.join(RECIPE), false)?.write_all(&description)?;
            files::create(&root.join(".agents/plugins/marketplace.json"), false)?
                .write_all(mount.marketplace().as_bytes())?;
            staging.publish(&mount.dir)?;
        } else if present != mount.recipe.parts.len() {
            // `remove` took a pack out while an agent held the mount, and the pack is back.
            for part in mount.recipe.parts.iter().filter(|part| !mount.plugin(&part.id).exists()) {
                mount.insert_plugin(&part.id, |dir| write_plugin(part, dir))?;
            }
        }
        let hold = Hold::on(&mount.dir)?;
        Ok((mount, hold))
    }

    /// Every finished mount, Overdeck's included.
    pub fn all(home: &Home) -> Vec<Self> {
        let dirs =
            files::children(&home.mounts()).into_iter().filter(|dir| !files::name(dir).starts_with('.'));
        let recipe = |dir: &Utf8Path| serde_json::from_str(&files::peek(&dir.join(RECIPE))?).ok();
        dirs.map(|dir| Self { recipe: recipe(&dir).unwrap_or_default(), dir }).collect()
    }

    /// Whether it is a mount of ours with the pack `id`, whose recipe is not the one it is named for.
    pub fn has_lost_its_recipe(&self, id: &str) -> bool {
        let recipe = files::peek(&self.dir.join(RECIPE)).unwrap_or_default();
        self.plugin(id).is_dir() && Digest::default().add(recipe).short() != self.hash()
    }

    /// Also the version of each of its plugins, so that no harness reuses an older copy.
    pub fn hash(&self) -> &str {
        files::name(&self.dir)
    }

    pub fn pack_ids(&self) -> impl Iterator<Item = &str> {
        self.recipe.parts.iter().map(|part| part.id.as_str())
    }

    pub fn plugins(&self) -> Utf8PathBuf {
        self.dir.join("plugins")
    }

    pub fn plugin(&self, id: &str) -> Utf8PathBuf {
        self.dir.join(self.relative_plugin(id))
    }

    fn relative_plugin(&self, id: &str) -> String {
        format!("plugins/{id}/{}", self.hash())
    }

    /// The renders that its skills call into.
    fn renders(&self) -> Vec<Utf8PathBuf> {
        let plugins = files::children(&self.plugins());
        let records =
            plugins.iter().flat_map(|dir| [dir.join(RENDER_ROOT), dir.join(self.hash()).join(RENDER_ROOT)]);
        records.filter_map(|record| Some(files::peek(&record)?.trim_end().into())).collect()
    }

    /// What the plugin for `contents` should hold, if this mount has one made from `origin`.
    pub fn expected(&self, origin: &str, contents: &Contents) -> Result<Option<Files>> {
        let part = self.recipe.parts.iter().find(|part| part.id == contents.id && part.origin == origin);
        part.map(|part| self.files(part, contents)).transpose()
    }

    pub fn replace_plugin(&self, contents: &Contents, files: &Files) -> Result<()> {
        self.insert_plugin(&contents.id, |dir| {
            write(contents, files, dir)?;
            self.take_out(&contents.id)
        })
    }

    fn insert_plugin(&self, id: &str, fill: impl FnOnce(&Utf8Path) -> Result<()>) -> Result<()> {
        let staging = Staging::inside(&self.dir)?;
        fill(&staging.path().join(self.hash()))?;
        fs_err::create_dir_all(self.plugins())?;
        staging.publish(&self.plugins().join(id))
    }

    fn take_out(&self, id: &str) -> Result<()> {
        let dir = self.plugins().join(id);
        // Set aside outside `plugins/`, whose entries are counted.
        if dir.is_dir() { files::remove(&files::set_aside(&dir, &self.dir)?) } else { files::remove(&dir) }
    }

    fn files(&self, part: &Part, contents: &Contents) -> Result<Files> {
        let options = Options {
            skills: part.skills.clone(),
            allow_code: part.allow_code,
            qualified: self.recipe.qualified,
        };
        let mut files = contents.render(&options)?;
        let description =
            format!("Overdeck skill pack {} @ {}", part.id, part.origin.get(..12).unwrap_or_default());
        let (id, version) = (&part.id, self.hash());
        let manifest =
            |skills| json!({"name": id, "version": version, "description": description, "skills": skills});
        let listed = part.skills.iter().map(|skill| format!("./skills/{skill}")).collect();
        files.insert(".claude-plugin/plugin.json".into(), File::generated(manifest(listed).to_string()));
        files.insert(
            ".codex-plugin/plugin.json".into(),
            File::generated(manifest(json!("./skills/")).to_string()),
        );
        if let Some((render, _)) = &part.render {
            files.insert(RENDER_ROOT.into(), File::generated(format!("{render}\n")));
        }
        Ok(files)
    }

    fn marketplace(&self) -> String {
        let path = |id| format!("./{}", self.relative_plugin(id));
        let plugin = |id| json!({"name": id, "source": {"source": "local", "path": path(id)}});
        json!({"name": MARKETPLACE, "plugins": self.pack_ids().map(plugin).collect::<Vec<_>>()}).to_string()
    }
}

fn write(contents: &Contents, files: &Files, dir: &Utf8Path) -> Result<()> {
    files.iter().try_for_each(|(path, file)| file.write(&contents.tree, &dir.join(path)))
}
