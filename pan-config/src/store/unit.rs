//! Building and mending units.

use std::io;

use anyhow::Result;
use camino::Utf8Path;
use serde_json::json;

use super::Contents;
use super::assemble::{Assembled, Options};
use crate::model::{File, Files, PREPARED_ROOT, RECIPE, Recipe, Tree, Unit};
use crate::skill::SKILL_FILE;
use crate::sys::files::{self, Staging};

pub const CLAUDE_MANIFEST: &str = ".claude-plugin/plugin.json";
pub const CODEX_MANIFEST: &str = ".codex-plugin/plugin.json";

/// What `unit` holds.
pub fn assemble(unit: &Unit, recipe: &Recipe, contents: &Contents) -> Result<Assembled> {
    let options = Options {
        skills: recipe.skills.clone(),
        allow_code: recipe.allow_code,
        qualified: recipe.qualified,
        plugin_dir: unit.files().into(),
        fills_in_paths: recipe.fills_in_paths,
    };
    let Assembled { mut files, refused } = contents.assemble(&options)?;
    let description =
        format!("Overdeck skill pack {} @ {}", recipe.pack, recipe.origin.get(..12).unwrap_or_default());
    let manifest = |skills| {
        let manifest =
            json!({"name": unit.name, "version": unit.hash(), "description": description, "skills": skills});
        File::generated(manifest.to_string())
    };
    let listed =
        recipe.skills.iter().filter(|skill| files.contains_key(&format!("skills/{skill}/{SKILL_FILE}")));
    let listed = listed.map(|skill| format!("./skills/{skill}")).collect();
    files.insert(CLAUDE_MANIFEST.into(), manifest(listed));
    files.insert(CODEX_MANIFEST.into(), manifest(json!("./skills/")));
    if let Some((prepared, _)) = &recipe.prepared {
        files.insert(PREPARED_ROOT.into(), File::generated(format!("{prepared}\n")));
    }
    Ok(Assembled { files, refused })
}

/// Whether the plugin at `dir` has its manifest and every `stride`th skill. Looking at all of them
/// would take as long as the rest of a launch.
pub fn looks_whole(dir: &Utf8Path, recipe: &Recipe, stride: usize) -> bool {
    let has_content = |file: String| dir.join(file).metadata().is_ok_and(|file| file.len() > 0);
    let skills =
        recipe.skills.iter().step_by(stride.max(1)).map(|skill| format!("skills/{skill}/{SKILL_FILE}"));
    skills.chain([CLAUDE_MANIFEST.into()]).all(has_content)
}

/// A unit's files, written out of sight.
pub struct Staged<'a> {
    unit: &'a Unit,
    staging: Staging,
}

impl<'a> Staged<'a> {
    pub fn new(unit: &'a Unit, recipe: &Recipe, tree: &Tree, files: &Files) -> Result<Self> {
        let staging = Staging::inside(&recipe.home.join(&*recipe.pack))?;
        let dir = staging.path().join(unit.hash());
        files.iter().try_for_each(|(path, file)| file.write(tree, &dir.join(path)))?;
        File::generated(serde_json::to_string(recipe)?).write(tree, &staging.path().join(RECIPE))?;
        Ok(Self { unit, staging })
    }

    /// Where a launch beside this one was quicker, its unit stays.
    pub fn publish(self) -> Result<()> {
        self.staging.publish(&self.unit.dir)
    }

    /// A running agent may be using the damaged unit, so that goes only now.
    pub fn replace(self) -> Result<()> {
        match files::remove(&self.unit.dir) {
            // Another launch is mending it too.
            Err(error) if error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::NotFound) => {}
            removed => removed?,
        }
        self.publish()
    }
}
