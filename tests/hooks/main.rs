//! A plugin's hooks, which have to act in every harness as they do in Claude Code.

#[path = "../support/mod.rs"]
mod support;

mod bridge;
mod fixtures;
mod launches;
mod real;
