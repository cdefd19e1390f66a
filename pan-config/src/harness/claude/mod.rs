//! Claude Code.

mod cost;
mod given;
mod installed;
mod instructions;
mod launch;
mod plugin;
mod records;
mod settings;
mod usage;

use std::ffi::OsString;

use anyhow::Result;
use camino::Utf8Path;

use super::cost::{Bill, Entry, Site, Usage};
use super::instructions::{AGENTS_MD, CLAUDE_MD, ContextFiles, Loaded, Reader, Roots};
use super::native::SkillSearch;
use super::{Draft, Driver, Facts, Feature, Harness, Installation, Installed};
use crate::home::Home;
use crate::model::Survey;
use crate::scope::Scope;

const FACTS: Facts = Facts {
    name: "claude",
    aliases: &["claude-code"],
    title: installed::TITLE,
    npm_package: "@anthropic-ai/claude-code",
    is_assumed: true,
    namesake: &[],
    default_dir: ".claude",
    config_variable: "CLAUDE_CONFIG_DIR",
    takes: &[
        Feature::Plugins,
        Feature::Namespaces,
        Feature::Placeholders,
        Feature::LaunchHooks,
        Feature::DenyRules,
    ],
    writes_where_it_reads: false,
    lacks: &[],
    flags: launch::FLAGS,
    skills: SkillSearch {
        in_config: &["skills"],
        in_home: &[],
        in_project: &[".claude/skills"],
        above: &[],
        depth: 1,
        looks_inside_skills: false,
        passes_over: |_| false,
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
};

pub struct Claude;

impl Driver for Claude {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn starts_agent(&self, args: &[OsString]) -> bool {
        launch::starts_agent(args)
    }

    fn apply(&self, draft: &mut Draft<'_>) {
        launch::apply(draft);
    }

    fn bill(&self, site: &Site<'_>, entries: &[Entry<'_>]) -> Result<Bill> {
        cost::bill(site, entries)
    }

    fn usage(&self, home: &Home, config_dir: &Utf8Path) -> Option<Usage> {
        Some(
            usage::read(home, config_dir)?
                .into_iter()
                .map(|(name, record)| (name, record.last_used_at))
                .collect(),
        )
    }

    fn installations(&self, config_dir: &Utf8Path) -> Result<Vec<Installation>> {
        installed::installations(config_dir)
    }

    fn installed(
        &self,
        _home: &Home,
        config_dir: &Utf8Path,
        scope: &Scope,
        names: Option<&[&str]>,
    ) -> Result<Vec<Installed>> {
        installed::among(config_dir, scope, names)
    }

    fn project_files(&self, reader: &Reader<'_>) -> Vec<Loaded> {
        instructions::project_files(reader)
    }

    fn with_imports(&self, home: &Home, roots: &Roots, loaded: Vec<Loaded>) -> Vec<Loaded> {
        instructions::with_imports(home, roots, loaded, |_| true)
    }

    fn check_pack(&self, home: &Home, id: &str, survey: &Survey) -> Result<()> {
        installed::check_pack(&Harness(&Self).config_dir(home), id, survey)
    }
}
