//! Packs, toggles and launches, through the two binaries.

#[path = "../support/mod.rs"]
mod support;

mod real;
