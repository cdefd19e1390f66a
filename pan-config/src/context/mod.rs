//! Context layers: write a rule once, and each harness gets it once.
//!
//! A file holds the text that all of its readers should get ([`sync`]), and a launch adds what
//! the harness still lacks ([`delivery`]).

mod backups;
pub(crate) mod blocks;
pub mod delivery;
pub mod layers;
mod markdown;
mod near_miss;
pub mod own_files;
mod private_home;
mod prose;
mod references;
pub(crate) mod region;
pub mod repeats;
pub mod rules;
mod spacing;
pub mod sync;
mod workspace;

pub use blocks::Fault;
