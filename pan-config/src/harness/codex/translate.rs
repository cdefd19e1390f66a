//! A whole plugin for Codex: commands become skills, and agents become roles.

use crate::harness::commands;
use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::hooks;
use crate::harness::servers::Dialect;
use crate::harness::shell::{self, Piece};
use crate::model::{Bundle, Prompt, TRANSLATED, Unit};
use crate::skill::{SKILL_FILE, codex, markdown};
use crate::sys::files;

pub const SERVERS: Dialect = Dialect {
    local: |script, variables| json!({"command": "sh", "args": [script], "env_vars": variables}),
    remote,
};

/// What Codex takes only as overrides, and so a launch reads from each unit.
#[derive(Default, Serialize, Deserialize)]
pub struct ForLaunch {
    pub roles: Vec<Role>,
    pub hook_hashes: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
pub struct Role {
    pub name: String,
    pub description: String,
    pub instructions: String,
}

impl ForLaunch {
    fn place() -> String {
        format!("{TRANSLATED}/launch.json")
    }

    pub fn of(unit: &Unit) -> Result<Self> {
        let text = files::peek(&unit.files().join(Self::place())).unwrap_or_default();
        serde_json::from_str(&text)
            .with_context(|| format!("{} is damaged; run pan skills pack sync {}", unit.name, unit.pack))
    }
}

pub fn files(bundle: &Bundle<'_>) -> Vec<(String, String)> {
    let Bundle { name, version, .. } = bundle;
    let manifest = json!({"name": name, "version": version, "skills": "./skills/"});
    let mut files = vec![(".codex-plugin/plugin.json".to_owned(), manifest.to_string())];
    for (name, command) in commands::named(bundle) {
        let fields = [("name", name.as_str()), ("description", &command.summary())];
        files.push((
            format!("skills/{name}/{SKILL_FILE}"),
            markdown(&fields, &commands::as_skill_body(command)),
        ));
        if command.is_manual_only {
            files.push((
                format!("skills/{name}/{}", codex::FILE),
                "policy:\n  allow_implicit_invocation: false\n".into(),
            ));
        }
    }
    let servers = SERVERS.translate(bundle, &mut files);
    if !servers.is_empty() {
        files.push((".mcp.json".into(), json!({"mcpServers": servers}).to_string()));
    }
    let (hooks, hook_hashes) = hooks::translate(bundle);
    if !hook_hashes.is_empty() {
        files.push((hooks::FILE.into(), hooks.to_string()));
    }
    let role = |(own_name, agent): (String, &Prompt)| Role {
        name: format!("{name}:{own_name}"),
        description: agent.summary(),
        instructions: agent.body.trim().to_owned(),
    };
    let roles = commands::agents(bundle).map(role).collect();
    files.push((ForLaunch::place(), json!(ForLaunch { roles, hook_hashes }).to_string()));
    files
}

fn remote(url: &str, headers: &[(&str, &str)]) -> Option<Value> {
    let mut server = json!({"url": url});
    for &(header, value) in headers {
        match shell::pieces(value)[..] {
            [] | [Piece::Text(_)] => server["http_headers"][header] = value.into(),
            [Piece::Variable { name, .. }] if shell::is_variable(name) => {
                server["env_http_headers"][header] = name.into()
            }
            [Piece::Text("Bearer "), Piece::Variable { name, .. }]
                if shell::is_variable(name) && header.eq_ignore_ascii_case("authorization") =>
            {
                server["bearer_token_env_var"] = name.into();
            }
            _ => return None,
        }
    }
    Some(server)
}
