//! Moving in: what other installers have put here, as packs. Nothing of theirs is changed.

mod candidate;
mod copy;
mod find;
mod member;
mod missing;
mod reinstall;
mod skills_cli;
mod switch;

pub use candidate::{Candidate, Skipped};
pub use find::find;
pub use member::Member;
pub use missing::{Missing, missing};
pub use switch::{begin, finish};
