//! A plugin's MCP servers behave as in Claude Code, in every harness.

#[path = "../support/mod.rs"]
mod support;

mod fixtures;
mod launches;
mod own;
mod real;
mod remote;
