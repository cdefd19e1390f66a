//! What a preview says about a pack's depth: the plugins of a whole pack, and what skills alone lack.

use pan_config::harness::Harness;
use pan_config::home::Home;
use pan_config::model::{PartKind, Plugin, Survey};
use pan_config::skill::Finding;
use pan_config::text::{counted, first_few};
use serde::Serialize;

use crate::sheet::Sheet;
use crate::terminal::listed;

pub fn add(out: &mut Sheet, survey: &Survey) {
    let line = |plugin: &Plugin| format!("{}: {}", plugin.name, listed(&survey.contents_of(plugin)));
    out.fields("Plugins", survey.authored().map(line));
}

/// What does not arrive: in each harness, or for want of `--whole`.
pub fn add_losses(home: &Home, out: &mut Sheet, survey: &Survey) {
    let losses = Harness::losses_of(survey, survey.plugins.iter());
    for harness in Harness::in_use(home) {
        out.fields(&format!("Not in {harness}"), losses.get(harness.name()).map(|losses| listed(losses)));
    }

    let mut needs = Vec::new();
    if !survey.only_whole.is_empty() {
        let count = counted(survey.only_whole.len(), "skill");
        needs.push(format!("--whole would bring {count}: {}", first_few(survey.only_whole.iter())));
    }
    for skill in survey.skills.iter().filter(|skill| !skill.lacks.is_empty()) {
        needs.push(format!("{} calls {}", skill.name, listed(&skill.lacks)));
    }
    out.fields("Need --whole", needs);
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PluginReport<'a> {
    name: &'a str,
    path: &'a str,
    description: &'a str,
    parts: Vec<PartKind>,
    code: &'a [Finding],
    notes: &'a [Finding],
    unknown_keys: &'a [String],
}

impl<'a> From<&'a Plugin> for PluginReport<'a> {
    fn from(plugin: &'a Plugin) -> Self {
        Self {
            name: &plugin.name,
            path: &plugin.root,
            description: &plugin.description,
            parts: plugin.parts.keys().copied().collect(),
            code: &plugin.code,
            notes: &plugin.notes,
            unknown_keys: &plugin.unknown_keys,
        }
    }
}
