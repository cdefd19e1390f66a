//! What `pan`'s other commands do: switching, repairing, removing, sharing and installing.

mod abandoned;
pub mod adopt;
mod compare;

pub mod editing;
pub mod gc;
pub mod group;
pub mod install;

pub mod leave;
pub mod pins;

pub mod remove;

pub mod renames;
pub mod set;
mod sweep;
pub mod team;
pub mod team_edits;
pub mod vendor;
pub mod verify;

pub use sweep::{Reclaimed, Report};
