//! From what is on of one pack to the recipes of its units.

use crate::harness::{Feature, Harness};
use crate::model::{Index, Recipe, WholePlugin};
use crate::state::{Decision, Level};

/// A unit to be.
pub struct Part {
    pub recipe: Recipe,
    /// The narrowest level that turns any of it on.
    pub level: Level,
}

/// `base` has all but the selection. `skills` are in the order of `index`.
pub fn of_pack<'a>(
    base: Recipe,
    index: &Index,
    skills: impl Iterator<Item = (&'a String, Decision)>,
    plugin_decision: impl Fn(&str) -> Decision,
    harness: Harness,
) -> Vec<Part> {
    let on: Vec<_> = skills.filter_map(|(name, decision)| Some((name, decision.turned_on_at()?))).collect();
    let part = |base: Recipe, on: &[(&String, Level)], own_level: Option<Level>| {
        let level = on.iter().map(|(_, level)| *level).chain(own_level).min()?;
        Some(Part {
            recipe: Recipe { skills: on.iter().map(|(name, _)| (*name).clone()).collect(), ..base },
            level,
        })
    };
    let qualified = !harness.takes(Feature::Namespaces);
    let adapted_for = harness.takes(Feature::AdaptedSkills).then(|| harness.name().to_owned());
    let base = Recipe { adapted_for, ..base };
    let Some(plugins) = &index.plugins else {
        let fills_in_paths = index.has_placeholders && !harness.takes(Feature::Placeholders);
        return part(Recipe { qualified, fills_in_paths, ..base }, &on, None).into_iter().collect();
    };
    let translated_for = (!harness.takes(Feature::Plugins)).then(|| harness.name().to_owned());
    let of_plugin = |name: &String| {
        let prefix = format!("{name}:");
        let from_first = &on[on.partition_point(|(skill, _)| **skill < prefix)..];
        let own = &from_first[..from_first.partition_point(|(skill, _)| skill.starts_with(&prefix))];
        let level = plugin_decision(name).turned_on_at();
        let plugin = WholePlugin {
            name: name.clone(),
            translated_for: translated_for.clone(),
            is_on: level.is_some(),
        };
        let fills_in_paths = !harness.takes(Feature::Placeholders);
        part(Recipe { qualified, fills_in_paths, plugin: Some(plugin), ..base.clone() }, own, level)
    };
    plugins.iter().filter_map(of_plugin).collect()
}
