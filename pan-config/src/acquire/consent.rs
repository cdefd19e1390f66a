//! The consents that come after trusting a commit.

use anyhow::{Result, bail};

use crate::error::problem;
use crate::model::Index;
use crate::settings::{Consents, PackEntry, Settings};
use crate::state::{Registry, Trial};
use crate::store::consent::consents_of;
use crate::store::{Cached, known};

/// Allows the code that these `plugins` have in `shown`, and returns the entry as it is then.
pub fn allow(settings: &Settings, shown: &PackEntry, plugins: &[String]) -> Result<PackEntry> {
    let cached = Cached::open(&settings.home, shown)?;
    let consents = granted(&cached, &cached.index()?, plugins)?;
    record(settings, shown, |entry| entry.consents = consents.clone())?;
    Ok(PackEntry { consents, ..shown.clone() })
}

/// The consents of `cached`, with all the code of these `plugins` added.
pub(super) fn granted(cached: &Cached<'_>, index: &Index, plugins: &[String]) -> Result<Consents> {
    let mut consents = cached.by_plugin(&cached.entry.consents, index)?;
    for (plugin, digest) in index.code_digests().filter(|(plugin, _)| plugins.contains(plugin)) {
        let held = consents.by_plugin.entry(plugin.clone()).or_default();
        // A folder has one state at a time, and an earlier one is not to come back unasked.
        if cached.entry.is_link() {
            held.clear();
        }
        // Left in place, the narrower consent would hide that this one has lapsed.
        held.retain(|narrower| Some(narrower) != digest.without_own.as_ref());
        consents.add(plugin, [&digest.all]);
    }
    Ok(consents)
}

/// Stores a change to the consents of `shown`, unless that has changed since the user was shown it.
pub fn record(settings: &Settings, shown: &PackEntry, change: impl Fn(&mut PackEntry)) -> Result<()> {
    apply(settings, &shown.id, Some(&shown.unedited()), change)
}

/// Takes a consent away from every trusted commit of the pack, so that no rollback brings it back.
pub fn withdraw(settings: &Settings, id: &str, change: impl Fn(&mut PackEntry)) -> Result<()> {
    apply(settings, id, None, change)
}

/// Withdraws the consent to these `plugins` of `id`, be that a registered pack, one that was tried, or both.
/// None means all.
pub fn withhold_code(settings: &Settings, id: &str, plugins: &[String]) -> Result<()> {
    let registry = Registry::global(settings)?;
    if registry.has(id) {
        withhold_in(settings, id, plugins)?;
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
            withhold_in(&trial.settings, &entry.id, plugins)?;
        }
    }
    Ok(())
}

fn withhold_in(settings: &Settings, id: &str, plugins: &[String]) -> Result<()> {
    if plugins.is_empty() {
        return withdraw(settings, id, |entry| entry.consents = Consents::default());
    }

    // Nothing can be taken out of a digest of a whole pack, so those are split first.
    let mut split = Registry::trust(settings, id)?.approved;
    for entry in &mut split {
        entry.consents = consents_of(&settings.home, entry)?;
    }
    withdraw(settings, id, |entry| {
        if entry.consents.of_pack.is_some() {
            let its_own = split.iter().find(|other| other.is_same_as(entry));
            entry.consents = its_own.map(|it| it.consents.clone()).unwrap_or_default();
        }
        entry.consents.by_plugin.retain(|plugin, _| !plugins.contains(plugin));
    })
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
        global.register(edit)?;
        Ok((global, trust.approved.len() > 1))
    })?;

    // Its copy of the global entry is how a withdrawal in `config.yaml` alone is noticed.
    if has_others { settings.edit_trust(&global, |_| {}) } else { Ok(()) }
}
