//! A row for each thing that an agent could get, with what the launches make of it and what it costs.
//!
//! `status`, the lists, `doctor`, the dry run and the dashboard print these rows, and decide nothing.

mod calls;
mod catalog;
mod cost;
mod duplicates;
mod options;
mod outcomes;
mod pack;
mod parts;
mod report;
mod rows;
mod state;
mod text;

pub use calls::Call;
pub use cost::{Cost, Overflow, estimate};
pub use duplicates::Duplicate;
pub use options::{MissingOption, OptionRow, PluginOptions};
pub use parts::PartRow;
pub use report::Listing;
pub use rows::{EditRow, InstalledRow, PackRow, PluginRow, Row, Rows, Stored, version};
pub use state::State;
pub use text::skill_text;
