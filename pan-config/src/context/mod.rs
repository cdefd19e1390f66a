//! Context layers: write a rule once, and each harness gets it once.
//!
//! A file holds the text that all of its readers should get ([`sync`]), and a launch adds what
//! the harness still lacks ([`delivery`]).

pub mod blocks;
pub mod codex_settings;
pub mod delivery;
pub mod layers;
mod private_home;
mod readers;
pub mod region;
pub mod rules;
pub mod sync;
mod workspace;
