//! Packs, toggles and launches, through the two binaries.

#[path = "../support/mod.rs"]
mod support;

mod claude;
mod codex;
mod consent;
mod discovery;
mod exec;
mod formats;
mod mounts;
mod reading;
mod real;
mod reuse;
mod review;
mod scope;
mod settings;
mod sources;
mod toggles;
mod trust;
mod upstream;
