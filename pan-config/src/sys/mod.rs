//! Files, locks and child processes, with the care that every caller needs.

pub mod files;
pub mod lock;
pub mod process;
pub mod programs;
