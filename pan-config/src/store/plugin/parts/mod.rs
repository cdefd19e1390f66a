//! The parts of a plugin that run, or take over a session. One file here knows each kind.
//!
//! A part is read into JSON of one shape. The prompt shows that value and the mount is written from
//! it, so nothing can be in the one and not in the other.

mod hooks;
mod monitors;
mod part;
mod programs;
pub(super) mod servers;
mod settings;

pub(super) use part::command_line;
pub use part::{Output, Part};

pub const ALL: &[Part] = &[
    hooks::HOOKS,
    servers::MCP,
    servers::LSP,
    monitors::MONITORS,
    programs::BIN,
    programs::WORKFLOWS,
    settings::SETTINGS,
];
