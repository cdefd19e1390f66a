//! Codex.

mod block;
mod cost;
mod dialect;
mod home;
mod hooks;
mod installed;
mod instructions;
mod launch;
mod mode;
mod overrides;
mod servers;
mod settings;
mod translate;

use home::CodexHome;
use mode::{Mode, mode};

use super::arguments;
use super::facts::{Facts, Feature, SettingsFiles, USUAL_SEARCH};
use super::instructions::{AGENTS_MD, ContextFiles};
use super::native::SkillSearch;
use super::seam::Driver;

pub(super) static DRIVER: Driver = Driver {
    facts: Facts {
        name: "codex",
        title: installed::TITLE,
        npm_package: "@openai/codex",
        default_dir: ".codex",
        settings: SettingsFiles { in_config: &["hooks.json"], in_project: &[".codex/hooks.json"] },
        config_variable: "CODEX_HOME",
        takes: &[Feature::Namespaces, Feature::PrivateHome],
        flags: launch::FLAGS,
        skills: SkillSearch {
            in_config: &["skills/.system", "skills"],
            in_project: &[".agents/skills", ".codex/skills"],
            depth: 6,
            looks_inside_skills: true,
            passes_over: |name| name.starts_with('.'),
            ..USUAL_SEARCH
        },
        context: ContextFiles { synced: &[AGENTS_MD], global: &instructions::NAMES, ..ContextFiles::USUAL },
        ..Facts::USUAL
    },
    starts_agent: |args| mode(args) != Mode::NoAgent,
    directory_in: |args| arguments::last_value(args, &["-C", "--cd"]),
    apply: launch::apply,
    bill: cost::bill,
    translate: translate::files,
    hooks: Some(&dialect::DIALECT),
    untranslated_hooks: hooks::untranslated,
    servers: Some(servers::SERVERS),
    installed: |site, names| installed::among(&CodexHome::at(site.config_dir), names),
    installations: |config_dir| installed::installations(&CodexHome::at(config_dir)),
    global_file: Some(|_, config_dir| instructions::global_file(config_dir)),
    project_files: instructions::project_files,
    add_traces: home::add_traces,
    record_private_home: |home, dir| CodexHome::at(dir).record(home),
    copy_in: |dir, mount, unit| Some(CodexHome::at(dir).copy_of(mount, unit)),
    take_out_of: |dir, name| CodexHome::at(dir).uninstall(name),
    ..Driver::PLAIN
};
