//! `projects.yaml`: which directories are projects, and each one's toggles and consents.

mod file;
mod holding;
mod register;

pub use file::{ManagedDeft, Project, Projects};
