//! Context layers, from the layer files to what a model is sent.

#[path = "../support/mod.rs"]
mod support;

mod bad_input;
mod commands;
mod detach;
mod earlier_rules;
mod fixture;
mod launches;
mod layouts;
mod links;
mod markdown;
mod own_files;
mod properties;
mod real;
mod repeats;
mod sync;
mod unreadable;
mod warnings;
