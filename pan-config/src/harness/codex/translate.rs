//! A whole plugin for Codex: commands become skills, and agents become roles.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::hooks::{self, Handler};
use super::servers;
use crate::harness::commands;
use crate::harness::draft::read_launch_file;
use crate::model::{Bundle, Prompt, Translation, Unit};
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
    const FILE: &str = "launch.json";

    pub fn of(unit: &Unit) -> Result<Self> {
        read_launch_file(&unit.launch_dir().join(Self::FILE))
    }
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
            markdown(&fields, &commands::as_skill_body(command)),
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
    translation
        .launch_files
        .push((ForLaunch::FILE.into(), json!(ForLaunch { roles, own_hooks }).to_string()));
    translation
}
