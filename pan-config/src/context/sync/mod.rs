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
use crate::scope::Scope;
use crate::settings::Settings;
use crate::sys::lock::Lock;

/// Renders the global layer and every project's, or only those of one kind.
pub fn sync(settings: &Settings, scope: &Scope, only: Option<Kind>) -> Result<Outcome> {
    let _lock = lock(settings)?;
    Plan::render(settings, scope, only)?.apply()
}

/// Takes our regions out of every file again.
pub fn detach(settings: &Settings, scope: &Scope) -> Result<Outcome> {
    let _lock = lock(settings)?;
    Plan::detach(settings, scope)?.apply()
}

/// Takes out the regions of one layer alone: the global one, or that of the project in `scope`.
pub fn detach_layer(settings: &Settings, scope: &Scope, kind: Kind) -> Result<Outcome> {
    let _lock = lock(settings)?;
    Plan::detach_layer(settings, scope, kind)?.apply()
}

fn lock(settings: &Settings) -> Result<Lock> {
    let lock = Lock::file(&settings.home.lock_file("context"), "another context sync")?;
    settings.forget();
    Ok(lock)
}
