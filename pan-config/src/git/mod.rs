//! The `git` program, so that the user's SSH and credential set-up applies.

mod checkout;
mod command;
#[allow(clippy::disallowed_methods, reason = "it watches a child process")]
mod descendants;
mod diagnosis;
mod extract;
mod forge;
pub mod history;
mod limits;
pub(crate) mod links;
pub(crate) mod merge;
mod place;
pub(crate) mod remote;
mod repository;
#[allow(clippy::disallowed_methods, reason = "it runs a child process")]
mod run;
pub mod source;
pub mod version;

pub(crate) use checkout::ask;
pub use checkout::{has_uncommitted_files, ignores};
pub(crate) use extract::{MAX_BYTES, MAX_FILES, Omission, Omitted};
pub(crate) use place::Located;
pub use remote::{Remote, Upstream};
pub(crate) use repository::Repository;
