//! A whole plugin for Codex: commands become skills, and agents become roles.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::hooks::{self, Handler};
use super::servers;
use crate::harness::commands;
use crate::model::{Bundle, Prompt, Translation};
use crate::skill::{SKILL_FILE, codex, markdown};

/// What Codex takes only as overrides, and so a launch reads from each unit.
#[derive(Default, Serialize, Deserialize)]
pub struct ForLaunch {
    pub roles: Vec<Role>,
    /// Those that the plugin declares for Codex.
    pub own_hooks: Vec<Handler>,
}

#[derive(Serialize, Deserialize)]
pub struct Role {
    pub name: String,
    pub description: String,
    pub instructions: String,
}

impl ForLaunch {
    pub const FILE: &str = "launch.json";
}

pub fn files(bundle: &Bundle<'_>) -> Translation {
    let Bundle { name, version, .. } = bundle;
    let manifest = json!({"name": name, "version": version, "skills": "./skills/"});
    let mut translation = Translation::default();
    translation.files.push((".codex-plugin/plugin.json".into(), manifest.to_string()));

    for (name, command) in commands::named(bundle) {
        let fields = [("name", name.as_str()), ("description", &command.summary())];
        translation.files.push((
            format!("skills/{name}/{SKILL_FILE}"),
            markdown(&fields, &commands::as_skill_body(&command.body)),
        ));
        if command.is_manual_only {
            translation.files.push((
                format!("skills/{name}/{}", codex::FILE),
                "policy:\n  allow_implicit_invocation: false\n".into(),
            ));
        }
    }
    servers::translate(bundle, &mut translation);
    let own_hooks = hooks::translate(bundle, &mut translation);
    let role = |(own_name, agent): (String, &Prompt)| Role {
        name: format!("{name}:{own_name}"),
        description: agent.summary(),
        instructions: agent.body.trim().to_owned(),
    };
    let roles = commands::agents(bundle).map(role).collect();
    let for_launch = ForLaunch { roles, own_hooks };
    if !for_launch.roles.is_empty() || !for_launch.own_hooks.is_empty() {
        translation.launch_files.push((ForLaunch::FILE.into(), json!(for_launch).to_string()));
    }
    translation
}
