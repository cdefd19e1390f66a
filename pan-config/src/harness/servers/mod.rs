//! A plugin's MCP servers, for a harness that does not read them as Claude Code does.
//!
//! The bridge starts a local one. A remote one is filled in at each launch, and the harness connects to it.

mod dialect;
mod launch;
mod naming;

pub(super) use dialect::{Dialect, translate};
pub(super) use launch::{Entry, Mounted, Theirs, entries};
pub(super) use naming::Naming;
pub use naming::{McpTool, names};
