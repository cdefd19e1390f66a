//! Building and mending mounts.

use anyhow::Result;
use camino::Utf8Path;
use serde_json::json;

use super::Contents;
use super::assemble::Assembled;
use super::unit::{self, Staged};
use crate::home::Home;
use crate::model::{Journal, MARKETPLACE, Mount, RECIPE, Recipe, Skipped, Unit};
use crate::sys::observe::Observe;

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
    let mut is_whole = files::read(&mount.dir.join(RECIPE)).ok().flatten() == Some(description);
    let stride = recipes.iter().map(|recipe| recipe.skills.len()).sum::<usize>().div_ceil(SAMPLE_SIZE).max(1);
    let mut passed = 0_usize;
    for (unit, recipe) in mount.units.iter().zip(recipes) {
        let first = passed.next_multiple_of(stride) - passed;
        let sample: Vec<_> = recipe.skills.iter().skip(first).step_by(stride).collect();
        passed += recipe.skills.len();
        // The manifest is seen through the mount, which shows that its links are there too.
        if !is_whole || !unit::has_manifest(&mount.plugin(&unit.name)) || !unit::has_skills(unit, &sample) {
            is_whole = false;
            provide(home, unit, recipe, &sample, &load, journal)?;
        }
    }
    if !is_whole && mount.dir.status().exists() {
        link(mount, &mount.dir)?;
    } else if !is_whole {
        let staging = Staging::inside(&home.mounts())?;
        link(mount, staging.path())?;
        staging.publish(&mount.dir)?;
    }
    journal.holds.push(Hold::on(&mount.dir)?);
    Ok(())
}

fn provide<'a>(
    home: &Home,
    unit: &Unit,
    recipe: &Recipe,
    sample: &[&String],
    load: impl Fn(&Recipe) -> Result<&'a Contents>,
    journal: &mut Journal,
) -> Result<()> {
    let is_whole = || unit::has_manifest(&unit.files()) && unit::has_skills(unit, sample);
    let was_there = unit.dir.status().exists();
    if was_there && is_whole() {
        return Ok(());
    }
    let contents = load(recipe)?;
    let Assembled { files, refused } = unit::assemble(home, unit, recipe, contents)?;
    for Skipped { path, reason, .. } in refused {
        journal.warn(format!("{path} of {} is {reason}", recipe.pack));
    }
    let staged = Staged::new(unit, recipe, &contents.tree, &files)?;
    // A launch beside this one may have mended it by now, and its agent is reading the files.
    if was_there && !is_whole() { staged.replace() } else { staged.publish() }
}

/// Writes all that `mount` holds into `dir`, over whatever is there.
pub fn link(mount: &Mount, dir: &Utf8Path) -> Result<()> {
    for (link, target) in mount.units.iter().flat_map(|unit| mount.links_of(unit)) {
        let link = dir.join(link);
        if link.link_target().as_ref() != Some(&target) {
            if link.status().is_dir() && !link.link_status().is_symlink() {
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
