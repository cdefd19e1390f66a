//! The short verbs: `try`, `add`, `show`, `on`, `off` and `adopt`.

#[path = "../support/mod.rs"]
mod support;

mod add;
mod adopt;
mod fixtures;
mod reading;
mod real;
mod secrets;
mod switch;
mod terminal;
mod trial;
mod withdrawing;
