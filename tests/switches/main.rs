//! The finer switches: a manual skill, a single hook or server, and a toggle for one harness.

#[path = "../support/mod.rs"]
mod support;

mod fixtures;
mod harness;
mod manual;
mod parts;
mod real;
mod repository;
