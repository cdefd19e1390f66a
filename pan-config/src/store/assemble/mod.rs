//! The files that a mount holds for some skills of a pack.
//!
//! Skills go to a flat `skills/<name>/`. What they link to elsewhere in the repository goes to
//! `linked/`, where no harness looks, and the links are pointed there.

mod assembler;
pub(super) mod linker;
mod options;
mod pack;
mod skill;

pub use assembler::Assembled;
pub(super) use assembler::{Assembler, is_front_page, is_in_the_way_of_codex_file};
pub use options::Options;
pub(super) use skill::code_of;
