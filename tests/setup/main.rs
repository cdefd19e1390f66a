//! The first five minutes and everyday use: installing, shells, status and teams.

#[path = "../support/mod.rs"]
mod support;

mod install;
mod real;
mod shells;
mod status;
mod team;
mod terminal;
mod unread;
