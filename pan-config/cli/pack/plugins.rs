//! What a preview says about a pack's depth: the plugins of a whole pack, and what skills alone lack.

use pan_config::harness::Harness;
use pan_config::home::Home;
use pan_config::model::{Plugin, Survey};
use serde_json::{Value, json};

use crate::sheet::Sheet;
use crate::terminal::listed;

pub fn add(out: &mut Sheet, survey: &Survey) {
    let line = |plugin: &Plugin| format!("{}: {}", plugin.name, listed(&survey.contents_of(plugin)));
    out.fields("Plugins", survey.plugins.iter().map(line));
}

/// What does not arrive: in each harness, or for want of `--whole`.
pub fn add_losses(home: &Home, out: &mut Sheet, survey: &Survey) {
    let losses = Harness::losses_of(survey, survey.plugins.iter());
    for harness in Harness::in_use(home) {
        out.fields(&format!("Not in {harness}"), losses.get(harness.name()).map(|losses| listed(losses)));
    }
    let lacking = survey.skills.iter().filter(|skill| !skill.lacks.is_empty());
    out.fields("Need --whole", lacking.map(|skill| format!("{} calls {}", skill.name, listed(&skill.lacks))));
}

pub fn json(survey: &Survey) -> Value {
    let describe = |plugin: &Plugin| {
        json!({
            "name": plugin.name, "path": plugin.root, "description": plugin.description,
            "parts": plugin.parts.keys().collect::<Vec<_>>(), "code": plugin.code, "notes": plugin.notes,
            "unknownKeys": plugin.unknown_keys,
        })
    };
    survey.plugins.iter().map(describe).collect()
}
