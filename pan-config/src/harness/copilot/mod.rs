//! GitHub Copilot CLI.

mod cost;
mod hooks;
mod launch;
mod skill;
mod translate;

use std::ffi::OsString;

use anyhow::Result;

use super::cost::{Bill, Entry, Site};
use super::instructions::{AGENTS_MD, CLAUDE_MD, ContextFiles, Loaded, Reader};
use super::native::SkillSearch;
use super::{Adapted, Draft, Driver, Facts, Feature, arguments};
use crate::model::{Bundle, PartKind, Plugin};
use crate::skill::{Finding, SkillFile};

const INSTRUCTIONS: &str = "copilot-instructions.md";
/// It reads all of these.
const PROJECT_FILES: [&str; 4] = [AGENTS_MD, CLAUDE_MD, "GEMINI.md", ".github/copilot-instructions.md"];

const FACTS: Facts = Facts {
    name: "copilot",
    aliases: &[],
    title: "Copilot CLI",
    npm_package: "@github/copilot",
    is_assumed: false,
    namesake: &["AWS", "aws"],
    default_dir: ".copilot",
    config_variable: "COPILOT_HOME",
    takes: &[Feature::AdaptedSkills],
    writes_where_it_reads: false,
    lacks: &[
        PartKind::Style,
        PartKind::LspServers,
        PartKind::Monitors,
        PartKind::Programs,
        PartKind::Workflows,
        PartKind::Settings,
    ],
    flags: launch::FLAGS,
    skills: SkillSearch {
        in_config: &["skills"],
        in_home: &[".agents/skills"],
        in_project: &[".github/skills", ".agents/skills", ".claude/skills"],
        above: &[],
        depth: usize::MAX,
        looks_inside_skills: false,
        passes_over: |name| name.starts_with('.') || name == "node_modules",
    },
    context: ContextFiles {
        synced: &[],
        companions: &[],
        personal_companions: &[],
        global: &[INSTRUCTIONS],
        synced_global: None,
        usual_global: INSTRUCTIONS,
        drops_comments: false,
    },
};

pub struct Copilot;

impl Driver for Copilot {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn starts_agent(&self, args: &[OsString]) -> bool {
        launch::starts_agent(args)
    }

    fn directory_in<'a>(&self, args: &'a [OsString]) -> Option<&'a str> {
        arguments::values(args, &["-C"]).pop()?.value.to_str()
    }

    fn hides_project_skills(&self) -> bool {
        false
    }

    fn adapt(&self, name: &str, file: SkillFile, _allowed: &[Finding]) -> Result<Adapted> {
        Ok(Adapted { text: skill::text(name, file), mark: None })
    }

    fn apply(&self, draft: &mut Draft<'_>) {
        launch::apply(draft);
    }

    fn bill(&self, _site: &Site<'_>, entries: &[Entry<'_>]) -> Result<Bill> {
        Ok(cost::bill(entries))
    }

    fn translate(&self, bundle: &Bundle<'_>) -> crate::model::Translation {
        translate::files(bundle)
    }

    fn untranslated(&self, plugin: &Plugin) -> Vec<String> {
        [hooks::untranslated(plugin), translate::SERVERS.untranslated(plugin)].concat()
    }

    fn project_files(&self, &Reader { scope, roots, .. }: &Reader<'_>) -> Vec<Loaded> {
        let dirs = scope.dir.ancestors().take_while(|dir| dir.starts_with(scope.root()));
        let mut loaded: Vec<Loaded> = Vec::new();
        for file in dirs.flat_map(|dir| PROJECT_FILES.iter().filter_map(|name| roots.load(dir.join(name)))) {
            // Identical files arrive once.
            if file.is_refused || loaded.iter().all(|other| other.text != file.text) {
                loaded.push(file);
            }
        }
        // It follows this import although it has read that file already.
        let imports = |file: &&Loaded| file.text.lines().any(|line| line.trim() == "@AGENTS.md");
        let again =
            loaded.iter().filter(imports).filter_map(|file| roots.load(file.path.with_file_name(AGENTS_MD)));
        loaded.extend(again.collect::<Vec<_>>());
        loaded
    }
}
