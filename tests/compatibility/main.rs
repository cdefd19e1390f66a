//! Today's binaries open what an earlier release wrote, and answer as it did.
//!
//! `record` made each `format-N.json` with that release's binaries. They are never edited by hand.

#[path = "../support/mod.rs"]
mod support;

mod comparison;
mod format_1;
mod format_2;
mod recording;
