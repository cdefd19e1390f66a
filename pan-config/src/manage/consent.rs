//! The consents that come after trusting a commit.

use anyhow::{Result, bail};

use crate::error::problem;
use crate::home::Home;
use crate::settings::{Config, PackEntry, Trust};
use crate::state::Registry;

/// Stores a change to the consents of `shown`, unless that has changed since the user was shown it.
pub fn record(home: &Home, shown: &PackEntry, change: impl Fn(&mut PackEntry)) -> Result<()> {
    apply(home, &shown.id, Some(shown), change)
}

/// Takes a consent away from every trusted commit of the pack, so that no rollback brings it back.
pub fn withdraw(home: &Home, id: &str, change: impl Fn(&mut PackEntry)) -> Result<()> {
    apply(home, id, None, change)
}

fn apply(home: &Home, id: &str, only: Option<&PackEntry>, change: impl Fn(&mut PackEntry)) -> Result<()> {
    let is_meant = |entry: &PackEntry| only.is_none_or(|shown| shown.is_same_as(entry));
    let (global, has_others) = Config::update(home, |config, edit| {
        let mut global = Registry::global(config).pack(id)?.clone();
        let trust = Trust::load(home, &global)?;
        if only.is_some_and(|shown| trust.find(shown).as_ref() != Some(shown)) {
            bail!(problem(format_args!("pack {id} was changed in the meantime"), "run the command again"));
        }
        if trust.approved.iter().any(|entry| is_meant(entry) && !entry.is_same_as(&global)) {
            Trust::update(home, &global, |trust| {
                trust.approved.iter_mut().filter(|entry| is_meant(entry)).for_each(&change)
            })?;
        }
        if is_meant(&global) {
            change(&mut global);
        }
        global.write(edit, &["skills", "packs"]).map(|()| (global, trust.approved.len() > 1))
    })?;
    // Its copy of the global entry is how a withdrawal in `config.yaml` alone is noticed.
    if has_others { Trust::update(home, &global, |_| {}) } else { Ok(()) }
}
