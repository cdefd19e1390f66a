//! Building and mending mounts.

use anyhow::Result;
use camino::Utf8Path;
use serde_json::json;

use super::Contents;
use super::unit::{self, Sample, Staged, UnitFiles};
use crate::home::Home;
use crate::model::{Journal, MARKETPLACE, Mount, RECIPE, Recipe, Skipped, Unit};
use crate::names::path::leaf;
use crate::skill::SKILL_FILE;
use crate::sys::disk;
use crate::sys::files::{self, Staging};
use crate::sys::lock::Hold;

const MARKETPLACE_FILE: &str = ".agents/plugins/marketplace.json";
/// How many skills of a mount a launch looks at for damage. All would take as long as the rest of it.
const SAMPLE_SIZE: usize = 12;

/// Builds or mends `mount` if need be, and holds it. `recipes` are those of its units, and `load`
/// gives a pack's files. The caller shares the lock on `packs/`.
pub fn hold<'a>(
    home: &Home,
    mount: &Mount,
    recipes: &[&Recipe],
    load: impl Fn(&Recipe) -> Result<&'a Contents>,
    journal: &mut Journal,
) -> Result<()> {
    let description = serde_json::to_vec(&mount.units)?;
    // A recipe that cannot be read is written anew, like any other damage.
    let mut is_linked = disk::read(&mount.dir.join(RECIPE)).is_ok_and(|stored| stored == Some(description));

    let skills: usize = recipes.iter().map(|recipe| recipe.skills.len()).sum();
    let stride = skills.div_ceil(SAMPLE_SIZE).max(1);
    let mut passed = 0_usize;
    for (unit, recipe) in mount.units.iter().zip(recipes) {
        let sample = Sample { first: passed.next_multiple_of(stride) - passed, stride };
        passed += recipe.skills.len();

        // The manifest is seen through the mount, which shows that its links are there too.
        is_linked = is_linked && unit::has_manifest(&mount.plugin(&unit.name))?;
        let is_sound = is_linked
            && unit::has_sample(unit, recipe, sample)?
            && unit::written_since_built(unit, recipe)?.is_empty();
        if !is_sound {
            provide(unit, recipe, sample, &load, journal)?;
        }
    }

    if !is_linked && disk::exists(&mount.dir)? {
        link(mount, &mount.dir)?;
    } else if !is_linked {
        let staging = Staging::inside(&home.mounts())?;
        link(mount, staging.path())?;
        staging.publish(&mount.dir)?;
    }
    journal.holds.push(Hold::on(&mount.dir)?);
    Ok(())
}

/// Builds `unit`, or mends it, unless it is sound.
fn provide<'a>(
    unit: &Unit,
    recipe: &Recipe,
    sample: Sample,
    load: impl Fn(&Recipe) -> Result<&'a Contents>,
    journal: &mut Journal,
) -> Result<()> {
    // Whether nothing is missing, and nothing has been written where it `matters`.
    let is_sound = |matters: &dyn Fn(&String) -> bool| -> Result<bool> {
        Ok(unit::has_manifest(&unit.files())?
            && unit::has_sample(unit, recipe, sample)?
            && !unit::written_since_built(unit, recipe)?.iter().any(matters))
    };
    let was_there = disk::exists(&unit.dir)?;
    if was_there && is_sound(&|_| true)? {
        return Ok(());
    }

    let contents = load(recipe)?;
    let UnitFiles { files, launch_files, refused, .. } = unit::assemble(unit, recipe, contents)?;
    // The allowed code of a gathered skill may keep files of its own beside it, such as its packages.
    let matters = |place: &String| {
        !(recipe.allow_code && recipe.is_gathered)
            || files.contains_key(place)
            || unicase::eq(leaf(place), SKILL_FILE)
    };
    if was_there && is_sound(&matters)? {
        return Ok(());
    }

    for Skipped { path, reason, .. } in refused {
        journal.warn(format!("{path} of {} is {reason}", recipe.pack));
    }
    let tree = &contents.tree;
    let staged = Staged::new(unit, recipe, tree, &files)?.with_launch_files(tree, &launch_files)?;
    // A launch beside this one may have mended it by now, and its agent is reading the files.
    if was_there && !is_sound(&matters)? { staged.replace() } else { staged.publish() }
}

/// Writes all that `mount` holds into `dir`, over whatever is there.
pub fn link(mount: &Mount, dir: &Utf8Path) -> Result<()> {
    for (link, target) in mount.units.iter().flat_map(|unit| mount.links_of(unit)) {
        let link = dir.join(link);
        if disk::link_target(&link)?.as_ref() != Some(&target) {
            if disk::link_status(&link)?.is_dir() {
                files::remove(&link)?;
            }
            files::symlink(&target, &link)?;
        }
    }
    let entry = |Unit { name, .. }: &Unit| json!({"name": name, "source": {"source": "local", "path": format!("./plugins/{name}/{}", mount.hash())}});
    let marketplace =
        json!({"name": MARKETPLACE, "plugins": mount.units.iter().map(entry).collect::<Vec<_>>()});
    files::write_cache(&dir.join(MARKETPLACE_FILE), marketplace.to_string())?;
    files::write_cache(&dir.join(RECIPE), serde_json::to_vec(&mount.units)?)
}
