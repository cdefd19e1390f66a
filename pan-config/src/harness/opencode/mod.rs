//! OpenCode.

mod cost;
mod inline_shell;
mod launch;
mod mode;
mod settings;
mod translate;

use std::ffi::OsString;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use super::cost::{Bill, Entry, Site};
use super::instructions::{AGENTS_MD, CLAUDE_MD, ContextFiles, Loaded, Reader};
use super::native::SkillSearch;
use super::{Adapted, Draft, Driver, Facts, Feature};
use crate::home::Home;
use crate::model::{Bundle, PartKind, Plugin};
use crate::skill::{Finding, SkillFile};
use crate::sys::observe;

const FACTS: Facts = Facts {
    name: "opencode",
    aliases: &[],
    title: "OpenCode",
    npm_package: "opencode-ai",
    is_assumed: false,
    namesake: &[],
    default_dir: ".config/opencode",
    config_variable: "OPENCODE_CONFIG_DIR",
    takes: &[Feature::AdaptedSkills],
    writes_where_it_reads: true,
    lacks: &[
        PartKind::Style,
        PartKind::Hooks,
        PartKind::LspServers,
        PartKind::Monitors,
        PartKind::Programs,
        PartKind::Workflows,
        PartKind::Settings,
    ],
    flags: &[],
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
    context: ContextFiles {
        synced: &[],
        companions: &[],
        personal_companions: &[],
        global: &[AGENTS_MD],
        synced_global: None,
        usual_global: AGENTS_MD,
        drops_comments: false,
    },
};

pub struct OpenCode;

impl Driver for OpenCode {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn starts_agent(&self, args: &[OsString]) -> bool {
        mode::starts_agent(args)
    }

    fn directory_in<'a>(&self, args: &'a [OsString]) -> Option<&'a str> {
        mode::directory(args)
    }

    fn default_dir(&self, home: &Home) -> Utf8PathBuf {
        match observe::variable("XDG_CONFIG_HOME") {
            Some(base) if !base.is_empty() => Utf8Path::new(&base).join(FACTS.name),
            _ => home.user().join(FACTS.default_dir),
        }
    }

    fn adapt(&self, name: &str, mut file: SkillFile, allowed: &[Finding]) -> Result<Adapted> {
        file.body = inline_shell::disarmed(&file.body, allowed)?;
        // It ignores the key that says so.
        let mark = file
            .is_manual_only()
            .then(|| format!("{}{}/{name}", crate::model::FOR_LAUNCH, translate::MANUAL_ONLY_DIR));
        Ok(Adapted { text: file.to_text(name), mark })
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
        translate::SERVERS.untranslated(plugin)
    }

    fn global_file(&self, home: &Home, config_dir: &Utf8Path) -> Option<Loaded> {
        let of_claude_code =
            || Loaded::at(home.user().join(".claude").join(CLAUDE_MD)).filter(|_| reads_claude_md());
        Loaded::at(config_dir.join(AGENTS_MD)).or_else(of_claude_code)
    }

    /// Of the first name that any directory up to the checkout's has, it reads every such file.
    fn project_files(&self, &Reader { scope, roots, .. }: &Reader<'_>) -> Vec<Loaded> {
        let dirs =
            scope.dir.ancestors().take_while(|dir| scope.checkout.is_none() || dir.starts_with(scope.root()));
        let called = |name| dirs.clone().filter_map(|dir| roots.load(dir.join(name))).collect::<Vec<_>>();
        let names = [AGENTS_MD, CLAUDE_MD, "CONTEXT.md"]
            .into_iter()
            .filter(|name| *name != CLAUDE_MD || reads_claude_md());
        names.map(called).find(|files| !files.is_empty()).unwrap_or_default()
    }
}

fn reads_claude_md() -> bool {
    !is_set("OPENCODE_DISABLE_CLAUDE_CODE") && !is_set("OPENCODE_DISABLE_CLAUDE_CODE_PROMPT")
}

fn is_set(switch: &str) -> bool {
    observe::variable(switch).is_some_and(|value| value == "1" || value.eq_ignore_ascii_case("true"))
}
