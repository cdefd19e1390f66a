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

use std::io;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use serde_json::json;

pub use codex_home::CodexHome;

use crate::home::Home;
use crate::launch::Journal;
use crate::pack::render::{File, Files, Options, Rendered};
use crate::pack::{Contents, Skipped};
use crate::skill::SKILL_FILE;
use crate::sys::files::{self, Staging};
use crate::sys::lock::Hold;
use crate::text::Digest;

pub const MARKETPLACE: &str = "overdeck-packs";
/// In a runtime pack's plugin: the render that its skills call into. Overdeck's gc reads it too.
const RENDER_ROOT: &str = ".overdeck-render-root";
const RECIPE: &str = "recipe.json";
const MARKETPLACE_FILE: &str = ".agents/plugins/marketplace.json";
const CLAUDE_MANIFEST: &str = ".claude-plugin/plugin.json";
/// About how many skills of a mount a launch looks at for damage.
const SAMPLE_SIZE: usize = 12;

/// All that decides a mount's content.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Recipe {
    /// See [`Options::qualified`].
    pub qualified: bool,
    /// The directory of all mounts, since files may hold paths into theirs.
    pub home: Utf8PathBuf,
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
    /// See [`Options::fills_in_paths`].
    pub fills_in_paths: bool,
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
    /// Finds, builds or mends the mount for `recipe`. The caller shares the lock on `packs/`.
    pub fn hold(
        home: &Home,
        recipe: Recipe,
        load: impl Fn(&Part) -> Result<Contents>,
        journal: &mut Journal,
    ) -> Result<Self> {
        let description = serde_json::to_vec(&recipe)?;
        let mount = Self { dir: home.mounts().join(Digest::default().add(&description).short()), recipe };
        let mut plugin = |part: &Part| -> Result<_> {
            let contents = load(part)?;
            let Rendered { files, refused } = mount.render(part, &contents)?;
            for Skipped { path, reason, .. } in refused {
                journal.warn(format!("{path} of {} is {reason}", part.id));
            }
            Ok((contents, files))
        };
        let is_described = files::read(&mount.dir.join(RECIPE)).ok().flatten().as_ref() == Some(&description);
        if is_described || mount.dir.exists() {
            let stride =
                mount.recipe.parts.iter().map(|part| part.skills.len()).sum::<usize>().div_ceil(SAMPLE_SIZE);
            for part in
                mount.recipe.parts.iter().filter(|part| !is_described || !mount.looks_whole(part, stride))
            {
                let (contents, files) = plugin(part)?;
                let staging = mount.stage_plugin(&contents, &files)?;
                // A launch beside this one may have been quicker, and its agent is reading the files now.
                if !is_described || !mount.looks_whole(part, stride) {
                    mount.swap_in(&part.id, staging)?;
                }
            }
            if !is_described {
                mount.describe(&mount.dir)?;
            }
        } else {
            let staging = Staging::inside(&home.mounts())?;
            for part in &mount.recipe.parts {
                let (contents, files) = plugin(part)?;
                write(&contents, &files, &staging.path().join(mount.relative_plugin(&part.id)))?;
            }
            mount.describe(staging.path())?;
            staging.publish(&mount.dir)?;
        }
        journal.holds.push(Hold::on(&mount.dir)?);
        Ok(mount)
    }

    /// Writes the files that belong to no plugin.
    fn describe(&self, dir: &Utf8Path) -> Result<()> {
        files::write_cache(&dir.join(MARKETPLACE_FILE), self.marketplace())?;
        files::write_cache(&dir.join(RECIPE), serde_json::to_vec(&self.recipe)?)
    }

    /// Looks at every so many skills only, since all would take as long as the rest of a launch.
    fn looks_whole(&self, part: &Part, stride: usize) -> bool {
        let plugin = self.plugin(&part.id);
        let has_content = |file: String| plugin.join(file).metadata().is_ok_and(|file| file.len() > 0);
        let skills =
            part.skills.iter().step_by(stride.max(1)).map(|skill| format!("skills/{skill}/{SKILL_FILE}"));
        skills.chain([CLAUDE_MANIFEST.into()]).all(has_content)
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
        part.map(|part| Ok(self.render(part, contents)?.files)).transpose()
    }

    /// A running agent may be using the mount, so the new files are ready before the old ones go.
    pub fn replace_plugin(&self, contents: &Contents, files: &Files) -> Result<()> {
        self.swap_in(&contents.id, self.stage_plugin(contents, files)?)
    }

    fn stage_plugin(&self, contents: &Contents, files: &Files) -> Result<Staging> {
        let staging = Staging::inside(&self.dir)?;
        write(contents, files, &staging.path().join(self.hash()))?;
        Ok(staging)
    }

    fn swap_in(&self, id: &str, staging: Staging) -> Result<()> {
        fs_err::create_dir_all(self.plugins())?;
        self.take_out(id)?;
        staging.publish(&self.plugins().join(id))
    }

    fn take_out(&self, id: &str) -> Result<()> {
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

    fn render(&self, part: &Part, contents: &Contents) -> Result<Rendered> {
        let options = Options {
            skills: part.skills.clone(),
            allow_code: part.allow_code,
            qualified: self.recipe.qualified,
            plugin_dir: self.plugin(&part.id).into(),
            fills_in_paths: part.fills_in_paths,
        };
        let Rendered { mut files, refused } = contents.render(&options)?;
        let description =
            format!("Overdeck skill pack {} @ {}", part.id, part.origin.get(..12).unwrap_or_default());
        let (id, version) = (&part.id, self.hash());
        let manifest =
            |skills| json!({"name": id, "version": version, "description": description, "skills": skills});
        let listed =
            part.skills.iter().filter(|skill| files.contains_key(&format!("skills/{skill}/{SKILL_FILE}")));
        let listed = listed.map(|skill| format!("./skills/{skill}")).collect();
        files.insert(CLAUDE_MANIFEST.into(), File::generated(manifest(listed).to_string()));
        files.insert(
            ".codex-plugin/plugin.json".into(),
            File::generated(manifest(json!("./skills/")).to_string()),
        );
        if let Some((render, _)) = &part.render {
            files.insert(RENDER_ROOT.into(), File::generated(format!("{render}\n")));
        }
        Ok(Rendered { files, refused })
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
