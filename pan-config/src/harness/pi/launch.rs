//! A launch: `--skill` for each pack, and a small extension for the rest.
//!
//! Pi's own flags would cost the user something: `--append-system-prompt` switches off their
//! `APPEND_SYSTEM.md`, and `--no-skills` also drops the skills of their packages.

use std::ffi::OsString;

use super::translate;
use crate::harness::Draft;
use crate::harness::arguments::{self, is_any};
use crate::harness::draft::NO_PACKS;
use crate::sys::files;
use crate::sys::observe::Observe;
use serde_json::{Map, json};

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
    arguments::values(args, &[AGENT_DIR]).pop()?.value.to_str()
}

pub fn apply(draft: &mut Draft<'_>) {
    let (additions, home) = (draft.additions, draft.home);
    let hidden = draft.hidden_names();
    let mount = additions.mount.as_ref();
    let units = || {
        mount.into_iter().flat_map(|mount| mount.units.iter().map(|unit| (unit, mount.plugin(&unit.name))))
    };
    let in_plugins = |place: String| -> Vec<String> {
        let paths = units().filter(|(unit, _)| unit.is_whole).map(|(_, dir)| dir.join(&place));
        paths.filter(|path| path.status().exists()).map(String::from).collect()
    };
    let read = |file: &String| serde_json::from_str::<Map<_, _>>(&files::peek(file.as_ref())?).ok();
    let servers: Vec<_> = in_plugins(translate::servers_file()).iter().filter_map(read).flatten().collect();
    if !(hidden.is_empty() && additions.context.is_empty() && servers.is_empty())
        && draft.can_use(EXTENSION, NO_EXTENSION)
    {
        let launch = json!({"context": additions.context, "hidden": hidden, "servers": servers});
        let script =
            format!("{}\nexport default (pi) => extend(pi, {launch});\n", include_str!("extension.js"));
        let file = draft.journal.store(home, "js", &script);
        let file = draft.journal.attempt(NO_EXTENSION, file);
        draft.prepend(EXTENSION, file.map(String::from));
    }
    draft.prepend(PROMPT_TEMPLATE, in_plugins(translate::prompts_dir()));
    if mount.is_some() && draft.can_use(SKILL, NO_PACKS) {
        let of_packs = units().filter(|(unit, _)| !unit.is_whole).map(|(_, dir)| format!("{dir}/skills"));
        draft.prepend(SKILL, of_packs.chain(in_plugins("skills".into())));
    }
}
