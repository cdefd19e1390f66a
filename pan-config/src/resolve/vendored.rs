//! Keeping a skill from arriving twice where the checkout has a copy from `pan vendor`.
//!
//! The record only says where to look. A copy counts once its bytes are those that a trusted pin makes.

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use super::{Agent, Outcome, Resolution};
use crate::error::is_io;
use crate::model::PartKind;
use crate::names::PackId;
use crate::names::path::below;
use crate::settings::edits::EditLevel;
use crate::settings::vendored::{Chosen, DIRECTORIES, SHARED, Selection, Vendored};
use crate::settings::{PackEntry, Settings, TeamFile};
use crate::state::{Registry, Source};
use crate::store::Cached;
use crate::store::vendor::fingerprint_at;
use crate::sys::{disk, files};
use crate::workspace::Workspace;

/// One that the harness finds, and that no other skill shares its name with.
pub(super) struct Copy {
    /// Of its directory.
    name: String,
    pack: PackId,
    of: Chosen,
}

pub(super) fn copies(workspace: &Workspace<'_>, agent: &Agent) -> Result<Vec<Copy>> {
    let root = workspace.scope.team_root();
    if workspace.packs.is_empty() || !disk::exists(&TeamFile::path(&root))? {
        return Ok(Vec::new());
    }

    let (mut copies, mut dirs) = (Vec::new(), Vec::new());
    for selection in Vendored::read(&root)?.into_iter().flat_map(|record| record.packs) {
        dirs.extend(true_copies(workspace.settings, &root, &selection)?);
        let Selection { id, skills, .. } = selection;
        copies.extend(
            skills
                .into_iter()
                .map(|(name, of)| Copy { name, pack: id.clone(), of })
                .filter(|copy| dirs.iter().any(|dir| files::name(dir) == copy.name)),
        );
    }

    let found = agent
        .native_skills(workspace)
        .found_only_at(&Vec::from_iter(dirs.iter().map(Utf8PathBuf::as_path)))?;
    copies.retain(|copy| found.contains(&copy.name));
    Ok(copies)
}

/// The real paths of the skills of `selection` that are under `root` as a trusted pin makes them.
fn true_copies(settings: &Settings, root: &Utf8Path, selection: &Selection) -> Result<Vec<Utf8PathBuf>> {
    let Some(entry) = trusted(settings, selection)? else { return Ok(Vec::new()) };
    let expected = match Cached::open(&settings.home, &entry)
        .and_then(|cached| cached.vendored_fingerprints(selection))
    {
        Err(error) if !is_io(&error) => return Ok(Vec::new()),
        expected => expected?,
    };
    let matches = |dir: &Utf8Path, name: &str| -> Result<bool> {
        for (place, fingerprint) in expected.iter().filter(|(place, _)| below(place, name).is_some()) {
            if fingerprint_at(&dir.join(place))?.as_ref() != Some(fingerprint) {
                return Ok(false);
            }
        }
        Ok(true)
    };

    let mut found = Vec::new();
    for dir in DIRECTORIES.map(|dir| files::real_path(&root.join(dir))) {
        let mut names = Vec::new();
        for name in selection.skills.keys() {
            // A link counts as what it leads to.
            if disk::link_status(&dir.join(name))?.is_dir() && matches(&dir, name)? {
                names.push(dir.join(name));
            }
        }
        if !names.is_empty() && matches(&dir, SHARED)? {
            found.extend(names);
        }
    }
    Ok(found)
}

fn trusted(
    settings: &Settings,
    Selection { id, commit, read_options, edits, .. }: &Selection,
) -> Result<Option<PackEntry>> {
    let is_it = |entry: &PackEntry| {
        !entry.is_link() && entry.commit == *commit && entry.read_options == *read_options
    };
    let Some(mut entry) = Registry::trust(settings, id)?.approved.into_iter().find(is_it) else {
        return Ok(None);
    };
    for digest in edits {
        let Some(edit) = settings.edits(&entry.url, &EditLevel::Team(digest.clone()))?.pop() else {
            return Ok(None);
        };
        entry.edits.push(edit?);
    }
    entry.edits.iter_mut().for_each(|edit| edit.versions.truncate(1));
    Ok(Some(entry))
}

/// Before the mount, for a harness that cannot hide a project's skill: the copy serves in place of ours.
pub(super) fn make_way(copies: &[Copy], agent: &Agent, resolution: &mut Resolution<'_>) {
    for plugin in resolution.plugins.iter_mut().filter(|_| !agent.harness.hides_project_skills()) {
        let recipe = &mut plugin.recipe;
        let has_a_copy =
            |name: &String| copies.iter().any(|copy| copy.pack == recipe.pack && copy.of.name == *name);
        (plugin.vendored, recipe.skills) =
            std::mem::take(&mut recipe.skills).into_iter().partition(has_a_copy);
        recipe.manual.retain(|name| !plugin.vendored.contains(name));
    }
}

/// After the mount: a copy is hidden where ours arrives, and where the user has turned that off.
pub(super) fn hide(
    copies: &[Copy],
    workspace: &Workspace<'_>,
    agent: &Agent,
    resolution: &mut Resolution<'_>,
) {
    let levels = workspace.levels.in_harness(agent.harness.name());
    for Copy { name, pack, of } in copies {
        let kind = if of.command { PartKind::Command } else { PartKind::Skill };
        let is_mounted =
            resolution.mounted().any(|it| it.recipe.pack == *pack && it.recipe.skills.contains(&of.name));
        let toggle = levels.pack_skill(pack, &of.name, false);

        let why = if is_mounted && !agent.harness.facts().lacks.contains(&kind) {
            format!("it is a vendored copy, and the pack {pack} brings it")
        } else if !toggle.enabled && (toggle.source != Source::Default || workspace.group.is_some()) {
            format!("it is a vendored copy of {pack}/{}, which is {toggle}", of.name)
        } else {
            continue;
        };
        resolution.native.insert(name.clone(), Outcome::against(levels.native_skill(name), why));
    }
}
