//! A whole plugin for OpenCode: its commands, agents and servers, as settings that a launch passes on.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::inline_shell;
use crate::harness::Adapted;
use crate::harness::commands;
use crate::harness::servers::{Dialect, Header};
use crate::model::program::Piece;
use crate::model::{Bundle, FOR_LAUNCH, Translation};
use crate::skill::{Finding, SkillFile};

pub const SERVERS: Dialect =
    Dialect { local: |script, _| json!({"type": "local", "command": ["sh", script]}), remote };

#[derive(Default, Serialize, Deserialize)]
pub struct Parts {
    pub command: Map<String, Value>,
    pub agent: Map<String, Value>,
    pub mcp: Map<String, Value>,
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
    let mut parts = Parts { mcp: SERVERS.translate_apart(bundle, &mut translation), ..Parts::default() };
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

/// OpenCode fills in `{env:NAME}`, and also `{file:PATH}`. So no brace of the plugin's own may pass.
fn remote(url: &str, headers: &[Header]) -> Option<Value> {
    let inert = |text: &str| (!text.contains('{')).then(|| text.to_owned());
    let piece = |piece| match piece {
        Piece::Text(text) => inert(text),
        Piece::Variable { name, .. } => Some(format!("{{env:{name}}}")),
        Piece::Option { .. } | Piece::Unknown { .. } => None,
    };

    let mut kept = Map::new();
    for (name, value) in headers {
        let text: String = value.pieces().into_iter().map(piece).collect::<Option<_>>()?;
        kept.insert(inert(name)?, text.into());
    }
    Some(json!({"type": "remote", "url": inert(url)?, "headers": kept}))
}
