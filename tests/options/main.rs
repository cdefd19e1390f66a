//! The options of plugins: `pan option`, the questions, and what reaches a plugin.

#[path = "../support/mod.rs"]
mod support;

mod bridge;
mod claude;
mod command;
mod fixtures;
mod real;
mod required;
