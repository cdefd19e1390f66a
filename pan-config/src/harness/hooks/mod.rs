//! How a harness that does not run hooks as Claude Code does hands its events to the bridge.

mod dialect;
mod invocation;
mod losses;
pub(super) mod patch;
pub(super) mod script;
mod tools;

pub(crate) use dialect::Dialect;
pub(super) use dialect::text_fields;
pub(super) use invocation::{Invocation, NO_HOOKS, TIMEOUT_SECONDS};
pub(super) use losses::{MODULES, label};
pub(crate) use tools::Call;
pub(super) use tools::{McpNames, Tool, Tools};
