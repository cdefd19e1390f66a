//! The files that a plugin's allowed code adds to its own directory, such as logs and packages.
//!
//! They belong to the plugin at one commit, while each selection and harness has a unit of its own. So the units
//! exchange them, as hard links, through one directory: `packs/<id>/added/<commit>/<plugin>/`.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use super::plugin::DIRECTORIES;
use super::plugin::layout::{folded, is_manifest_or_code};
use crate::home::Home;
use crate::model::{Built, Files, Plugin, Recipe, Unit};
use crate::names::path::{below, is_markdown, join, leaf, parent};
use crate::skill::{SKILL_FILE, codex};
use crate::sys::disk::{self, Status};
use crate::sys::files;
use crate::sys::lock::Lock;

pub const NODE_MODULES: &str = "node_modules";
/// Beside a unit's recipe: the added files that it had after its last exchange. One that it has lost since was deleted.
const EXCHANGED: &str = "exchanged.json";

/// The places in a unit to which its code may not add. It is one of the unit's launch files.
#[derive(Serialize, Deserialize)]
pub struct Reserved {
    pinned: BTreeSet<String>,
    /// Where a harness looks for skills, and where it takes any Markdown for a document. Both are folded.
    skill_dirs: Vec<String>,
    document_dirs: Vec<String>,
}

impl Reserved {
    pub const FILE: &str = "reserved.json";

    pub fn new(plugin: &Plugin, files: &Files) -> Self {
        let (mut skill_dirs, mut document_dirs) = (Vec::new(), Vec::new());
        let usual = DIRECTORIES.iter().map(|dir| (*dir, *dir));
        let listed = plugin.paths.iter().flat_map(|(key, paths)| paths.iter().map(|path| (&**key, &**path)));
        for (key, dir) in usual.chain(listed) {
            if key == "skills" { &mut skill_dirs } else { &mut document_dirs }.push(folded(dir));
        }
        Self { pinned: files.keys().cloned().collect(), skill_dirs, document_dirs }
    }

    /// `None` for a unit whose code is not allowed, and for a damaged one. Nothing may be added to those.
    pub fn of(unit: &Unit) -> Result<Option<Self>> {
        let stored = disk::read(&unit.launch_dir().join(Self::FILE))?;
        Ok(stored.and_then(|bytes| serde_json::from_slice(&bytes).ok()))
    }

    /// Whether a file at `place` is neither pinned, nor one that a harness would load by itself.
    pub fn allows(&self, place: &str, is_link: bool) -> bool {
        let rest = folded(place);
        let is_in = |dirs: &[String]| dirs.iter().any(|dir| below(&rest, dir).is_some());
        if self.pinned.contains(place) || is_manifest_or_code(place) {
            return false;
        }
        if is_link {
            // It could lead to a whole directory of them.
            let is_aside = rest.contains('/') && !is_in(&self.skill_dirs) && !is_in(&self.document_dirs);
            return is_aside || place.split('/').any(|name| name == NODE_MODULES);
        }

        let is_of_a_skill = leaf(&rest) == folded(SKILL_FILE) || rest.ends_with(codex::FILE);
        let is_loose_skill = is_markdown(&rest) && self.skill_dirs.iter().any(|dir| parent(&rest) == dir);
        let is_skill = is_loose_skill || (is_of_a_skill && (is_in(&self.skill_dirs) || !rest.contains('/')));
        let is_other_document = is_markdown(&rest) && is_in(&self.document_dirs);
        !is_skill && !is_other_document
    }
}

/// Gives each of `units` what its plugin has added to any other unit of that commit.
pub fn gather(home: &Home, units: &[Unit]) -> Result<()> {
    let mut by_pack = BTreeMap::<_, BTreeSet<_>>::new();
    for unit in units.iter().filter(|unit| !unit.is_gathered) {
        if disk::exists(&unit.launch_dir().join(Reserved::FILE))? {
            by_pack.entry(&*unit.pack).or_default().insert(&unit.dir);
        }
    }

    for (pack, wanted) in by_pack {
        for (shared, siblings) in siblings_in(home, pack)? {
            let (ours, others): (Vec<_>, Vec<_>) =
                siblings.iter().partition(|unit| wanted.contains(&unit.dir));
            if !ours.is_empty() && (!others.is_empty() || disk::exists(&shared)?) {
                others.into_iter().chain(ours).try_for_each(|unit| exchange(unit, &shared))?;
            }
        }
    }
    Ok(())
}

/// The units of `pack` to which files may be added, by the directory that they share.
fn siblings_in(home: &Home, pack: &str) -> Result<BTreeMap<Utf8PathBuf, Vec<Unit>>> {
    let mut siblings = BTreeMap::<_, Vec<_>>::new();
    for (_, built) in Unit::all_of(home, pack)? {
        if let Built::From(recipe) = built
            && let Some(shared) = &recipe.added_dir
        {
            siblings.entry(shared.clone()).or_default().push(Unit::of(&recipe)?);
        }
    }
    Ok(siblings)
}

/// Brings each unit of the pack `id` up to date with the shared directory of its plugin.
pub fn exchange_all(home: &Home, id: &str) -> Result<()> {
    for (shared, siblings) in siblings_in(home, id)? {
        siblings.iter().try_for_each(|unit| exchange(unit, &shared))?;
    }
    Ok(())
}

/// Before the unit of `recipe` is deleted.
pub fn keep(recipe: &Recipe) -> Result<()> {
    let Some(shared) = &recipe.added_dir else { return Ok(()) };
    exchange(&Unit::of(recipe)?, shared)
}

/// Runs `replace`, which builds the files of a damaged unit anew, and gives the unit its added files back.
pub fn across_repair(unit: &Unit, recipe: &Recipe, replace: impl FnOnce() -> Result<()>) -> Result<()> {
    // What a damaged unit lacks was not deleted on purpose.
    let forget = || files::remove(&unit.dir.join(EXCHANGED));
    forget()?;
    keep(recipe)?;
    forget()?;
    replace()?;
    keep(recipe)
}

/// Passes on what either side has added, replaced or deleted since the last exchange.
fn exchange(unit: &Unit, shared: &Utf8Path) -> Result<()> {
    let own = unit.files();
    let Some(reserved) = Reserved::of(unit)? else { return Ok(()) };
    if !disk::is_dir(&own)? || (added_in(&own, &reserved)?.is_empty() && !disk::exists(shared)?) {
        return Ok(());
    }

    fs_err::create_dir_all(shared)?;
    let _lock = Lock::directory_briefly(shared)?;
    let record = unit.dir.join(EXCHANGED);
    let before = disk::open_immutable(&record)?.map(std::io::read_to_string).transpose()?;
    // Without a sound record, nothing counts as deleted.
    let before: BTreeSet<String> =
        before.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
    let (here, there) = (added_in(&own, &reserved)?, added_in(shared, &reserved)?);

    let mut after = BTreeSet::new();
    for place in here.keys().chain(there.keys()).collect::<BTreeSet<_>>() {
        let (from, to) = match (here.get(place), there.get(place)) {
            (Some(ours), Some(theirs)) if ours.identity == theirs.identity => {
                after.insert(place);
                continue;
            }
            (Some(ours), Some(theirs)) if ours.modified > theirs.modified => (&*own, shared),
            (Some(_), Some(_)) => (shared, &*own),
            (ours, _) if before.contains(place) => {
                files::remove(&if ours.is_some() { &own } else { shared }.join(place))?;
                continue;
            }
            (Some(_), None) => (&*own, shared),
            (None, _) => (shared, &*own),
        };
        if has_room(to, place)? {
            link(&from.join(place), &to.join(place))?;
            after.insert(place);
        }
    }

    if !after.iter().copied().eq(&before) {
        files::write_cache(&record, serde_json::to_vec(&after)?)?;
    }
    Ok(())
}

/// The files and links under `root` that `reserved` allows, by place.
fn added_in(root: &Utf8Path, reserved: &Reserved) -> Result<BTreeMap<String, Status>> {
    let mut added = BTreeMap::new();
    let mut pending = vec![String::new()];
    while let Some(dir) = pending.pop() {
        for (name, kind) in disk::entries(&root.join(&dir))? {
            let place = join(&dir, &name);
            if kind.is_dir() {
                pending.push(place);
            } else if (kind.is_file() || kind.is_symlink()) && reserved.allows(&place, kind.is_symlink()) {
                let status = disk::link_status(&root.join(&place))?;
                added.insert(place, status);
            }
        }
    }
    Ok(added)
}

/// Not so where a directory is at `place`, or anything else on the way to it.
fn has_room(root: &Utf8Path, place: &str) -> Result<bool> {
    let place = Utf8PathBuf::from(place);
    for dir in place.ancestors().skip(1) {
        let status = disk::link_status(&root.join(dir))?;
        if status.exists() && !status.is_dir() {
            return Ok(false);
        }
    }
    Ok(!disk::link_status(&root.join(place))?.is_dir())
}

fn link(from: &Utf8Path, to: &Utf8Path) -> Result<()> {
    files::remove(to)?;
    fs_err::create_dir_all(to.parent().context("a link needs a directory")?)?;
    Ok(fs_err::hard_link(from, to)?)
}
