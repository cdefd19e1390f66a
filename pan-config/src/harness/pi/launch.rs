//! A launch: `--skill` for each pack, and a small extension for the rest.
//!
//! Pi's own flags would cost the user something: `--append-system-prompt` switches off their
//! `APPEND_SYSTEM.md`, and `--no-skills` also drops the skills of their packages.

use std::ffi::OsString;

use serde_json::json;

use super::{hooks, servers, translate};
use crate::harness::Draft;
use crate::harness::arguments::{self, is_any};
use crate::harness::draft::NO_PACKS;
use crate::harness::hooks::{NO_HOOKS, script};
use crate::model::Mount;

const AGENT_DIR: &str = "--agent-dir";
const SKILL: &str = "--skill";
const PROMPT_TEMPLATE: &str = "--prompt-template";
const EXTENSION: &str = "--extension";

pub const FLAGS: &[&str] = &[SKILL, EXTENSION];

const NO_EXTENSION: &str = "context and skill overrides not applied";

const NO_AGENT: &[&str] = &[
    "auth",
    "config",
    "install",
    "list",
    "mcp",
    "remove",
    "uninstall",
    "update",
    "-h",
    "--help",
    "-v",
    "--version",
];

pub fn starts_agent(args: &[OsString]) -> bool {
    // Pi takes this option out before it looks for a subcommand.
    let mut rest = args;
    while let [option, _, after @ ..] = rest
        && option == AGENT_DIR
    {
        rest = after;
    }
    !rest.first().is_some_and(|first| is_any(first, NO_AGENT))
}

pub fn config_dir(args: &[OsString]) -> Option<&str> {
    arguments::last_value(args, &[AGENT_DIR])
}

pub fn apply(draft: &mut Draft<'_>, mount: Option<&Mount>) {
    add_hooks(draft, mount);
    add_extension(draft, mount);

    let prompts = draft.launch_files(mount, translate::PROMPTS_DIR);
    draft.prepend(PROMPT_TEMPLATE, prompts);

    if let Some(mount) = mount
        && draft.can_use(SKILL, NO_PACKS)
    {
        // Of two skills with one name Pi takes the first, and that is a skills-only pack's.
        let mut units = Vec::from_iter(&mount.units);
        units.sort_by_key(|unit| !unit.is_gathered);
        let skills = draft.existing(units.iter().map(|unit| mount.plugin(&unit.name).join("skills")));
        draft.prepend(SKILL, skills);
    }
}

fn add_hooks(draft: &mut Draft<'_>, mount: Option<&Mount>) {
    if let Some(file) = script::store(draft, mount, &hooks::DIALECT, include_str!("relay.js"))
        && draft.can_use(EXTENSION, NO_HOOKS)
    {
        draft.prepend(EXTENSION, [file]);
    }
}

fn add_extension(draft: &mut Draft<'_>, mount: Option<&Mount>) {
    let context = &draft.additions.context;
    let hidden = draft.hidden_names();

    let servers = Vec::from_iter(servers::for_launch(draft, mount));

    let is_idle = hidden.is_empty() && context.is_empty() && servers.is_empty();
    if is_idle || !draft.can_use(EXTENSION, NO_EXTENSION) {
        return;
    }

    let launch = json!({"context": context, "hidden": hidden, "servers": servers});
    let script = format!("{}\nexport default (pi) => extend(pi, {launch});\n", include_str!("extension.js"));
    let file = draft.journal.store(draft.home, "js", &script);
    let file = draft.journal.attempt(NO_EXTENSION, file);
    draft.prepend(EXTENSION, file);
}
