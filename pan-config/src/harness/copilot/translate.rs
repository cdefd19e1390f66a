//! A whole plugin for Copilot: commands become skills, and agents and hooks go into a plugin that has nothing else.
//!
//! Copilot could load the plugin as it is, but would list its skills without the plugin's name, and put them in
//! the place of the user's own.

use serde_json::{Map, Value, json};

use super::{hooks, skill};
use crate::harness::commands;
use crate::harness::servers::{Dialect, Header};
use crate::model::program::{Piece, Template};
use crate::model::{Bundle, Translation};
use crate::skill::{SKILL_FILE, SkillFile, inline_shell, markdown};

pub const SERVERS: Dialect =
    Dialect { local: |script, _| json!({"command": "sh", "args": [script]}), remote };
pub const MANIFEST: &str = ".claude-plugin/plugin.json";
pub const PLUGIN: &str = "plugin";
/// Not in the plugin, where a server would start in the plugin's directory and not in the project.
pub const SERVERS_FILE: &str = "servers.json";

pub fn files(bundle: &Bundle<'_>) -> Translation {
    let mut translation = Translation::default();
    for (name, command) in commands::named(bundle) {
        let mut file = SkillFile::of(&command.summary(), commands::as_skill_body(command));
        if command.is_manual_only {
            file.make_manual_only();
        }
        translation.files.push((
            format!("skills/{name}/{SKILL_FILE}"),
            skill::text(&format!("{}:{name}", bundle.name), file),
        ));
    }
    let servers = SERVERS.translate_apart(bundle, &mut translation);
    if !servers.is_empty() {
        translation.launch_files.push((SERVERS_FILE.into(), json!({"mcpServers": servers}).to_string()));
    }

    let mut plugin = Vec::from_iter(hooks::translate(bundle, &mut translation));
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

/// Copilot fills in `${NAME}` too, but also `$NAME`, which the prompt showed as mere text.
fn remote(url: &str, headers: &[Header]) -> Option<Value> {
    let has_dollar = |piece: &Piece<'_>| matches!(piece, Piece::Text(text) if text.contains('$'));
    if Template::from(url).pieces().iter().any(has_dollar) {
        return None;
    }

    let mut kept = Map::new();
    for (name, value) in headers {
        if value.pieces().iter().any(has_dollar) {
            return None;
        }
        kept.insert(name.clone(), value.as_str().into());
    }
    Some(json!({"type": "http", "url": url, "headers": kept}))
}
