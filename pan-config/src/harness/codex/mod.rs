//! Codex.

mod block;
mod cost;
mod home;
mod hooks;
mod installed;
mod instructions;
mod launch;
mod mode;
mod overrides;
mod settings;
mod translate;

use std::ffi::OsString;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use super::cost::{Bill, Entry, Site};
use super::instructions::{AGENTS_MD, ContextFiles, Loaded, Reader};
use super::native::SkillSearch;
use super::{Draft, Driver, Facts, Feature, Installation, Installed, Traces, arguments};
use crate::home::Home;
use crate::model::{Bundle, Mount, PartKind, Plugin, Unit};
use crate::scope::Scope;
use home::CodexHome;
use mode::{Mode, mode};

const FACTS: Facts = Facts {
    name: "codex",
    aliases: &[],
    title: installed::TITLE,
    npm_package: "@openai/codex",
    is_assumed: true,
    namesake: &[],
    default_dir: ".codex",
    config_variable: "CODEX_HOME",
    takes: &[Feature::Namespaces, Feature::PrivateHome],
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
        in_config: &["skills/.system", "skills"],
        in_home: &[".agents/skills"],
        in_project: &[".agents/skills", ".codex/skills"],
        above: &[],
        depth: 6,
        looks_inside_skills: true,
        passes_over: |name| name.starts_with('.'),
    },
    context: ContextFiles {
        synced: &[AGENTS_MD],
        companions: &[],
        personal_companions: &[],
        global: &instructions::NAMES,
        synced_global: None,
        usual_global: AGENTS_MD,
        drops_comments: false,
    },
};

pub struct Codex;

impl Driver for Codex {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn starts_agent(&self, args: &[OsString]) -> bool {
        mode(args) != Mode::NoAgent
    }

    fn directory_in<'a>(&self, args: &'a [OsString]) -> Option<&'a str> {
        arguments::values(args, &["-C", "--cd"]).pop()?.value.to_str()
    }

    fn apply(&self, draft: &mut Draft<'_>) {
        launch::apply(draft);
    }

    fn bill(&self, site: &Site<'_>, entries: &[Entry<'_>]) -> Result<Bill> {
        Ok(cost::bill(site, entries))
    }

    fn translate(&self, bundle: &Bundle<'_>) -> crate::model::Translation {
        translate::files(bundle)
    }

    fn untranslated(&self, plugin: &Plugin) -> Vec<String> {
        [hooks::untranslated(plugin), translate::SERVERS.untranslated(plugin)].concat()
    }

    fn installed(
        &self,
        home: &Home,
        config_dir: &Utf8Path,
        _scope: &Scope,
        names: Option<&[&str]>,
    ) -> Result<Vec<Installed>> {
        installed::among(home, &CodexHome { dir: config_dir.to_owned() }, names)
    }

    fn installations(&self, config_dir: &Utf8Path) -> Result<Vec<Installation>> {
        installed::installations(&CodexHome { dir: config_dir.to_owned() })
    }

    /// An empty override does not count.
    fn global_file(&self, _home: &Home, config_dir: &Utf8Path) -> Option<Loaded> {
        let mut loaded = FACTS.context.global.iter().filter_map(|name| Loaded::at(config_dir.join(name)));
        loaded.find(|file| !file.text.trim().is_empty())
    }

    fn project_files(&self, reader: &Reader<'_>) -> Vec<Loaded> {
        instructions::project_files(reader)
    }

    fn traces(&self, home: &Home) -> Traces {
        home::traces(home)
    }

    fn record_private_home(&self, home: &Home, dir: &Utf8Path) -> Result<()> {
        CodexHome { dir: dir.to_owned() }.record(home)
    }

    fn copy_in(&self, dir: &Utf8Path, mount: &Mount, unit: &Unit) -> Option<Utf8PathBuf> {
        Some(CodexHome { dir: dir.to_owned() }.copy_of(mount, unit))
    }

    fn take_out_of(&self, dir: &Utf8Path, name: Option<&str>) -> Result<()> {
        CodexHome { dir: dir.to_owned() }.uninstall(name)
    }
}
