//! The short verbs. They act on the project around the working directory.

pub mod add;
pub mod adopt;
pub mod allow;
mod route;
pub mod show;
mod source;
pub mod switch;
pub mod trial;
pub mod update;
