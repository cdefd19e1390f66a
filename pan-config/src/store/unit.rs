//! Building and mending units.

use std::{fs, io};

use anyhow::{Context, Result};
use camino::Utf8Path;
use serde_json::json;

use super::Contents;
use super::assemble::{Assembled, Options};
use crate::harness::Harness;
use crate::home::Home;
use crate::model::{File, Files, PREPARED_ROOT, RECIPE, Recipe, Tree, Unit};
use crate::skill::SKILL_FILE;
use crate::sys::files::Staging;
use crate::sys::observe::Observe;

pub const CLAUDE_MANIFEST: &str = ".claude-plugin/plugin.json";
pub const CODEX_MANIFEST: &str = ".codex-plugin/plugin.json";

/// What `unit` holds.
pub fn assemble(home: &Home, unit: &Unit, recipe: &Recipe, contents: &Contents) -> Result<Assembled> {
    let plugin = recipe.plugin.as_ref();
    let options = Options {
        skills: recipe.skills.clone(),
        allow_code: recipe.allow_code,
        qualified: recipe.qualified,
        plugin_dir: unit.files().into(),
        fills_in_paths: recipe.fills_in_paths,
        plugin: plugin.map(|plugin| plugin.name.clone()),
        translated_for: plugin.and_then(|plugin| Harness::named(plugin.translated_for.as_ref()?)),
        adapted_for: recipe.adapted_for.as_deref().and_then(Harness::named),
        has_session_parts: plugin.is_some_and(|plugin| plugin.is_on),
        data_dir: home.plugin_data().into(),
    };
    if unit.is_whole {
        return contents.assemble(&options);
    }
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

pub fn has_manifest(plugin: &Utf8Path) -> bool {
    has_content(&plugin.join(CLAUDE_MANIFEST))
}

/// A whole plugin passes: it has a layout of its own, which only its survey knows.
pub fn has_skills(unit: &Unit, skills: &[&String]) -> bool {
    unit.is_whole
        || skills.iter().all(|skill| has_content(&unit.files().join(format!("skills/{skill}/{SKILL_FILE}"))))
}

fn has_content(file: &Utf8Path) -> bool {
    file.status().size > Some(0)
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

    /// A running agent may be using the damaged files, so they go only now. The recipe stays
    /// throughout, which lets `sync` finish what a crash interrupts.
    pub fn replace(self) -> Result<()> {
        let staged = self.staging.path();
        fs::rename(staged.join(RECIPE), self.unit.dir.join(RECIPE))?;
        let tolerating = |expected: io::ErrorKind, moved: io::Result<()>| match moved {
            Err(error) if error.kind() != expected => {
                Err(error).with_context(|| format!("cannot mend {}", self.unit.dir))
            }
            _ => Ok(()),
        };
        // Another launch may be mending it too.
        tolerating(io::ErrorKind::NotFound, fs::rename(self.unit.files(), staged.join("damaged")))?;
        tolerating(
            io::ErrorKind::DirectoryNotEmpty,
            fs::rename(staged.join(self.unit.hash()), self.unit.files()),
        )
    }
}
