//! What the settings mean for one scope: which commit of each pack applies, and what is toggled on.

mod edits;
mod levels;
mod pins;
mod place;
mod registry;
mod subject;
mod trial;

pub(crate) use levels::Item;
pub use levels::{Decision, Levels, Source, on_or_off, skill_label, toggle_label};
pub use place::{Level, Place, StoredToggle, StoredToggles};
pub use registry::Registry;
pub use subject::Subject;
pub use trial::Trial;
