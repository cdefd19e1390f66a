//! From the toggles to the plugins that they ask for, each with the recipe of its unit.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};

use super::{Plugin, Resolution};
use crate::error::{is_io, one_line, unknown};
use crate::harness::{Feature, Harness};
use crate::model::{Indexed, Journal, PartKind, Recipe};
use crate::names::{InstalledId, PluginId, SkillId, ToggleKey};
use crate::state::{Decision, Level, on_or_off};
use crate::store::consent::{self, CodeState};
use crate::store::plugin_data::DataDirs;
use crate::store::{self, Cached, catalog};
use crate::sys::log::debug;
use crate::text::{first_few, shell_word};
use crate::workspace::{Choice, Decisions, Origin, Pack, Workspace};

pub(super) fn toggled_on<'w>(
    workspace: &'w Workspace<'_>,
    harness: Harness,
    journal: &mut Journal,
) -> Resolution<'w> {
    warn_of_missing_packs(workspace, journal);

    let mut resolution = Resolution::default();
    for pack in &workspace.packs {
        debug!("toggle: the pack {} is {}", pack.id, pack.toggle_in(harness));
        if pack.is_wanted_in(harness)
            && let Err(error) = add(&mut resolution, workspace, pack, harness, journal)
        {
            journal.warn(one_line(&error));
        }
    }
    warn_of_lapses(workspace, &resolution, journal);
    resolution.notes.extend(unheeded_in_issue(workspace));
    resolution
}

fn unheeded_in_issue(workspace: &Workspace<'_>) -> impl Iterator<Item = String> {
    let parts = workspace.levels.issue.skills.iter().filter(|(name, _)| SkillId::is_part(name));
    parts.filter(|(name, on)| !Level::Issue.may_switch(name, **on)).map(|(name, on)| {
        let state = on_or_off(*on);
        format!("the issue file cannot turn {name} {state}; pan {state} {} --worktree does", shell_word(name))
    })
}

/// One line for all plugins that are on, and whose consent has lapsed.
fn warn_of_lapses(workspace: &Workspace<'_>, resolution: &Resolution<'_>, journal: &mut Journal) {
    let mut targets = Vec::new();
    for plugins in resolution.plugins.chunk_by(|one, other| std::ptr::eq(one.pack, other.pack)) {
        let pack = plugins[0].pack;
        match workspace.code_of(pack) {
            Ok(code) => {
                let names = plugins.iter().map(|plugin| plugin.recipe.plugin.clone());
                let lapsed: Vec<_> = names.filter(|name| code.get(name) == CodeState::Lapsed).collect();
                targets.extend((!lapsed.is_empty()).then(|| code.targets(&pack.id, &lapsed)));
            }
            Err(error) => journal.warn_leniently(&one_line(&error)),
        }
    }
    if !targets.is_empty() {
        journal.warn_leniently(&one_line(&consent::lapse(&targets.join(" "))));
    }
}

/// Those that a flag names or a toggle wants, and that the registry lacks or cannot use.
fn warn_of_missing_packs(workspace: &Workspace<'_>, journal: &mut Journal) {
    let Workspace { registry, levels, packs, .. } = workspace;
    let toggles = levels.launch.packs.keys().filter(|name| !InstalledId::is_in(name));
    let mut needed: BTreeSet<_> = toggles.map(|name| PluginId::pack_of(name)).collect();
    needed.extend(levels.launch.skills.keys().filter_map(|name| Some(SkillId::parse(name)?.pack)));
    needed.extend(registry.unusable().filter(|id| levels.wants(id)));

    for folder in packs.iter().filter(|pack| matches!(pack.origin, Origin::Folder(_))) {
        needed.remove(&*folder.id);
    }
    journal.warnings.extend(needed.into_iter().filter_map(|id| Some(one_line(&registry.pack(id).err()?))));
}

fn add<'w>(
    resolution: &mut Resolution<'w>,
    workspace: &Workspace<'_>,
    pack: &'w Pack,
    harness: Harness,
    journal: &mut Journal,
) -> Result<()> {
    let id = &pack.id;
    let cached = match pack.cached() {
        Err(error) if !is_io(&error) && !pack.is_link() => {
            anyhow::bail!("skill pack {id} not cached; run pan skills pack sync {id}")
        }
        opened => opened?,
    };
    let (choice, decisions) = (pack.choice()?, Decisions::of(pack, harness)?);
    for (name, decision) in &decisions.documents {
        let is_opt_in = choice.index.opt_in.iter().any(|other| other == name);
        debug!("toggle: {}{id}/{name} is {decision}", if is_opt_in { "the opt-in skill " } else { "" });
    }
    warn_of_own_text(pack, cached.as_ref(), journal)?;
    let mut base = Recipe {
        source: pack.entry().map(|entry| entry.url.essence()).unwrap_or_default(),
        ..Recipe::empty(&workspace.settings.home, id.clone(), choice.key.clone())
    };

    let mut left_out = None;
    if let Some(runtime) = cached.as_ref().and_then(|cached| cached.runtime()) {
        left_out = runtime.require_prepared().err().as_ref().map(one_line);
        journal
            .warnings
            .extend(left_out.clone().or_else(|| runtime.require_browser().err().as_ref().map(one_line)));
        base.prepared = Some((runtime.prepared_dir(), runtime.has_browser()));
    }
    if left_out.is_none() {
        warn_of_unknown_names(pack, choice, journal);
        resolution.packs.push(pack);
    }

    let mut data_dirs = pack.entry().map(|entry| DataDirs::of(&workspace.settings.home, &entry.url));
    for plugin in &choice.index.plugins {
        let Some((mut recipe, level)) = recipe_of(plugin, &base, choice, &decisions, harness) else {
            continue;
        };
        if let Some(data_dirs) = data_dirs.as_mut().filter(|_| recipe.translated_for.is_some()) {
            recipe.data_dir = data_dirs.get(&plugin.name)?;
        }
        if let Some(cached) = cached.as_ref().filter(|_| recipe.allow_code && !plugin.is_gathered) {
            recipe.added_dir = Some(cached.dir.added(&cached.entry.commit, &plugin.name));
        }

        let mut ours = Plugin { pack, recipe, level, vendored: Vec::new(), left_out: left_out.clone() };
        if plugin.names_options && ours.recipe.translated_for.is_some() {
            let texts = options_in_documents(&ours, workspace);
            ours.recipe.options = journal.attempt("options not filled in", texts).unwrap_or_default();
        }
        resolution.plugins.push(ours);
    }
    Ok(())
}

/// About what the user has written, and the agent does not get.
fn warn_of_own_text(pack: &Pack, cached: Option<&Cached<'_>>, journal: &mut Journal) -> Result<()> {
    for merge in cached.iter().flat_map(|cached| &cached.merges).filter(|merge| merge.has_failed()) {
        journal.warn_about(&format!("{} arrives without an edit", pack.id), &merge.problem(&pack.id));
    }
    if pack.is_link() {
        let faults: Vec<_> =
            pack.survey()?.faults().iter().map(|(path, why)| format!("{path} ({why})")).collect();
        if !faults.is_empty() {
            journal.warn(format!("in your folder {}, correct {}", pack.id, first_few(faults)));
        }
    }
    Ok(())
}

fn options_in_documents(ours: &Plugin<'_>, workspace: &Workspace<'_>) -> Result<BTreeMap<String, String>> {
    let survey = ours.pack.survey()?;
    let plugin = survey.authored().find(|it| it.name == ours.recipe.plugin).context("no such plugin")?;
    let project = workspace.scope.project.as_ref().map(|project| project.key.as_str());
    store::option_texts(plugin, &ours.owner(project), ours.recipe.allow_code)
}

/// Those in the launch's own flags.
fn warn_of_unknown_names(pack: &Pack, Choice { index, documents, .. }: &Choice, journal: &mut Journal) {
    let (id, flags) = (&pack.id, &pack.levels.launch);
    let Some(entry) = pack.entry() else { return };

    let names = flags.skills.keys().map(|name| ToggleKey::parse(name)).filter(|key| !key.is_mark);
    for named in names.filter_map(|key| SkillId::parse(key.name)).filter(|it| id == it.pack) {
        if !index.has(named.name) {
            let known = documents.iter().map(String::as_str).chain(index.parts().map(|part| part.name));
            let known = known.map(|name| format!("{id}/{name}"));
            journal.warn(one_line(&unknown(
                "skill",
                &named.to_string(),
                known,
                format_args!("pan list {id} shows its skills"),
            )));
        } else if !entry.browser && index.needs_browser.iter().any(|it| it == named.name) {
            journal.warn(format!("{named} needs the browser runtime; run pan skills pack browser {id}"));
        }
    }
    for named in flags.packs.keys().filter_map(|name| PluginId::parse(name)).filter(|it| id == it.pack) {
        journal.warnings.extend(catalog::check_plugin_in(index, named).err().as_ref().map(one_line));
    }
}

/// With the narrowest level that turns any of it on. `None` if none does.
fn recipe_of(
    plugin: &Indexed,
    base: &Recipe,
    choice: &Choice,
    decisions: &Decisions<'_>,
    harness: Harness,
) -> Option<(Recipe, Level)> {
    let toggle = decisions.plugins.get(&*plugin.name).filter(|_| !plugin.is_gathered);
    let own_level = toggle.copied().and_then(Decision::turned_on_at);

    let enabled = decisions.documents_of(plugin).iter().filter(|(_, decision)| decision.enabled);
    let level = enabled.clone().filter_map(|(_, decision)| decision.turned_on_at()).chain(own_level).min()?;

    let for_harness = |is_needed: bool| is_needed.then(|| harness.name().to_owned());
    let mut recipe = Recipe {
        plugin: plugin.name.clone(),
        is_gathered: plugin.is_gathered,
        allow_code: choice.code.allows(&plugin.name),
        allow_own_code: choice.code.allows_own(&plugin.name),
        manual: enabled
            .clone()
            .filter(|(_, decision)| decision.manual)
            .map(|&(name, _)| name.to_owned())
            .collect(),
        skills: enabled.map(|&(name, _)| name.to_owned()).collect(),
        has_session_parts: own_level.is_some(),
        qualified: !harness.takes(Feature::Namespaces),
        fills_in_paths: plugin.has_placeholders && !harness.takes(Feature::Placeholders),
        adapted_for: for_harness(harness.takes(Feature::AdaptedSkills)),
        translated_for: for_harness(!plugin.is_gathered && !harness.takes(Feature::Plugins)),
        ..base.clone()
    };
    if recipe.brings_code() {
        let is_off = |name: &&String| !decisions.parts[&(&*plugin.name, name.as_str())].enabled;
        recipe.parts_off = plugin.part_names.iter().filter(is_off).cloned().collect();
    }
    if recipe.translated_for.is_some() && recipe.brings_code() {
        recipe.bridged = [PartKind::Hooks, PartKind::McpServers].into();
        recipe.bridged.retain(|kind| plugin.parts.contains(kind));
    }
    Some((recipe, level))
}
