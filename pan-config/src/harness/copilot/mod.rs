//! GitHub Copilot CLI.
//!
//! It loads an installed plugin beside one of ours with the same name, so we need not know of those.

mod cost;
mod hooks;
mod instructions;
mod launch;
mod own_hooks;
mod servers;
mod skill;
mod translate;

use super::arguments;
use super::facts::{Facts, Feature, USUAL_SEARCH};
use super::instructions::ContextFiles;
use super::native::SkillSearch;
use super::seam::{Adapted, Driver};

pub(super) static DRIVER: Driver = Driver {
    facts: Facts {
        name: "copilot",
        title: "Copilot CLI",
        npm_package: "@github/copilot",
        is_assumed: false,
        namesake: &["AWS", "aws"],
        default_dir: ".copilot",
        config_variable: "COPILOT_HOME",
        takes: &[Feature::AdaptedSkills],
        hides_project_skills: false,
        flags: launch::FLAGS,
        skills: SkillSearch {
            in_project: &[".github/skills", ".agents/skills", ".claude/skills"],
            ..USUAL_SEARCH
        },
        context: ContextFiles {
            global: &[instructions::GLOBAL],
            usual_global: instructions::GLOBAL,
            ..ContextFiles::USUAL
        },
        ..Facts::USUAL
    },
    starts_agent: launch::starts_agent,
    directory_in: |args| arguments::last_value(args, &["-C"]),
    adapt: |name, file, _| Ok(Adapted { text: skill::text(name, file), mark: None }),
    apply: launch::apply,
    bill: |_, entries| Ok(cost::bill(entries)),
    translate: translate::files,
    hooks: Some(&hooks::DIALECT),
    untranslated_hooks: |plugin| hooks::DIALECT.untranslated(plugin),
    servers: Some(servers::SERVERS),
    project_files: instructions::project_files,
    ..Driver::PLAIN
};
