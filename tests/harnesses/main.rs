//! OpenCode and Copilot CLI, which take their packs through variables.

#[path = "../support/mod.rs"]
mod support;

#[path = "../plugins/fixtures.rs"]
#[allow(dead_code)]
mod plugins;

mod crowded;
mod launches;
mod own_plugins;
mod presence;
mod read_only;
mod real;

const BOTH: [&str; 2] = ["opencode", "copilot"];
