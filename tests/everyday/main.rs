//! The short verbs: `try`, `add`, `show`, `on`, `off` and `adopt`.

#[path = "../support/mod.rs"]
mod support;

mod add;
mod adopt;
mod allow;
mod by_name;
mod fixtures;
mod life;
mod listed;
mod reading;
mod real;
mod screens;
mod secrets;
mod switch;
mod terminal;
mod trial;
mod update;
mod withdrawing;
