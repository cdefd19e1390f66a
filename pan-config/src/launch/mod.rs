//! A launch: from a directory and flags to the harness's arguments.

mod decide;
mod options;
mod plan;

pub use options::Options;
pub use plan::Plan;
