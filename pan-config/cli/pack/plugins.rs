//! What a preview says about a pack's depth: the plugins of a whole pack, and what skills alone lack.

use pan_config::harness::Harness;
use pan_config::model::{Plugin, Survey, tally};
use serde_json::{Value, json};

use crate::terminal::{Terminal, listed};

/// `3 skills, 1 agent, hooks`.
fn contents(survey: &Survey, plugin: &Plugin) -> Vec<String> {
    let mut contents = tally(survey.documents_of(plugin).map(|document| document.kind));
    contents.extend(plugin.parts.keys().map(|kind| kind.plural().to_owned()));
    contents
}

pub fn print(out: &Terminal, survey: &Survey) {
    let line = |plugin: &Plugin| format!("{}: {}", plugin.name, listed(&contents(survey, plugin)));
    out.fields("Plugins", survey.plugins.iter().map(line));
}

/// What does not arrive: in each harness, or for want of `--whole`.
pub fn print_losses(out: &Terminal, survey: &Survey) {
    for (harness, losses) in Harness::losses_of(survey, survey.plugins.iter()) {
        out.field(&format!("Not in {harness}"), listed(&losses));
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
