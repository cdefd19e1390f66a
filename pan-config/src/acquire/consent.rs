//! The consents that come after trusting a commit.

use anyhow::{Result, bail};

use crate::error::problem;
use crate::settings::{PackEntry, Settings};
use crate::state::{Registry, Trial};
use crate::store::known;

/// Stores a change to the consents of `shown`, unless that has changed since the user was shown it.
pub fn record(settings: &Settings, shown: &PackEntry, change: impl Fn(&mut PackEntry)) -> Result<()> {
    apply(settings, &shown.id, Some(shown), change)
}

/// Takes a consent away from every trusted commit of the pack, so that no rollback brings it back.
pub fn withdraw(settings: &Settings, id: &str, change: impl Fn(&mut PackEntry)) -> Result<()> {
    apply(settings, id, None, change)
}

/// Withdraws the consent to the code of `id`, be that a registered pack, one that was tried, or both.
pub fn withhold_code(settings: &Settings, id: &str) -> Result<()> {
    let registry = Registry::global(settings)?;
    if registry.has(id) {
        withdraw(settings, id, |entry| entry.allow_code = None)?;
    }

    let trials = Trial::of_pack(settings, id)?;
    if trials.is_empty() {
        registry.pack(id)?;
    }
    for (trial, entry) in trials {
        // Trusting a runtime pack was the consent to its code.
        if known::adapter_of(&entry).is_some_and(|adapter| adapter.is_runtime()) {
            trial.discard()?;
        } else {
            let _lock = trial.lock()?;
            withdraw(&trial.settings, &entry.id, |entry| entry.allow_code = None)?;
        }
    }
    Ok(())
}

fn apply(
    settings: &Settings,
    id: &str,
    only: Option<&PackEntry>,
    change: impl Fn(&mut PackEntry),
) -> Result<()> {
    let is_meant = |entry: &PackEntry| only.is_none_or(|shown| shown.is_same_as(entry));
    let (global, has_others) = settings.edit_config(|config, edit| {
        settings.forget();
        let mut global = Registry::of(config).pack(id)?.clone();
        let trust = settings.trust(&global)?;
        if only.is_some_and(|shown| trust.find(shown).as_ref() != Some(shown)) {
            bail!(problem(format_args!("pack {id} was changed in the meantime"), "run the command again"));
        }

        if trust.approved.iter().any(|entry| is_meant(entry) && !entry.is_same_as(&global)) {
            settings.edit_trust(&global, |trust| {
                trust.approved.iter_mut().filter(|entry| is_meant(entry)).for_each(&change)
            })?;
        }
        if is_meant(&global) {
            change(&mut global);
        }
        global.write(edit, &["skills", "packs"])?;
        Ok((global, trust.approved.len() > 1))
    })?;

    // Its copy of the global entry is how a withdrawal in `config.yaml` alone is noticed.
    if has_others { settings.edit_trust(&global, |_| {}) } else { Ok(()) }
}
