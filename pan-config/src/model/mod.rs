//! The values that pass between the store, the harnesses, the special packs and a launch.

mod additions;
mod bundle;
mod contribution;
mod directory;
mod discovery;
mod extracted;
mod file;
pub(crate) mod hooks;
mod index;
mod journal;
mod known;
mod links;
mod mount;
mod plugin;
pub(crate) mod program;
pub(crate) mod servers;
mod survey;
mod tree;
mod unit;

pub(crate) use additions::Additions;
pub(crate) use bundle::{Bundle, Prompt, Translation};
pub(crate) use contribution::{Contribution, Hook};
pub(crate) use directory::Kind;
pub(crate) use discovery::Discovery;
pub(crate) use extracted::Extracted;
pub(crate) use file::{File, Files, Fingerprint};
pub use index::{Index, Indexed};
pub use journal::Journal;
pub(crate) use known::Known;
pub(crate) use mount::{MARKETPLACE, Mount, PREPARED_ROOT};
pub use plugin::{PartKind, Plugin, tally};
pub use survey::{Skill, Skipped, Survey};
pub(crate) use tree::{Tree, over_limit};
pub(crate) use unit::{Built, FOR_LAUNCH, LAUNCH_DIR, RECIPE, Recipe, Unit};
