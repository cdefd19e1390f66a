//! A whole plugin for Copilot: commands become skills, and agents and hooks go into a plugin that has nothing else.
//!
//! Copilot could load the plugin as it is, but would list its skills without the plugin's name, and put them in
//! the place of the user's own.

use serde_json::json;

use super::{hooks, servers, skill};
use crate::harness::commands;
use crate::model::{Bundle, Translation};
use crate::skill::{SKILL_FILE, SkillFile, inline_shell, markdown};

pub const MANIFEST: &str = ".claude-plugin/plugin.json";
pub const PLUGIN: &str = "plugin";

pub fn files(bundle: &Bundle<'_>) -> Translation {
    let mut translation = Translation::default();
    for (name, command) in commands::named(bundle) {
        let mut file = SkillFile::of(&command.summary(), commands::as_skill_body(&command.body));
        if command.is_manual_only {
            file.make_manual_only();
        }
        translation.files.push((
            format!("skills/{name}/{SKILL_FILE}"),
            skill::text(&format!("{}:{name}", bundle.name), file),
        ));
    }
    servers::translate(bundle, &mut translation);

    let mut plugin = Vec::from_iter(hooks::translate(bundle));
    for (name, agent) in commands::agents(bundle) {
        let fields = [("name", name.as_str()), ("description", &agent.summary())];
        plugin.push((format!("agents/{name}.md"), markdown(&fields, &inline_shell::defuse(&agent.body))));
    }
    if !plugin.is_empty() {
        plugin.push((MANIFEST.into(), json!({"name": bundle.name}).to_string()));
    }
    for (place, text) in plugin {
        translation.launch_files.push((format!("{PLUGIN}/{place}"), text));
    }
    translation
}
