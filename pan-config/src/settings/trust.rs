//! `trust/<id>.json`: all that the user has approved of one pack, and where it was pinned before.
//!
//! The pack's entry in `config.yaml` is trusted too, whether or not it is listed here, and has the
//! last word on its own consents.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use super::entry::without_credentials;
use super::{Consents, PackEntry, Settings};
use crate::home::Home;
use crate::names::{Commit, SourceUrl};
use crate::sys::files;

const STEPS_KEPT: usize = 20;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Trust {
    /// Oldest first.
    pub approved: Vec<PackEntry>,
    /// The commits whose trust the user took back.
    pub(crate) withdrawn: Vec<Commit>,
    /// For each place that has a pin, the pins that it has had, oldest first.
    history: BTreeMap<String, Vec<PackEntry>>,
    /// The one whose entry led to the pack, and which updates follow.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) listed_in: Option<Marketplace>,
    /// The refs that the user chose to follow in place of that entry.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) own_refs: BTreeSet<String>,
}

/// Where a list of plugins is published.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Marketplace {
    /// What it calls itself.
    pub name: String,
    #[serde(serialize_with = "without_credentials")]
    pub url: SourceUrl,
    /// `None` for the default branch.
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    /// From the top of the repository.
    pub path: String,
}

impl Settings {
    /// Of the pack whose entry in `config.yaml` is `global`.
    pub fn trust(&self, global: &PackEntry) -> Result<Trust> {
        let mut trust = Trust::clone(&*self.record(&Trust::path(&self.home, &global.id))?);
        trust.catch_up_with(global);
        // This person's way to reach the repository is stored once.
        for entry in trust.approved.iter_mut().filter(|entry| entry.url.is_same_repository(&global.url)) {
            entry.url = global.url.clone();
        }
        Ok(trust)
    }

    /// Lists `global` first, so that it stays trusted when the global pin moves on.
    pub(crate) fn edit_trust(&self, global: &PackEntry, change: impl FnOnce(&mut Trust)) -> Result<()> {
        self.edit_record(&Trust::path(&self.home, &global.id), |trust: &mut Trust| {
            trust.catch_up_with(global);
            change(trust);
            Ok(())
        })
    }

    pub(crate) fn delete_trust(&self, id: &str) -> Result<()> {
        let path = Trust::path(&self.home, id);
        files::remove(&path)?;
        self.keep(&path, Trust::default());
        Ok(())
    }
}

impl Trust {
    fn path(home: &Home, id: &str) -> Utf8PathBuf {
        home.trust().join(format!("{id}.json"))
    }

    /// A program that knows only `config.yaml` withdraws a consent there alone, and means all commits.
    fn catch_up_with(&mut self, global: &PackEntry) {
        let had_consent =
            self.approved.iter().any(|entry| entry.is_same_as(global) && !entry.consents.is_empty());
        if had_consent && global.consents.is_empty() {
            self.approved.iter_mut().for_each(|entry| entry.consents = Consents::default());
        }
        self.approve(global);
    }

    /// `pin` with its consents, if it is trusted.
    pub fn find(&self, pin: &PackEntry) -> Option<PackEntry> {
        let approved = self.approved.iter().find(|entry| entry.is_same_as(pin))?;
        Some(PackEntry { reference: pin.reference.clone(), ..approved.clone() })
    }

    pub(crate) fn approve(&mut self, entry: &PackEntry) {
        self.withdrawn.retain(|commit| *commit != entry.commit);
        match self.approved.iter_mut().find(|known| known.is_same_as(entry)) {
            Some(known) => *known = entry.clone(),
            None => self.approved.push(entry.clone()),
        }
    }

    /// Forgets the steps that were rolled back, as an editor forgets what was undone.
    pub(crate) fn note_move(&mut self, place: String, from: &PackEntry, to: &PackEntry) {
        let steps = self.history.entry(place).or_default();
        steps.truncate(steps.iter().rposition(|step| step.is_same_as(from)).unwrap_or(steps.len()));
        steps.extend([from.as_pin(), to.as_pin()]);
        steps.dedup_by(|later, earlier| later.is_same_as(earlier));
        steps.drain(..steps.len().saturating_sub(STEPS_KEPT));
    }

    /// What the first of `places` that has been at `current` had before, or else what was approved before it and is read alike.
    pub(crate) fn before(
        &self,
        places: impl Iterator<Item = String>,
        current: &PackEntry,
    ) -> Option<PackEntry> {
        let alike: Vec<_> =
            self.approved.iter().filter(|entry| entry.is_read_like(current)).cloned().collect();
        let mut all = places.filter_map(|place| self.history.get(&place)).chain([&alike]);
        all.find_map(|steps| {
            let earlier = &steps[..steps.iter().rposition(|step| step.is_same_as(current))?];
            earlier.iter().rev().filter(|step| !step.is_same_as(current)).find_map(|step| self.find(step))
        })
    }
}
