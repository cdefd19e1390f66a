//! The library behind `pan` and `pan-launch`. It returns data and prints nothing.
//!
//! It is public only so that those two programs can use it. The stable interfaces are their
//! command lines, their JSON and the files that they write; `docs/architecture.md` has the map.

#![doc(hidden)]

pub mod context;
pub mod error;
pub mod git;
pub mod harness;
pub mod home;
pub mod install;
pub mod launch;
pub mod mount;
pub mod names;
pub mod pack;
pub mod progress;
pub mod scope;
pub mod settings;
pub mod skill;
pub mod special;
pub mod sys;
pub mod team;
pub mod text;
pub mod toggles;
pub mod yaml;

/// Part of the key of everything that we cache. Raise the number when the same input would be read
/// or rendered differently.
const FORMAT: &str = concat!("pan-launch ", env!("CARGO_PKG_VERSION"), " cache 2");
