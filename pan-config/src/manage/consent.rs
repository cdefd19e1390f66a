//! The consents that come after trusting a commit.

use anyhow::{Result, bail};

use crate::error::problem;
use crate::home::Home;
use crate::settings::{Config, PackEntry};
use crate::state::Registry;

/// Stores a change to `shown`, unless the registry has moved on from what the user was shown.
pub fn record(home: &Home, shown: &PackEntry, change: impl FnOnce(&mut PackEntry)) -> Result<()> {
    Config::update(home, |config, edit| {
        if Registry::global(config).pack(&shown.id)? != shown {
            bail!(problem(
                format_args!("pack {} was changed in the meantime", shown.id),
                "run the command again"
            ));
        }
        let mut entry = shown.clone();
        change(&mut entry);
        entry.write(edit, &["skills", "packs"])
    })
}
