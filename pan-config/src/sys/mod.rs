//! Files, locks and child processes, with the care that every caller needs.

pub mod files;
pub mod lock;
pub(crate) mod log;
pub mod observe;
pub mod process;
pub mod programs;
pub mod progress;
pub(crate) mod witness;
