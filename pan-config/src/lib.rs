//! The library behind `pan` and `pan-launch`. It returns data, and prints nothing but its log.
//!
//! It is public only so that those two programs can use it. The stable interfaces are their
//! command lines, their JSON and the files that they write; `docs/reference/architecture.md` has the map.

#![doc(hidden)]
#![cfg_attr(not(test), deny(clippy::disallowed_methods))]

// A module imports only from those above it here. `tests/architecture.rs` holds them to that.

pub mod error;

pub mod text;

pub mod names;

#[allow(clippy::disallowed_methods, reason = "it is the one place that asks the system")]
pub mod sys;

mod yaml;

pub mod home;

pub mod git;

pub mod skill;

pub mod settings;

pub mod scope;

pub mod state;

pub mod model;

pub mod harness;

pub mod special;

pub mod store;

pub mod context;

pub mod acquire;
pub mod bridge;
pub mod launch;
pub mod listing;
pub mod resolve;
pub mod workspace;

#[allow(clippy::disallowed_methods, reason = "no launch comes here, and it needs sizes and times of use")]
pub mod manage;

#[cfg(test)]
mod properties;

/// Part of the key of everything that we cache. Raise the number when the same input would be read
/// or assembled differently.
const FORMAT: &str = concat!("pan-launch ", env!("CARGO_PKG_VERSION"), " cache 5");
