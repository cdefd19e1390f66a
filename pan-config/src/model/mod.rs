//! The values that pass between the store, the harnesses, the special packs and a launch.

mod additions;
mod contribution;
mod discovery;
mod extracted;
mod file;
mod journal;
mod known;
mod mount;
mod survey;
mod tree;

pub use additions::{Additions, PackReport};
pub use contribution::{Contribution, Hook};
pub use discovery::Discovery;
pub use extracted::Extracted;
pub use file::{File, Files};
pub use journal::Journal;
pub use known::Known;
pub use mount::{MARKETPLACE, Mount, PREPARED_ROOT, Part, RECIPE, Recipe};
pub use survey::{Index, Skill, Skipped, Survey};
pub use tree::{Kind, Tree, over_limit};
