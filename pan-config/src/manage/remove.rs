//! Taking a pack off the machine.

use std::collections::BTreeSet;

use anyhow::Result;

use super::sweep::{Report, Sweep};
use crate::harness::Harness;
use crate::home::Home;
use crate::model::{Built, Mount, Unit};
use crate::names::{PackId, PluginId, SkillId};
use crate::settings::Settings;
use crate::state::{Registry, Trial};
use crate::store::{Cached, plugin_data};
use crate::sys::disk;
use crate::sys::files::{self, temporaries_in};
use crate::sys::lock::Lock;

/// Unregisters `id`, then deletes all that was made from it. After a failure it can be run again.
pub fn remove(settings: &Settings, id: &str) -> Result<Report> {
    let (home, registry) = (&settings.home, Registry::global(settings)?);
    // Such an id never had a directory, and must not be made into a path.
    if let Err(invalid) = PackId::parse(id) {
        return if registry.mentions(id) {
            unregister(settings, id).map(|()| Report::default())
        } else {
            Err(invalid)
        };
    }

    let dir = home.pack(id);

    let units = home.units().join(id);
    let trials = Trial::of_pack(settings, id)?;
    let has_leftovers = disk::exists(dir.path())?
        || disk::exists(&units)?
        || !mounts_with(home, id)?.is_empty()
        || !half_deleted(home)?.is_empty();
    if !registry.mentions(id) && !has_leftovers && trials.is_empty() {
        registry.pack(id)?;
    }

    // These come first, while the registry still says which source is meant.
    plugin_data::record_owners(settings)?;
    trials.iter().try_for_each(|(trial, _)| trial.discard())?;

    let _lock = Cached::lock(home, id)?;
    settings.forget();
    let unpinned = unpin_projects(settings, id);
    settings.delete_trust(id)?;
    unregister(settings, id)?;

    let mut sweep = Sweep::begin(home, false)?;
    sweep.attempt(unpinned);
    let swept = take_built(&mut sweep, home, id);
    sweep.attempt(swept);
    let mut report = sweep.finish();
    // The directory goes last: while it is there, a rerun knows that there is work left.
    if report.failures.is_empty()
        && let Err(error) = files::remove(dir.path())
    {
        report.failures.push(format!("{error:#}"));
    }
    Ok(report)
}

/// Takes the pack's units, and takes it out of every mount and private home.
fn take_built(sweep: &mut Sweep, home: &Home, id: &str) -> Result<()> {
    let mut temporaries = half_deleted(home)?;
    for dir in Mount::all(home)?.into_iter().map(|mount| mount.dir).chain([home.mounts(), home.units()]) {
        temporaries.extend(temporaries_in(&dir)?);
    }
    for dir in temporaries {
        sweep.take("temporary directory", &dir);
    }

    let mut all_names = BTreeSet::from([id.to_owned()]);
    for (mount, names) in mounts_with(home, id)? {
        all_names.extend(names.iter().cloned());
        if Lock::if_free(&mount.dir).is_some() || disk::entries(&mount.plugins())?.len() == names.len() {
            sweep.take("mount", &mount.dir);
            continue;
        }
        // A running agent keeps its other packs.
        for name in names {
            sweep.attempt(files::remove(&mount.unit_links().join(&name)));
            sweep.attempt(files::remove(&mount.plugins().join(&name)));
        }
    }
    sweep.take_dangling_links(home);

    for (_, built) in Unit::all_of(home, id)? {
        if let Built::From(recipe) = built {
            all_names.insert(recipe.name());
        }
    }
    for (harness, dir) in Harness::private_homes(home)? {
        for name in &all_names {
            sweep.attempt(harness.take_out_of(&dir, Some(name)));
        }
    }
    sweep.take("unit", &home.units().join(id));
    Ok(())
}

/// Each with the names of the plugins that it has from the pack `id`.
fn mounts_with(home: &Home, id: &str) -> Result<Vec<(Mount, Vec<String>)>> {
    let mut found = Vec::new();
    for mount in Mount::all(home)? {
        let names = mount.names_from(id)?;
        if !names.is_empty() {
            found.push((mount, names));
        }
    }
    Ok(found)
}

fn unpin_projects(settings: &Settings, id: &str) -> Result<()> {
    let projects = settings.projects()?;
    let mut pinned = projects.0.iter().filter(|project| project.pin(id).is_some());
    pinned.try_for_each(|project| settings.set_project_pin(&project.key, id, None))
}

/// Takes out its entry and its global toggles.
fn unregister(settings: &Settings, id: &str) -> Result<()> {
    settings.edit_config(|config, edit| {
        edit.put(&["skills", "packs", id], None)?;
        edit.put(&["skills", "links", id], None)?;
        let of_plugins = config.overrides.packs.keys().filter(|name| PluginId::pack_of(name) == id);
        for name in of_plugins.map(String::as_str).chain([id]) {
            edit.put(&["skills", "pack_overrides", name], None)?;
        }
        for name in config.overrides.skills.keys().filter(|name| SkillId::is_in(name, id)) {
            edit.put(&["skills", "overrides", name], None)?;
        }
        Ok(())
    })
}

/// What an interrupted `remove` or `gc` had set aside.
fn half_deleted(home: &Home) -> Result<Vec<camino::Utf8PathBuf>> {
    let mut dirs = disk::children(&home.packs())?;
    dirs.retain(|dir| files::name(dir).starts_with(files::TEMPORARY) && Lock::if_free(dir).is_some());
    Ok(dirs)
}
