//! A commit that has been fetched and read, and waits for the user's trust.

use anyhow::Result;

use super::fetch::Fetcher;
use super::pins::Pins;
use super::{Wanted, external};
use crate::model::Survey;
use crate::settings::{PackEntry, Settings};
use crate::state::{Place, Registry};
use crate::store::Cached;
use crate::sys::lock::Lock;
use crate::sys::{disk, files};

pub struct Proposal<'a> {
    pub settings: &'a Settings,
    pub entry: PackEntry,
    pub survey: Survey,
    pub step: Step,
    /// Whether the user has approved this commit, read in this way, before.
    pub is_trusted: bool,
    pub(super) pins: Pins,
    lock: Lock,
}

/// Going to a commit that is trusted already takes a question only where that is the point of the command.
#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    Add,
    Update,
    /// It is no new step in the history of its pins.
    Rollback,
}

impl<'a> Proposal<'a> {
    /// `lock` is that of the pack `id`. The entry that `fetch` returns has the consents to carry over.
    pub(super) fn fetch(
        settings: &'a Settings,
        id: &str,
        step: Step,
        pins: Pins,
        lock: Lock,
        fetch: impl FnOnce(&Fetcher<'_>) -> Result<(PackEntry, Survey)>,
    ) -> Result<Self> {
        let dir = settings.home.pack(id);
        let is_first_use = disk::entries(dir.path())?.is_empty();
        let trust = Registry::trust(settings, id)?;

        let fetched = fetch(&Fetcher { home: &settings.home, lock: &lock, trusted: &trust.approved });
        if fetched.is_err() && is_first_use {
            // What this cannot take, `gc` does.
            let _ = files::remove(dir.path());
        }
        let (mut entry, survey) = fetched?;
        entry.browser &= survey.adapter.is_runtime();

        let approved = trust.find(&entry);
        let mut proposal = Self { settings, entry, survey, step, is_trusted: approved.is_some(), pins, lock };
        proposal.entry.allow_code = proposal.surviving_consent().or_else(|| approved?.allow_code);
        Ok(proposal)
    }

    /// The user's consent, if the code that it covers is the same in the proposed commit.
    fn surviving_consent(&self) -> Option<String> {
        let (stored, proposed) = (self.entry.allow_code.as_ref()?, self.survey.code_digest.as_ref()?);
        let Some(previous) = self.previous() else { return (stored == proposed).then(|| stored.clone()) };

        // A digest of an earlier release speaks for its own commit only, so today's digests of the two decide.
        let index = previous.index().ok()?;
        if !previous.allows_code(&index) {
            return (stored == proposed).then(|| stored.clone());
        }
        if index.adapter.is_runtime() || index.code_digest.as_ref() != Some(proposed) {
            return None;
        }
        Some(if self.changes_nothing().ok()? { stored } else { proposed }.clone())
    }

    /// The same commit, with only these plugins of its marketplace. None means all.
    pub(crate) fn with_plugins(self, plugins: Vec<String>) -> Result<Self> {
        let Self { settings, mut entry, step, pins, lock, .. } = self;
        entry.read_options.plugins = plugins;
        entry.allow_code = pins.current.as_ref().and_then(|current| current.allow_code.clone());
        Self::fetch(settings, &entry.id.clone(), step, pins, lock, |fetcher| fetcher.pinned(entry))
    }

    /// Of these plugins of its marketplace: what to add for those that live in other repositories, and the rest.
    pub fn split(&self, names: &[String], like: &Wanted) -> Result<(Vec<Wanted>, Vec<String>)> {
        external::split(&self.cached()?, &self.survey.root, names, like)
    }

    /// What to add instead, if `wanted` selects just one plugin and that lives in another repository.
    pub(super) fn in_its_place(&self, wanted: &Wanted) -> Result<Option<Wanted>> {
        match &wanted.read_options.plugins[..] {
            one @ [_] => Ok(self.split(one, wanted)?.0.pop()),
            _ => Ok(None),
        }
    }

    /// Takes what was fetched off the disk, unless the pack is registered.
    pub fn withdraw(self) -> Result<()> {
        if self.current().is_some() {
            Ok(())
        } else {
            files::remove(self.settings.home.pack(&self.entry.id).path())
        }
    }

    /// The entry that it would replace.
    pub fn current(&self) -> Option<&PackEntry> {
        self.pins.current.as_ref()
    }

    /// The places whose pins would move.
    pub fn places(&self) -> &[Place] {
        &self.pins.places
    }

    pub fn changes_nothing(&self) -> Result<bool> {
        self.pins.are_at(self.settings, &self.entry)
    }

    pub fn cached(&self) -> Result<Cached<'_>> {
        Cached::open(&self.settings.home, &self.entry)
    }

    /// The commit that is trusted now, if there is one and it can still be had.
    pub fn previous(&self) -> Option<Cached<'_>> {
        Cached::restore(&self.settings.home, self.current()?, &self.lock).ok()
    }

    /// Whether the user had allowed the pack's code, and would have to allow it again.
    pub fn revokes_code(&self) -> bool {
        let had_consent = self.current().is_some_and(|current| current.allow_code.is_some());
        had_consent && self.entry.allow_code.is_none() && self.survey.code_digest.is_some()
    }

    /// Fails if something that trusting needs is missing, so that nobody is asked in vain.
    pub(super) fn check_requirements(&self) -> Result<()> {
        self.cached()?.runtime().map_or(Ok(()), |runtime| runtime.check(self.entry.browser))
    }

    /// Records the user's trust. A runtime pack is prepared first, and stays as it was if that fails.
    pub(super) fn accept(&self) -> Result<()> {
        let Self { settings, entry, pins, .. } = self;
        if let Some(runtime) = self.cached()?.runtime() {
            runtime.prepare()?;
        }

        // The trust comes first, so that a crash leaves no pin without it.
        match Registry::global(settings)?.get(&entry.id) {
            Some(global) => settings.edit_trust(global, |trust| {
                trust.approve(if entry.is_same_as(global) { global } else { entry });
                for (place, from) in pins.departures().filter(|_| self.step != Step::Rollback) {
                    trust.note_move(place.pin_name(), from, entry);
                }
            })?,
            // Overdeck may have unregistered a pack of this id, and what was trusted then is over.
            None => settings.delete_trust(&entry.id)?,
        }
        pins.move_to(settings, entry)
    }
}
