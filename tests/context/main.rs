//! Context layers, from the layer files to what a model is sent.

#[path = "../support/mod.rs"]
mod support;

mod bad_input;
mod commands;
mod fixture;
mod launches;
mod layouts;
mod properties;
mod real;
mod sync;
