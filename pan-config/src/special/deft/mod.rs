//! Deft Directive: a read-only subset of its skills, and a switch for its engine.
//!
//! We never run a Deft program, and never write a tracked file.

mod detect;
mod flag;
pub mod launch;
mod names;
pub mod report;
mod skill_map;

use anyhow::Result;
pub use detect::{Detection, Signals};
pub use names::PACK;
use names::{AGENT_ENV_FILE, SKILL_PREFIX};
pub use skill_map::Summary;
use skill_map::{Class, SKILLS};

use super::seam::{Facts, Integration, LaunchView};
use crate::model::{Contribution, Discovery, Journal, Kind, Known, Skill, Tree};
use crate::names::path::{join, leaf};
use crate::settings::Adapter;
use crate::skill::SKILL_FILE;

const NOTICE_MARKER: &str = "<!-- overdeck:deft-host-notice v1 -->";

const FACTS: Facts = Facts {
    title: "Deft",
    known: Known {
        id: PACK,
        url: "https://github.com/eltmon/directive",
        upstream: "https://github.com/deftai/directive",
        adapter: Some(Adapter::DeftReadonly),
        ..Known::CUSTOM
    },
    own_adapter: Some(Adapter::DeftReadonly),
    carries: &["hooks", "context injection", "git hooks"],
    requires: Some("directive"),
    own_variables: &[launch::ORCHESTRATOR],
    agent_files: &[AGENT_ENV_FILE],
    is_in_status: true,
    ..Facts::NONE
};

pub(super) struct Deft;

impl Integration for Deft {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn discover(&self, tree: &Tree, found: &mut Discovery) {
        discover(tree, found);
    }

    fn rewrite(&self, body: &mut String) {
        *body = with_host_notice(body);
    }

    fn contribute(&self, launch: &LaunchView<'_>, journal: &mut Journal) -> Result<Option<Contribution>> {
        launch::contribute(launch, journal)
    }
}

fn discover(tree: &Tree, found: &mut Discovery) {
    let root = join(&found.root, "content/skills");
    for (dir, kind) in tree.children(&root) {
        if kind != Kind::Directory || !tree.is_file(&join(&dir, SKILL_FILE)) {
            continue;
        }
        let name = leaf(&dir).strip_prefix(SKILL_PREFIX);
        match SKILLS.iter().find(|skill| Some(skill.name) == name) {
            Some(skill) if skill.class.is_mounted() => {
                found.skills.push(Skill {
                    name: skill.name.into(),
                    dir,
                    plugin_root: found.root.clone(),
                    ..Skill::default()
                });
            }
            Some(skill) => found.skip(&dir, skill.why_not_mounted()),
            None => found.skip(&dir, "unreviewed"),
        }
    }
    found.searched.push(root);
}

/// `body` below the notice that tells the agent what it must leave alone.
fn with_host_notice(body: &str) -> String {
    let list = |class: Class, link: &str| -> String {
        let skills = SKILLS.iter().filter(|skill| skill.class == class);
        skills.map(|skill| format!(">   - {}{link}{}\n", skill.name, skill.note)).collect()
    };
    let notice = format!(
        "{NOTICE_MARKER}\n\
         > **Host notice.** This Deft skill is mounted read-only. These rules come before the text below.\n\
         > - Never run `directive init`, `directive update`, `directive bootstrap` or `deft session:start`.\n\
         > - Install no packages. Leave git hooks, `core.hooksPath`, `AGENTS.md` and `xbrief/` as they are.\n\
         > - Planning (`.pan/specs`), worktrees, review and merge belong to Overdeck.\n\
         > - If a `task` or `deft` step is not installed, skip it and say so in chat.\n\
         > - Write repository files only when the operator asks for it.\n\
         > - These skills work differently here:\n{}\
         > - In place of these Deft skills, use Overdeck's where it is installed:\n{}\n",
        list(Class::Translated, ": "),
        list(Class::Conflicting, ": use "),
    );
    // The marker alone is not enough: a pack could carry it in order to lose the notice.
    if body.starts_with(&notice) { body.to_owned() } else { notice + body }
}
