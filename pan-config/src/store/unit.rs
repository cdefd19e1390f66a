//! Building and mending units.

use std::{fs, io};

use anyhow::{Context, Result};
use camino::Utf8Path;
use serde_json::json;

use super::Contents;
use super::added::{self, NODE_MODULES, Reserved};
use super::assemble::{Assembled, Options};
use super::manifest::{CLAUDE_MANIFEST, CODEX_MANIFEST};
use crate::harness::Harness;
use crate::model::{FOR_LAUNCH, File, Files, LAUNCH_DIR, PREPARED_ROOT, RECIPE, Recipe, Skipped, Tree, Unit};
use crate::names::path::join;
use crate::skill::SKILL_FILE;
use crate::sys::disk;
use crate::sys::files::Staging;

/// Among a whole plugin's launch files: the places of the files that were written for the harness to load.
const LOADED: &str = "loaded.json";

/// What a unit holds.
pub struct UnitFiles {
    /// By their place in [`Unit::files`].
    pub files: Files,
    /// By their place in [`Unit::launch_dir`].
    pub launch_files: Files,
    /// If its code may add files to it, where not.
    pub reserved: Option<Reserved>,
    /// The documents that the guard did not pass.
    pub refused: Vec<Skipped>,
}

pub fn assemble(unit: &Unit, recipe: &Recipe, contents: &Contents) -> Result<UnitFiles> {
    let Assembled { files: all, refused } = contents.assemble(&options(unit, recipe))?;

    let mut files = Files::new();
    let mut launch_files = Files::new();
    for (place, file) in all {
        match place.strip_prefix(FOR_LAUNCH) {
            Some(place) => launch_files.insert(place.to_owned(), file),
            None => files.insert(place, file),
        };
    }

    if recipe.is_gathered {
        add_manifests(unit, recipe, &mut files);
    } else {
        let loaded = serde_json::to_string(&loaded_places(&files, &launch_files))?;
        launch_files.insert(LOADED.into(), File::generated(loaded));
    }
    let plugin = contents.survey.plugins.iter().find(|plugin| plugin.name == recipe.plugin);
    let reserved = plugin.filter(|_| recipe.added_dir.is_some()).map(|plugin| Reserved::new(plugin, &files));
    if let Some(reserved) = &reserved {
        launch_files.insert(Reserved::FILE.into(), File::generated(serde_json::to_string(reserved)?));
    }
    Ok(UnitFiles { files, launch_files, reserved, refused })
}

fn options(unit: &Unit, recipe: &Recipe) -> Options {
    Options {
        skills: recipe.skills.clone(),
        manual: recipe.manual.clone(),
        parts_off: recipe.parts_off.clone(),
        allow_code: recipe.allow_code,
        allow_own_code: recipe.allow_own_code,
        qualified: recipe.qualified,
        plugin_dir: unit.files().into(),
        fills_in_paths: recipe.fills_in_paths,
        plugin: Some(recipe.plugin.clone()),
        translated_for: recipe.translated_for.as_deref().and_then(Harness::named),
        adapted_for: recipe.adapted_for.as_deref().and_then(Harness::named),
        has_session_parts: recipe.has_session_parts,
        data_dir: recipe.data_dir.to_string(),
        option_texts: recipe.options.clone(),
        source: recipe.source.clone(),
        home: recipe.home.clone(),
    }
}

/// Every file that a harness acts on is written anew, and the others are copies.
fn loaded_places(files: &Files, launch_files: &Files) -> Vec<String> {
    let mut places = Vec::new();
    for (prefix, files) in [("", files), (FOR_LAUNCH, launch_files)] {
        for (place, file) in files {
            if file.text.as_ref().is_some_and(|text| !text.is_empty()) {
                places.push(format!("{prefix}{place}"));
            }
        }
    }
    places
}

fn add_manifests(unit: &Unit, recipe: &Recipe, files: &mut Files) {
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
}

pub fn has_manifest(plugin: &Utf8Path) -> Result<bool> {
    has_content(&plugin.join(CLAUDE_MANIFEST))
}

/// Which of a unit's files a launch looks at for damage: one in every `stride`, from the `first`.
#[derive(Clone, Copy)]
pub struct Sample {
    pub first: usize,
    pub stride: usize,
}

/// Whether the sampled skills, or in a whole plugin the sampled documents and parts, are there.
pub fn has_sample(unit: &Unit, recipe: &Recipe, sample: Sample) -> Result<bool> {
    // Each unit costs a launch one look at least, for its manifest. Most need no more.
    if sample.stride > 1 && sample.first >= recipe.skills.len() {
        return Ok(true);
    }

    let places: Vec<String> = if recipe.is_gathered {
        recipe.skills.iter().map(|skill| format!("skills/{skill}/{SKILL_FILE}")).collect()
    } else {
        let list =
            disk::open_immutable(&unit.launch_dir().join(LOADED))?.map(io::read_to_string).transpose()?;
        let Ok(places) = serde_json::from_str(&list.unwrap_or_default()) else { return Ok(false) };
        places
    };

    for place in places.iter().skip(sample.first).step_by(sample.stride) {
        if !has_content(&unit.files().join(place))? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn has_content(file: &Utf8Path) -> Result<bool> {
    Ok(disk::status(file)?.size > Some(0))
}

/// The places of the files that were written since `unit` was built and may not be, if its harness lets an agent do that.
pub fn written_since_built(unit: &Unit, recipe: &Recipe) -> Result<Vec<String>> {
    let harness = recipe.adapted_for.as_deref().and_then(Harness::named);
    if !harness.is_some_and(|harness| harness.facts().writes_where_it_reads) {
        return Ok(Vec::new());
    }

    // The recipe is the last file to be written.
    let built = disk::status(&unit.dir.join(RECIPE))?.modified;
    let reserved = if recipe.added_dir.is_some() { Reserved::of(unit)? } else { None };
    let root = unit.files();
    let mut written = Vec::new();
    let mut pending = vec![String::new()];
    while let Some(dir) = pending.pop() {
        for (name, kind) in disk::entries(&root.join(&dir))? {
            let place = join(&dir, &name);
            let is_allowed = reserved.as_ref().is_some_and(|it| it.allows(&place, kind.is_symlink()));
            if is_allowed && (!kind.is_dir() || place == NODE_MODULES) {
                continue;
            }
            if kind.is_dir() {
                pending.push(place);
            } else if disk::status(&root.join(&place))?.modified > built {
                written.push(place);
            }
        }
    }
    Ok(written)
}

/// A unit's files, written out of sight.
pub struct Staged<'a> {
    unit: &'a Unit,
    recipe: &'a Recipe,
    staging: Staging,
}

impl<'a> Staged<'a> {
    pub fn new(unit: &'a Unit, recipe: &'a Recipe, tree: &Tree, files: &Files) -> Result<Self> {
        let staging = Staging::inside(&recipe.parent())?;
        write_all(tree, files, &staging.path().join(unit.hash()))?;
        File::generated(serde_json::to_string(recipe)?).write(tree, &staging.path().join(RECIPE))?;
        Ok(Self { unit, recipe, staging })
    }

    pub fn with_launch_files(self, tree: &Tree, files: &Files) -> Result<Self> {
        write_all(tree, files, &self.staging.path().join(LAUNCH_DIR))?;
        Ok(self)
    }

    /// Where a launch beside this one was quicker, its unit stays.
    pub fn publish(self) -> Result<()> {
        self.staging.publish(&self.unit.dir)
    }

    /// A running agent may be using the damaged files, so they go only now. A recipe stays
    /// throughout, which lets `sync` finish what a crash interrupts.
    pub fn replace(self) -> Result<()> {
        let (staged_recipe, recipe) = (self.staging.path().join(RECIPE), self.unit.dir.join(RECIPE));
        self.swap(LAUNCH_DIR)?;
        added::across_repair(self.unit, self.recipe, || self.swap(self.unit.hash()))?;
        // Last, since its time vouches for the files.
        fs::rename(staged_recipe, recipe).with_context(|| format!("cannot mend {}", self.unit.dir))
    }

    /// Puts the staged directory `name`, if there is one, in the place of the unit's.
    fn swap(&self, name: &str) -> Result<()> {
        let (staged, current) = (self.staging.path().join(name), self.unit.dir.join(name));
        if !disk::exists(&staged)? {
            return Ok(());
        }

        // Another launch may be mending it too.
        let tolerating = |expected: io::ErrorKind, moved: io::Result<()>| match moved {
            Err(error) if error.kind() != expected => {
                Err(error).with_context(|| format!("cannot mend {}", self.unit.dir))
            }
            _ => Ok(()),
        };
        let aside = self.staging.path().join(format!("damaged-{name}"));
        tolerating(io::ErrorKind::NotFound, fs::rename(&current, aside))?;
        tolerating(io::ErrorKind::DirectoryNotEmpty, fs::rename(staged, current))
    }
}

fn write_all(tree: &Tree, files: &Files, dir: &Utf8Path) -> Result<()> {
    files.iter().try_for_each(|(place, file)| file.write(tree, &dir.join(place)))
}
