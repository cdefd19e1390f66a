//! Which of the skills that the harness finds by itself are hidden from it.

use anyhow::Result;

use super::{Agent, Outcome, Resolution};
use crate::error::one_line;
use crate::harness::NO_OVERRIDES;
use crate::model::Journal;
use crate::names::SkillId;
use crate::settings::{Adopted, AdoptedSkill};
use crate::state::Item;
use crate::store::catalog;
use crate::sys::log::debug;
use crate::workspace::Workspace;

pub(super) fn hide(
    workspace: &Workspace<'_>,
    agent: &Agent,
    adopted: &Adopted,
    resolution: &mut Resolution<'_>,
    journal: &mut Journal,
) {
    let levels = workspace.levels.in_harness(agent.harness.name());
    warn_of_unknown_skills(workspace, agent, journal);

    let superseded = adopted.skills.iter().filter(|skill| is_mounted_in_full(skill, resolution));
    let copies: Vec<_> = superseded.map(|skill| skill.copy.as_path()).collect();
    let names = agent.native_skills(workspace).found_only_at(&copies);
    for name in journal.attempt("adopted copies not hidden", names).unwrap_or_default() {
        let outcome = Outcome::against(levels.native_skill(&name), "the pack that adopted it brings it");
        resolution.native.insert(name, outcome);
    }

    for name in levels.hidden() {
        let toggle = levels.native_skill(&name);
        debug!("toggle: the native skill {name} is {toggle}");
        resolution.native.insert(name, Outcome::by(toggle));
    }

    if !agent.harness.hides_project_skills() && !resolution.native.is_empty() {
        let spared = spare_project_skills(workspace, agent, resolution);
        journal.attempt(NO_OVERRIDES, spared);
    }
}

/// Those that the launch's own flags turn on.
fn warn_of_unknown_skills(workspace: &Workspace<'_>, agent: &Agent, journal: &mut Journal) {
    let Workspace { settings, scope, registry, levels, .. } = workspace;
    let flags = levels.launch.in_harness(agent.harness.name());
    for (name, _) in flags.skills.iter().filter(|(name, on)| **on && SkillId::is_native(name)) {
        let known = agent.native_skills(workspace).has(name).and_then(|has_it| match has_it {
            true => Ok(()),
            false => catalog::check_skill(settings, registry, scope, name),
        });
        if let Err(unknown) = known {
            journal.warn(one_line(&unknown));
        }
    }
}

fn is_mounted_in_full(
    AdoptedSkill { pack, skill, has_code, .. }: &AdoptedSkill,
    resolution: &Resolution<'_>,
) -> bool {
    let mut recipes = resolution.mounted().map(|plugin| &plugin.recipe).filter(|recipe| recipe.pack == *pack);
    recipes.any(|recipe| {
        (recipe.allow_code || !has_code)
            && recipe.skills.iter().any(|name| name == skill || Item::named(name).name == skill)
    })
}

fn spare_project_skills(
    workspace: &Workspace<'_>,
    agent: &Agent,
    resolution: &mut Resolution<'_>,
) -> Result<()> {
    let limit = format!("{} cannot hide a project's skill for one launch", agent.harness.facts().title);
    let mut spared = Vec::new();
    for name in agent.native_skills(workspace).of_project()? {
        if let Some(outcome) = resolution.native.get_mut(&name) {
            *outcome = Outcome::against(outcome.decision, &limit);
            spared.push(name);
        }
    }
    if !spared.is_empty() {
        resolution.notes.push(format!("{limit}, and still gets {}", spared.join(", ")));
    }
    Ok(())
}
