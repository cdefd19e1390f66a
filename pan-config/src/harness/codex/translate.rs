//! A whole plugin for Codex: commands become skills, and agents become roles.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::hooks;
use crate::harness::servers::Dialect;
use crate::harness::shell::{self, Piece};
use crate::model::{Bundle, Prompt, TRANSLATED, Unit};
use crate::names::plain_name;
use crate::skill::{SKILL_FILE, codex, markdown};
use crate::sys::files;

pub const SERVERS: Dialect = Dialect {
    local: |script, variables| json!({"command": "sh", "args": [script], "env_vars": variables}),
    remote,
};

const ARGUMENTS_NOTE: &str = "Below, `$ARGUMENTS` stands for what the user wrote along with this skill's name, and `$0`, `$1` and so on for its words.";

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
    let of_skills: HashSet<_> = bundle.skills.iter().map(|name| plain_name(name).to_lowercase()).collect();
    let mut taken = of_skills.clone();
    for command in &bundle.commands {
        let suffix =
            if of_skills.contains(&plain_name(&command.name).to_lowercase()) { "-command" } else { "" };
        let name = distinct(&format!("{}{suffix}", command.name), &mut taken);
        files.push((format!("skills/{name}/{SKILL_FILE}"), as_skill(&name, command)));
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
    taken.clear();
    let role = |agent: &Prompt| Role {
        name: format!("{name}:{}", distinct(&agent.name, &mut taken)),
        description: agent.summary(),
        instructions: agent.body.trim().to_owned(),
    };
    let roles = bundle.agents.iter().map(role).collect();
    files.push((ForLaunch::place(), json!(ForLaunch { roles, hook_hashes }).to_string()));
    files
}

/// `name` made plain, and numbered if that makes it one of those `taken`.
fn distinct(name: &str, taken: &mut HashSet<String>) -> String {
    let plain = plain_name(name);
    let numbered = (2..).map(|number| format!("{plain}-{number}"));
    [plain.clone()]
        .into_iter()
        .chain(numbered)
        .find(|name| taken.insert(name.to_lowercase()))
        .unwrap_or_default()
}

fn as_skill(name: &str, command: &Prompt) -> String {
    let takes_arguments = ["$ARGUMENTS", "$0", "$1"].iter().any(|sign| command.body.contains(sign));
    let note = if takes_arguments { format!("{ARGUMENTS_NOTE}\n\n") } else { String::new() };
    markdown(&[("name", name), ("description", &command.summary())], &(note + &command.body))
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
