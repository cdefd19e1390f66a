//! The short verbs. They act on the project around the working directory.

pub mod add;
pub mod adopt;
pub mod allow;
mod draft;
pub mod edit;
pub mod list;
pub mod remove;
pub mod rollback;
mod route;
pub mod show;
mod source;
pub mod switch;
pub mod trial;
pub mod tried;
pub mod update;
pub mod vendor;
