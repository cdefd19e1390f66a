//! Rendering layers into files. A sync is planned in full first, which is also its diff.

mod detach;
mod manifest;
mod plan;
mod project;
mod render;

use anyhow::Result;

pub use plan::{Change, Outcome, Plan};
pub use render::unregistered_note;

use super::layers::Kind;
use crate::home::Home;
use crate::scope::Scope;
use crate::sys::lock::Lock;

/// Renders the global layer and every project's, or only those of one kind.
pub fn sync(home: &Home, scope: &Scope, only: Option<Kind>) -> Result<Outcome> {
    let _lock = lock(home)?;
    Plan::render(home, scope, only)?.apply()
}

/// Takes our regions out of every file again.
pub fn detach(home: &Home, scope: &Scope) -> Result<Outcome> {
    let _lock = lock(home)?;
    Plan::detach(home, scope)?.apply()
}

/// Takes out the regions of one layer alone: the global one, or that of the project in `scope`.
pub fn detach_layer(home: &Home, scope: &Scope, kind: Kind) -> Result<Outcome> {
    let _lock = lock(home)?;
    Plan::detach_layer(home, scope, kind)?.apply()
}

fn lock(home: &Home) -> Result<Lock> {
    Lock::file(&home.lock_file("context"), "another context sync")
}
