//! The files that decide what is on. [`Settings`] reads each of them once, and makes every edit.

pub(crate) mod adopted;
mod config;
mod consent;
pub mod edits;
mod entry;
pub mod groups;
pub mod issue;
mod loaded;
pub mod options;
pub mod patch;
mod projects;
mod record;
pub(crate) mod team;
mod team_digest;
mod toggles;
mod trust;
mod updates;
pub mod vendored;
mod worktree;
mod yaml_file;

pub(crate) use adopted::{Adopted, AdoptedSkill};
pub use config::{Config, ContextSettings, Delivery};
pub use consent::Consents;
pub use entry::{Adapter, PackEntry, ReadOptions};
pub use loaded::Settings;
pub use projects::{ManagedDeft, Project, Projects};
pub use team::TeamFile;
pub(crate) use toggles::ignored_in;
pub use toggles::{Flags, Overrides, Setting};
pub use trust::{Marketplace, Trust};
pub use updates::Update;
pub(crate) use worktree::{Move, Worktree};
