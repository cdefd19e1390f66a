//! One skill's files: reading them leniently, and writing them so that every harness agrees.

pub(crate) mod audit;
mod blurb;
pub(crate) mod codex;
pub(crate) mod fields;
mod file;
mod finding;
pub(crate) mod frontmatter;
pub(crate) mod guard;
mod inclusions;
pub(crate) mod inline_shell;
pub(crate) mod keys;
pub(crate) mod links;

pub use blurb::Blurb;
pub(crate) use blurb::is_default;
pub(crate) use file::markdown;
pub use file::{SKILL_FILE, SkillFile};
pub use finding::Finding;
