//! Sharing a project's packs through the team file.

mod compare;
mod export;
mod import;

pub use export::Export;
pub use import::Import;
