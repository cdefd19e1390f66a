//! A launch: `--skill` for each pack, and a small extension for the rest.
//!
//! Pi's own flags would cost the user something: `--append-system-prompt` switches off their
//! `APPEND_SYSTEM.md`, and `--no-skills` also drops the skills of their packages.

use std::ffi::OsString;

use crate::harness::Draft;
use crate::harness::arguments::{self, is_any};
use crate::harness::draft::NO_PACKS;
use serde_json::json;

const AGENT_DIR: &str = "--agent-dir";
const SKILL: &str = "--skill";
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
    if !(hidden.is_empty() && additions.context.is_empty()) && draft.can_use(EXTENSION, NO_EXTENSION) {
        let launch = json!({"context": additions.context, "hidden": hidden});
        let script =
            format!("{}\nexport default (pi) => extend(pi, {launch});\n", include_str!("extension.js"));
        let file = draft.journal.store(home, "js", &script);
        let file = draft.journal.attempt(NO_EXTENSION, file);
        draft.prepend(EXTENSION, file.map(String::from));
    }
    if let Some(mount) = additions.mount.as_ref().filter(|_| draft.can_use(SKILL, NO_PACKS)) {
        draft.prepend(SKILL, mount.units.iter().map(|unit| format!("{}/skills", mount.plugin(&unit.name))));
    }
}
