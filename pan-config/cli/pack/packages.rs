//! The npm packages that come with a consent to code.

use anyhow::Result;
use pan_config::home::Home;
use pan_config::settings::PackEntry;
use pan_config::store::Cached;
use pan_config::store::packages::{self, Packages};

use crate::app::App;
use crate::terminal;

/// After a yes to a prompt that named them.
pub fn agree(app: &App, entry: &PackEntry, plugins: &[String]) -> Result<()> {
    let cached = Cached::open(&app.home, entry)?;
    Packages::all_of(&cached, &cached.survey()?, plugins)?.iter().try_for_each(Packages::agree)
}

/// Installs those that were agreed to. The rest of a plugin works without them.
pub fn provide(app: &App, entry: &PackEntry) -> Result<()> {
    if entry.consents.is_empty() {
        return Ok(());
    }

    let cached = Cached::open(&app.home, entry)?;
    // A trial's packs are in a home of its own, and its units in the user's.
    packages::provide(&Home::from_env()?, &cached)?;
    packages::lacks(&cached)?.iter().for_each(terminal::warn);
    Ok(())
}
