//! Whole plugins, through the two binaries.

#[path = "../support/mod.rs"]
mod support;

mod consent;
mod data;
mod fixtures;
mod namesakes;
mod reading;
mod real;
mod sharing;
mod strays;
mod toggles;
