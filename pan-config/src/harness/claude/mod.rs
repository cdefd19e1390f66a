//! Claude Code.

mod cost;
mod given;
mod home;
mod installed;
mod instructions;
mod launch;
mod options;
mod plugin;
mod records;
mod settings;
mod usage;

use super::facts::{Facts, Feature, SettingsFiles, USUAL_SEARCH};
use super::instructions::{AGENTS_MD, CLAUDE_MD, ContextFiles};
use super::native::SkillSearch;
use super::seam::Driver;

pub(super) static DRIVER: Driver = Driver {
    facts: Facts {
        name: "claude",
        aliases: &["claude-code"],
        title: home::TITLE,
        npm_package: "@anthropic-ai/claude-code",
        default_dir: home::DEFAULT_DIR,
        settings: SettingsFiles {
            in_config: &["settings.json"],
            in_project: &[".claude/settings.json", ".claude/settings.local.json"],
        },
        config_variable: home::CONFIG_VARIABLE,
        takes: &[
            Feature::Plugins,
            Feature::Namespaces,
            Feature::Placeholders,
            Feature::LaunchHooks,
            Feature::DenyRules,
        ],
        flags: launch::FLAGS,
        skills: SkillSearch {
            in_home: &[],
            in_project: &[".claude/skills"],
            depth: 1,
            passes_over: |_| false,
            ..USUAL_SEARCH
        },
        context: ContextFiles {
            synced: &[CLAUDE_MD, AGENTS_MD],
            companions: &[instructions::NESTED_MD],
            personal_companions: &[instructions::LOCAL_MD],
            global: &[CLAUDE_MD],
            synced_global: Some(CLAUDE_MD),
            usual_global: CLAUDE_MD,
            drops_comments: true,
        },
        ..Facts::USUAL
    },
    starts_agent: launch::starts_agent,
    apply: launch::apply,
    bill: cost::bill,
    usage: usage::last_used,
    installed: |site, names| installed::among(site.config_dir, site.scope, names),
    installations: installed::installations,
    marketplaces: installed::marketplaces,
    project_files: instructions::project_files,
    with_imports: |home, roots, loaded| instructions::with_imports(home, roots, loaded, |_| Ok(true)),
    check_pack: installed::check_pack,
    ..Driver::PLAIN
};
