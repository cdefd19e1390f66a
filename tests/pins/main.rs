//! Trust and pins: which commit each place gets.

#[path = "../support/mod.rs"]
mod support;

mod checkouts;
mod projects;
mod releases;
mod strict;
mod team;
