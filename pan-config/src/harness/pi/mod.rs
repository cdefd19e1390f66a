//! Pi.

mod cost;
mod instructions;
mod launch;
mod translate;

use std::ffi::OsString;

use super::cost::{Bill, Entry, Site};
use super::instructions::{AGENTS_MD, CLAUDE_MD, ContextFiles, Loaded, Reader};
use super::native::SkillSearch;
use super::{Draft, Driver, Facts};
use crate::model::{Bundle, PartKind, Plugin};

const FACTS: Facts = Facts {
    name: "pi",
    aliases: &["ohmypi"],
    title: "Pi",
    npm_package: "@earendil-works/pi-coding-agent",
    is_assumed: true,
    namesake: &[],
    default_dir: ".pi/agent",
    config_variable: "PI_CODING_AGENT_DIR",
    takes: &[],
    writes_where_it_reads: false,
    lacks: &[
        PartKind::Agent,
        PartKind::Style,
        PartKind::Hooks,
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
        in_project: &[".agents/skills", ".pi/skills"],
        above: &[".agents/skills"],
        depth: usize::MAX,
        looks_inside_skills: false,
        passes_over: |name| name.starts_with('.') || name == "node_modules",
    },
    context: ContextFiles {
        synced: &[AGENTS_MD, CLAUDE_MD],
        companions: &[],
        personal_companions: &[],
        global: &instructions::NAMES,
        synced_global: None,
        usual_global: AGENTS_MD,
        drops_comments: false,
    },
};

pub struct Pi;

impl Driver for Pi {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn starts_agent(&self, args: &[OsString]) -> bool {
        launch::starts_agent(args)
    }

    fn config_dir_in<'a>(&self, args: &'a [OsString]) -> Option<&'a str> {
        launch::config_dir(args)
    }

    fn apply(&self, draft: &mut Draft<'_>) {
        launch::apply(draft);
    }

    fn bill(&self, _site: &Site<'_>, entries: &[Entry<'_>]) -> anyhow::Result<Bill> {
        Ok(cost::bill(entries))
    }

    fn translate(&self, bundle: &Bundle<'_>) -> crate::model::Translation {
        translate::files(bundle)
    }

    fn untranslated(&self, plugin: &Plugin) -> Vec<String> {
        translate::SERVERS.untranslated(plugin)
    }

    fn project_files(&self, reader: &Reader<'_>) -> Vec<Loaded> {
        instructions::project_files(reader)
    }
}
