//! The short verbs: `try`, `add`, `show`, `on`, `off` and `adopt`.

#[path = "../support/mod.rs"]
mod support;

mod add;
mod adopt;
mod allow;
mod by_name;
mod edits;
mod fixtures;
mod folder;
mod guide;
mod life;
mod listed;
mod reading;
mod real;
mod screens;
mod secrets;
mod shared_edits;
mod switch;
mod terminal;
mod trial;
mod update;
mod withdrawing;
