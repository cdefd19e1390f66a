//! The one answer to what an agent gets. A launch mounts it, and [`crate::listing`] shows it.
//!
//! Nothing here fails. A part that cannot be had becomes a warning in the [`Journal`].

mod agent;
mod installed;
pub mod namesakes;
mod native;
mod plugins;
mod resolution;
mod special;
mod vendored;

pub use agent::Agent;
use anyhow::{Context, Result};
pub use resolution::Outcome;
pub(crate) use resolution::{Plugin, Resolution};

use crate::error::one_line;
use crate::harness::NO_PACKS;
use crate::model::{Journal, Mount, Recipe, Unit};
use crate::store::mount;
use crate::workspace::Workspace;

/// To build the mount, the caller shares the lock on `packs/` until it has stored all of its files.
pub(crate) fn resolve<'w>(
    workspace: &'w Workspace<'_>,
    agent: &Agent,
    journal: &mut Journal,
) -> Resolution<'w> {
    journal.warnings.extend(workspace.registry.warnings.iter().chain(&workspace.warnings).cloned());

    let mut resolution = plugins::toggled_on(workspace, agent.harness, journal);
    namesakes::among_ours(&mut resolution);

    let adopted =
        if resolution.plugins.is_empty() { Ok(Default::default()) } else { workspace.settings.adopted() };
    let adopted = journal.attempt("adopted copies not hidden", adopted).unwrap_or_default();
    let placed = installed::switch(workspace, agent, &mut resolution).and_then(|installed| {
        namesakes::beside_installed(
            &mut resolution,
            &installed,
            &adopted,
            agent.harness,
            &workspace.scope,
            journal,
        )
    });
    // Any plugin of ours could have the name of an installed one, and stop its hooks.
    if let Err(error) = placed {
        give_up_on_packs(&mut resolution, &error, journal);
    }

    let copies = journal
        .attempt("vendored skills may arrive twice", vendored::copies(workspace, agent))
        .unwrap_or_default();
    vendored::make_way(&copies, agent, &mut resolution);

    // Those that can cost a pack its place are asked first, and the others see what was mounted.
    special::ask(workspace, agent, |facts| !facts.needs.is_empty(), &mut resolution, journal);
    match mount(workspace, agent, &resolution, journal) {
        Ok(mount) => resolution.mount = mount,
        Err(error) => give_up_on_packs(&mut resolution, &error, journal),
    }
    resolution.forget_unmounted_packs();
    special::ask(workspace, agent, |facts| facts.needs.is_empty(), &mut resolution, journal);

    vendored::hide(&copies, workspace, agent, &mut resolution);
    native::hide(workspace, agent, &adopted, &mut resolution, journal);
    resolution
}

fn mount(
    workspace: &Workspace<'_>,
    agent: &Agent,
    resolution: &Resolution<'_>,
    journal: &mut Journal,
) -> Result<Option<Mount>> {
    let recipes: Vec<_> = resolution.mounted().map(|plugin| &plugin.recipe).collect();
    if recipes.is_empty() || !agent.builds_mount {
        return Ok(None);
    }

    let home = &workspace.settings.home;
    let mount = Mount::of(home, recipes.iter().copied().map(Unit::of).collect::<Result<_>>()?)?;
    let files_of = |recipe: &Recipe| {
        let plugin = resolution.mounted().find(|plugin| std::ptr::eq(&plugin.recipe, recipe));
        plugin.context("a unit of no pack")?.pack.mountable()
    };
    mount::hold(home, &mount, &recipes, files_of, journal)?;
    Ok(Some(mount))
}

fn give_up_on_packs(resolution: &mut Resolution<'_>, error: &anyhow::Error, journal: &mut Journal) {
    journal.warn_about(NO_PACKS, error);
    resolution.leave_out(|_| Some(one_line(error)));
    resolution.packs.clear();
    resolution.replaced.clear();
    resolution.contributions.retain(|contribution| contribution.bound_to.is_none());
}
