//! All that reaches an agent: its cost, installed plugins, duplicates, use and groups.

#[path = "../support/mod.rs"]
mod support;

mod cost;
mod fixtures;
mod groups;
mod installed;
mod real;
mod remarks;
