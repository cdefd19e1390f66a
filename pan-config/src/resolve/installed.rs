//! What the toggles make of the plugins that the harness has installed.

use anyhow::Result;

use super::{Agent, Resolution};
use crate::harness::Installed;
use crate::sys::log::debug;
use crate::workspace::Workspace;

/// Returns those that have a toggle or a name of ours, as the toggles leave them.
pub(super) fn switch(
    workspace: &Workspace<'_>,
    agent: &Agent,
    resolution: &mut Resolution<'_>,
) -> Result<Vec<Installed>> {
    let Workspace { settings, scope, levels, .. } = workspace;
    let levels = levels.in_harness(agent.harness.name());
    let keys = levels.installed_keys();
    let ours: Vec<_> = resolution.mounted().map(|plugin| plugin.recipe.name()).collect();
    let toggled = keys.iter().filter_map(|key| key.split('@').next());
    let names: Vec<_> = ours.iter().map(String::as_str).chain(toggled).collect();
    if names.is_empty() {
        return Ok(Vec::new());
    }

    let mut installed = agent.harness.installed(&settings.home, &agent.config_dir, scope, Some(&names))?;
    for Installed { key, is_on, has_hooks, .. } in &mut installed {
        let decision = levels.installed(key, *has_hooks);
        if let Some(unheeded) = levels.installed(key, false).filter(|it| Some(*it) != decision) {
            let level = unheeded.source;
            resolution.notes.push(format!(
                "{key} has hooks, so the {level} file cannot hide it; pan off {key} --worktree does"
            ));
        }
        if let Some(decision) = decision {
            debug!("toggle: the installed plugin {key} is {decision}");
            *is_on = decision.enabled;
            resolution.switched.insert(key.clone(), decision);
        }
    }
    Ok(installed)
}
