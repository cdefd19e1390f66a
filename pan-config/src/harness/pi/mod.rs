//! Pi.

mod cost;
mod hooks;
mod instructions;
mod launch;
mod servers;
mod translate;

use super::facts::{Facts, USUAL_SEARCH};
use super::instructions::{AGENTS_MD, CLAUDE_MD, ContextFiles};
use super::native::SkillSearch;
use super::seam::Driver;
use crate::model::PartKind;

pub(super) static DRIVER: Driver = Driver {
    facts: Facts {
        name: "pi",
        aliases: &["ohmypi"],
        title: "Pi",
        npm_package: "@earendil-works/pi-coding-agent",
        default_dir: ".pi/agent",
        config_variable: "PI_CODING_AGENT_DIR",
        lacks: &[PartKind::Agent],
        flags: launch::FLAGS,
        skills: SkillSearch {
            in_project: &[".agents/skills", ".pi/skills"],
            above: &[".agents/skills"],
            ..USUAL_SEARCH
        },
        context: ContextFiles {
            synced: &[AGENTS_MD, CLAUDE_MD],
            global: &instructions::NAMES,
            ..ContextFiles::USUAL
        },
        ..Facts::USUAL
    },
    starts_agent: launch::starts_agent,
    config_dir_in: launch::config_dir,
    apply: launch::apply,
    bill: |_, entries| Ok(cost::bill(entries)),
    translate: translate::files,
    hooks: Some(&hooks::DIALECT),
    untranslated_hooks: |plugin| hooks::DIALECT.untranslated(plugin),
    servers: Some(servers::SERVERS),
    project_files: instructions::project_files,
    ..Driver::PLAIN
};
