//! Whole plugins, through the two binaries.

#[path = "../support/mod.rs"]
mod support;

mod consent;
mod data;
mod directory;
mod fixtures;
mod namesakes;
mod packages;
mod reading;
mod real;
mod sharing;
mod strays;
mod toggles;
