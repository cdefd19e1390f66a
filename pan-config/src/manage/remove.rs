//! Taking a pack off the machine.

use std::collections::BTreeSet;

use anyhow::Result;

use super::sweep::{Report, Sweep};
use crate::harness::Harness;
use crate::home::Home;
use crate::model::{Mount, Unit};
use crate::names::{PackId, PluginId, SkillId};
use crate::settings::{Config, Projects, Trust};
use crate::state::Registry;
use crate::store::Cached;
use crate::sys::files::{self, temporaries_in};
use crate::sys::lock::Lock;

/// Unregisters `id`, then deletes all that was made from it. After a failure it can be run again.
pub fn remove(home: &Home, id: &str) -> Result<Report> {
    let registry = Registry::load_global(home)?;
    let unregister = || {
        Config::update(home, |config, edit| {
            edit.put(&["skills", "packs", id], None)?;
            let of_plugins = config
                .overrides
                .packs
                .keys()
                .map(String::as_str)
                .filter(|name| PluginId::pack_of(name) == id);
            of_plugins
                .chain([id])
                .try_for_each(|name| edit.put(&["skills", "pack_overrides", name], None))?;
            let is_its = |name: &&String| SkillId::is_in(name, id);
            config
                .overrides
                .skills
                .keys()
                .filter(is_its)
                .try_for_each(|name| edit.put(&["skills", "overrides", name], None))
        })
    };
    // Such an id never had a directory, and must not be made into a path.
    if let Err(invalid) = PackId::parse(id) {
        return if registry.mentions(id) { unregister().map(|()| Report::default()) } else { Err(invalid) };
    }
    let dir = home.pack(id);
    let holds_it = |mount: &Mount| !mount.names_from(id).is_empty();
    let units = home.units().join(id);
    let has_leftovers = dir.path().exists()
        || units.exists()
        || Mount::all(home).iter().any(holds_it)
        || !half_deleted(home).is_empty();
    if !registry.mentions(id) && !has_leftovers {
        registry.pack(id)?;
    }

    let _lock = Cached::lock(home, id)?;
    for project in
        Projects::load(home).unwrap_or_default().0.iter().filter(|project| project.pin(id).is_some())
    {
        project.set_pin(home, id, None)?;
    }
    files::remove(&Trust::path(home, id))?;
    unregister()?;
    let mut sweep = Sweep::begin(home, false)?;
    let mount_dirs = Mount::all(home).into_iter().map(|mount| mount.dir).chain([home.mounts(), home.units()]);
    for dir in half_deleted(home).into_iter().chain(mount_dirs.flat_map(|dir| temporaries_in(&dir))) {
        sweep.take("temporary directory", &dir);
    }
    for mount in Mount::all(home).iter().filter(|mount| holds_it(mount)) {
        let names = mount.names_from(id);
        if Lock::if_free(&mount.dir).is_some() || files::children(&mount.plugins()).len() == names.len() {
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
    let built = Unit::all_of(home, id).into_iter().filter_map(|(_, recipe)| Unit::of(&recipe?).ok());
    let names: BTreeSet<_> = built.map(|unit| unit.name).chain([id.to_owned()]).collect();
    for (harness, dir) in Harness::private_homes(home) {
        for name in &names {
            sweep.attempt(harness.take_out_of(&dir, Some(name)));
        }
    }
    sweep.take("unit", &units);
    let mut report = sweep.finish();
    // The directory goes last: while it is there, a rerun knows that there is work left.
    if report.failures.is_empty()
        && let Err(error) = files::remove(dir.path())
    {
        report.failures.push(format!("{error:#}"));
    }
    Ok(report)
}

/// What an interrupted `remove` or `gc` had set aside.
fn half_deleted(home: &Home) -> Vec<camino::Utf8PathBuf> {
    let mut dirs = files::children(&home.packs());
    dirs.retain(|dir| files::name(dir).starts_with(files::TEMPORARY) && Lock::if_free(dir).is_some());
    dirs
}
