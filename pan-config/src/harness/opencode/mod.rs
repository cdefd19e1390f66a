//! OpenCode.

mod cost;
mod hooks;
mod inline_shell;
mod instructions;
mod launch;
mod mode;
mod servers;
mod settings;
mod translate;

use super::facts::{Facts, Feature, SettingsFiles};
use super::native::SkillSearch;
use super::seam::Driver;

pub(super) static DRIVER: Driver = Driver {
    facts: Facts {
        name: "opencode",
        title: "OpenCode",
        npm_package: "opencode-ai",
        is_assumed: false,
        default_dir: ".config/opencode",
        settings: SettingsFiles { in_config: &["opencode.json"], in_project: &["opencode.json"] },
        config_variable: "OPENCODE_CONFIG_DIR",
        takes: &[Feature::AdaptedSkills],
        // An agent's own rules come after ours, and no rule holds for where a patch moves a file.
        writes_where_it_reads: true,
        skills: SkillSearch {
            in_config: &["skills", "skill"],
            in_home: &[
                ".config/opencode/skills",
                ".opencode/skills",
                ".opencode/skill",
                ".claude/skills",
                ".agents/skills",
            ],
            in_project: &[".opencode/skills", ".opencode/skill", ".claude/skills", ".agents/skills"],
            above: &[".opencode/skills", ".claude/skills", ".agents/skills"],
            depth: usize::MAX,
            looks_inside_skills: true,
            // It does search these, which are large and hardly ever hold a skill.
            passes_over: |name| name == ".git" || name == "node_modules",
        },
        ..Facts::USUAL
    },
    starts_agent: mode::starts_agent,
    directory_in: mode::directory,
    moved_default_dir: settings::moved_default_dir,
    adapt: translate::skill,
    apply: launch::apply,
    bill: |_, entries| Ok(cost::bill(entries)),
    translate: translate::files,
    hooks: Some(&hooks::DIALECT),
    untranslated_hooks: |plugin| hooks::DIALECT.untranslated(plugin),
    servers: Some(servers::SERVERS),
    global_file: Some(instructions::global_file),
    project_files: instructions::project_files,
    ..Driver::PLAIN
};
