//! A whole plugin for OpenCode: its commands, agents and servers, as settings that a launch passes on.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{hooks, inline_shell, servers};
use crate::harness::{Adapted, commands};
use crate::model::{Bundle, FOR_LAUNCH, Translation};
use crate::skill::{Finding, SkillFile};

#[derive(Default, Serialize, Deserialize)]
pub struct Parts {
    pub command: Map<String, Value>,
    pub agent: Map<String, Value>,
}

pub const PARTS_FILE: &str = "parts.json";
/// Holds an empty file with the name of each skill that only the user may invoke.
pub const MANUAL_ONLY_DIR: &str = "manual-only";

pub fn skill(name: &str, mut file: SkillFile, allowed: &[Finding]) -> Result<Adapted> {
    file.body = inline_shell::disarmed(&file.body, allowed)?;
    // It ignores the key that says so.
    let mark = file.is_manual_only().then(|| format!("{FOR_LAUNCH}{MANUAL_ONLY_DIR}/{name}"));
    Ok(Adapted { text: file.to_text(name), mark })
}

pub fn files(bundle: &Bundle<'_>) -> Translation {
    let mut translation = Translation::default();
    servers::translate(bundle, &mut translation);
    hooks::DIALECT.subscribe(&bundle.hooks.declared, &mut translation);
    let mut parts = Parts::default();
    for (name, command) in commands::named(bundle) {
        let Ok(template) = inline_shell::disarmed(&commands::counted_from_one(&command.body), &[]) else {
            continue;
        };
        parts.command.insert(
            format!("{}:{name}", bundle.name),
            json!({"description": command.summary(), "template": template}),
        );
    }
    for (name, agent) in commands::agents(bundle) {
        let settings =
            json!({"mode": "subagent", "description": agent.summary(), "prompt": agent.body.trim()});
        parts.agent.insert(format!("{}:{name}", bundle.name), settings);
    }
    translation.launch_files.push((PARTS_FILE.into(), json!(parts).to_string()));
    translation
}
