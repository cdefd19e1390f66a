//! Holding the cache and the mounts against the trusted commit, and repairing them.

use anyhow::{Result, bail};
use camino::Utf8PathBuf;

use super::compare::Comparer;
pub use super::compare::Difference;
use crate::error::{is_io, problem};
use crate::harness::Harness;
use crate::home::Home;
use crate::model::{Built, File, Files, Index, Mount, Recipe, Survey, Tree, Unit};
use crate::settings::PackEntry;
use crate::store::unit::{self, Staged};
use crate::store::{Cached, Contents, edited, mount};
use crate::sys::lock::Lock;
use crate::sys::{disk, files};
use crate::text::Digest;

/// Every way in which what is on disk departs from the trusted commit.
pub fn verify(home: &Home, entry: &PackEntry) -> Result<Vec<Difference>> {
    let _lock = Cached::lock(home, &entry.id)?;
    examine(home, &Cached::open(home, entry)?, false)
}

/// Restores whatever is missing or differs, and returns the differences that it repaired.
pub fn repair(home: &Home, entry: &PackEntry) -> Result<Vec<Difference>> {
    let lock = Cached::lock(home, &entry.id)?;
    if !entry.edits.is_empty() && Cached::open(home, entry).is_err() {
        files::remove(&Cached::at(home, entry).edited_dir())?;
    }
    examine(home, &Cached::restore(home, entry, &lock)?, true)
}

/// Like [`check_ready`], and all that [`verify`] can tell without git: files are held against their survey.
pub fn check_intact(home: &Home, entry: &PackEntry) -> Result<()> {
    check_ready(home, entry)?;
    let (cached, id) = (Cached::open(home, entry)?, &entry.id);
    let damaged = |what| problem(format_args!("{what} is damaged"), "run pan doctor --fix");
    let surveyed = cached.survey()?;
    match cached.read(cached.tree()) {
        Ok(now) if is_same(&surveyed, &now.survey) => {}
        Err(error) if is_io(&error) => return Err(error),
        _ => bail!(damaged(format!("the cache of pack {id}"))),
    }
    match examine_mounts(home, &cached.key, &cached.mountable()?, &mut Comparer::default(), false)?.first() {
        Some(Difference { path, problem }) => {
            bail!(damaged(format!("a mount of pack {id} ({problem}: {path})")))
        }
        None => Ok(()),
    }
}

pub fn check_launch_files(home: &Home) -> Result<()> {
    match launch_files(home, false)?.first() {
        Some(Difference { path, .. }) => {
            bail!(problem(format_args!("the launch file {path} is damaged"), "run pan doctor --fix"))
        }
        None => Ok(()),
    }
}

/// The files that launches stored and that no longer have the content which they are named for.
pub fn launch_files(home: &Home, repair: bool) -> Result<Vec<Difference>> {
    let mut found = Vec::new();
    for path in disk::children(&home.launch_files())? {
        if files::name(&path).starts_with(files::TEMPORARY) || !disk::is_file(&path)? {
            continue;
        }
        let Some(content) = disk::read(&path)? else { continue };
        if path.file_stem() != Some(&Digest::default().add(content).short()) {
            if repair {
                files::remove(&path)?;
            }
            found.push(Difference { path, problem: "modified" });
        }
    }
    Ok(found)
}

/// Whether launches have all that they need of the pack.
pub fn check_ready(home: &Home, entry: &PackEntry) -> Result<()> {
    Cached::open(home, entry)?.check_ready()
}

fn examine(home: &Home, cached: &Cached<'_>, repair: bool) -> Result<Vec<Difference>> {
    // Nothing says what a folder should hold, and its next copy mends a damaged one.
    if cached.entry.is_link() {
        let found = examine_mounts(home, &cached.key, &cached.contents()?, &mut Comparer::default(), repair)?;
        if repair && !is_same(&cached.survey()?, &cached.read(cached.tree())?.survey) {
            let _launches_out = home.lock_out_launches()?;
            cached.discard()?;
        }
        return Ok(found);
    }

    let (staging, omitted) = cached.extract_afresh()?;
    let mut tree = Tree::new(staging.path(), omitted.clone());
    let mut comparer = Comparer::default();
    let mut found = comparer.compare(&tree, &all_files(&tree)?, &cached.extraction())?;
    let mut edited_files = None;
    if !cached.entry.edits.is_empty() {
        let (dir, merges) = edited::stage(&cached.edited_dir(), &cached.entry.edits, &tree)?;
        let expected = Tree::new(dir.path(), Vec::new());
        found.extend(comparer.compare(&expected, &all_files(&expected)?, &cached.edited_dir())?);
        tree = Tree::edited(staging.path(), omitted.clone(), edited::stand_ins(dir.path(), &merges));
        edited_files = Some(dir);
    }

    let mut truth = cached.read(tree)?;
    let (index, survey) = cached.stored();
    let is_wrong = |survey| !is_same(&survey, &truth.survey);
    if index.is_some_and(|index| index != Index::from(&truth.survey)) || survey.is_some_and(is_wrong) {
        found.push(Difference { path: cached.dir.indexes(), problem: "modified" });
    }
    if repair {
        if !found.is_empty() {
            // A mount that was built across the swap could lack files.
            let _launches_out = home.lock_out_launches()?;
            cached.install(staging, &omitted)?;
            edited_files.take().map_or(Ok(()), |dir| dir.publish(&cached.edited_dir()))?;
        }
        truth = Cached::open(home, cached.entry)?.contents()?;
    }
    if let Some(runtime) = cached.runtime() {
        if repair {
            runtime.prepare()?
        } else {
            runtime.require_prepared()?
        }
        truth.tree = Tree::new(&runtime.prepared_dir(), Vec::new());
    }
    found.extend(examine_mounts(home, &cached.key, &truth, &mut comparer, repair)?);
    Ok(found)
}

fn all_files(tree: &Tree) -> Result<Files> {
    Ok(tree.files_under("")?.into_iter().map(|path| (path.clone(), File::copy_of(&path))).collect())
}

/// A commit that Overdeck extracted has no record of its submodules, so `skipped` may differ.
fn is_same(a: &Survey, b: &Survey) -> bool {
    a.skills == b.skills
        && a.plugins == b.plugins
        && a.linked_digest == b.linked_digest
        && a.format_2_digest == b.format_2_digest
}

fn examine_mounts(
    home: &Home,
    origin: &str,
    truth: &Contents,
    comparer: &mut Comparer,
    repair: bool,
) -> Result<Vec<Difference>> {
    // Keeps gc from taking a mount while it is being looked at.
    let _mounts = Lock::shared_briefly(&home.packs());

    let mut found = Vec::new();
    let (mounts, mut own) = (Mount::all(home)?, Vec::new());
    for (dir, built) in Unit::all_of(home, &truth.id)? {
        match built {
            Built::From(recipe) if recipe.origin == origin && recipe.home == home.root() => {
                found.extend(examine_unit(home, &mounts, &recipe, truth, comparer, repair)?);
                own.push(dir);
            }
            Built::From(_) | Built::Retired => {}
            Built::Damaged => found.push(discard_if(repair, dir)?),
        }
    }
    for mount in &mounts {
        found.extend(examine_links(mount, &truth.id, &own, repair)?);
    }
    Ok(found)
}

/// For what has lost its recipe. The next launch that wants it builds it again.
fn discard_if(repair: bool, dir: Utf8PathBuf) -> Result<Difference> {
    if repair {
        files::remove(&dir)?;
    }
    Ok(Difference { path: dir, problem: "modified" })
}

fn examine_unit(
    home: &Home,
    mounts: &[Mount],
    recipe: &Recipe,
    truth: &Contents,
    comparer: &mut Comparer,
    repair: bool,
) -> Result<Vec<Difference>> {
    let unit = Unit::of(recipe)?;
    let unit::UnitFiles { files: expected, launch_files, reserved, .. } =
        unit::assemble(&unit, recipe, truth)?;
    let users: Vec<_> = mounts.iter().filter(|mount| mount.units.contains(&unit)).collect();
    // By the path that an agent was given, if that still leads there.
    let identity = disk::status(&unit.files())?.identity;
    let mut dir = unit.files();
    for path in users.iter().map(|mount| mount.plugin(&unit.name)) {
        if disk::status(&path)?.identity == identity {
            dir = path;
            break;
        }
    }
    let mut found = comparer.compare_but_added(&truth.tree, &expected, reserved.as_ref(), &dir)?;
    found.extend(comparer.compare(&truth.tree, &launch_files, &unit.launch_dir())?);
    if repair && !found.is_empty() {
        let staged = Staged::new(&unit, recipe, &truth.tree, &expected)?;
        staged.with_launch_files(&truth.tree, &launch_files)?.replace()?;
    }
    let mut copies = Vec::new();
    for (harness, dir) in Harness::private_homes(home)? {
        copies.extend(users.iter().filter_map(|mount| harness.copy_in(&dir, mount, &unit)));
    }
    for copy in copies {
        if !disk::exists(&copy)? {
            continue;
        }
        let differences = comparer.compare_but_added(&truth.tree, &expected, reserved.as_ref(), &copy)?;
        if repair && !differences.is_empty() {
            // It is made again at launch.
            files::remove(&copy)?;
        }
        found.extend(differences);
    }
    Ok(found)
}

/// Checks the links of `mount` to the units at `own`, which are of the pack `id`.
fn examine_links(mount: &Mount, id: &str, own: &[Utf8PathBuf], repair: bool) -> Result<Vec<Difference>> {
    if mount.has_lost_its_recipe()? {
        return Ok(vec![discard_if(repair, mount.dir.clone())?]);
    }
    // A pack that `remove` took out of a held mount is put back by the next launch.
    let present = mount.names_from(id)?;
    let units = mount.units.iter().filter(|unit| own.contains(&unit.dir) && present.contains(&unit.name));
    let mut found = Vec::new();
    for (link, target) in units.flat_map(|unit| mount.links_of(unit)) {
        let path = mount.dir.join(link);
        if disk::link_target(&path)? != Some(target) {
            found.push(Difference { path, problem: "missing" });
        }
    }
    if repair && !found.is_empty() {
        mount::link(mount, &mount.dir)?;
    }
    Ok(found)
}
