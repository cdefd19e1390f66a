//! Files, locks and child processes, with the care that every caller needs.

pub mod disk;
pub mod env;
pub mod files;
pub mod lock;
pub(crate) mod log;
pub(crate) mod memo;

pub mod process;
pub mod programs;
pub mod progress;
mod witness;
