//! A commit that has been fetched and read, and waits for the user's trust.

use anyhow::Result;
use indexmap::IndexSet;

use super::carry::{self, Rename};
use super::fetch::Fetcher;
use super::pins::Pins;
use super::{Wanted, external};
use crate::model::{Index, Survey};
use crate::settings::edits::Edit;
use crate::settings::{Marketplace, PackEntry, Settings, Update};
use crate::state::{Place, Registry};
use crate::store::Cached;
use crate::store::consent::{CodeState, CodeStates};
use crate::store::edited::Merge;
use crate::sys::lock::Lock;
use crate::sys::{disk, files};

pub struct Proposal<'a> {
    pub settings: &'a Settings,
    pub entry: PackEntry,
    pub survey: Survey,
    pub step: Step,
    /// The plugins that the request is about, as they call themselves. None means all.
    pub picked: Vec<String>,
    /// Those that apply where `pan update` is run. Its entry and its survey are without them.
    pub(super) edits: Vec<Edit>,
    /// The marketplace whose entry led here.
    pub(super) listed_in: Option<Marketplace>,
    /// Whether the user has named the ref, and so no longer follows such an entry.
    pub(super) has_own_ref: bool,
    /// As the user has approved this commit, read in this way, before.
    pub(super) approved: Option<PackEntry>,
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
        let mut proposal = Self {
            settings,
            entry,
            survey,
            step,
            picked: Vec::new(),
            edits: Vec::new(),
            listed_in: None,
            has_own_ref: false,
            approved,
            pins,
            lock,
        };
        proposal.carry_consents()?;
        Ok(proposal)
    }

    fn carry_consents(&mut self) -> Result<()> {
        let has_moved = self.current().is_none_or(|current| !current.is_same_as(&self.entry));
        self.entry.consents = if has_moved && !self.entry.consents.is_empty() {
            carry::consents(self.previous().as_ref(), &self.cached()?, self.approved.as_ref())?
        } else {
            self.approved.as_ref().map(|approved| approved.consents.clone()).unwrap_or_default()
        };
        Ok(())
    }

    pub fn is_trusted(&self) -> bool {
        self.approved.is_some()
    }

    pub fn is_new_source(&self) -> bool {
        self.current().is_some_and(|current| !current.url.is_same_repository(&self.entry.url))
    }

    pub fn code(&self) -> Result<CodeStates> {
        self.cached()?.code_states(&Index::from(&self.survey))
    }

    /// The plugins whose code runs now, and would be other code or none.
    pub fn changed_code(&self) -> Result<Vec<String>> {
        let Some(current) = self.current().filter(|current| current.consents.allow_something()) else {
            return Ok(Vec::new());
        };
        let Some(previous) = self.previous() else { return Ok(self.code()?.with(CodeState::Lapsed)) };

        let mut changed = IndexSet::new();
        for edits in self.views() {
            let (before, after) =
                (code_with(&previous, current, edits)?.0, code_with(&previous, &self.entry, edits)?.0);
            changed
                .extend(before.with(CodeState::Allowed).into_iter().filter(|plugin| !after.allows(plugin)));
        }
        Ok(changed.into_iter().collect())
    }

    /// The pack as other places have it, and then as this one does.
    fn views(&self) -> impl Iterator<Item = &[Edit]> {
        [&[][..]].into_iter().chain(Some(&self.edits[..]).filter(|edits| !edits.is_empty()))
    }

    /// What would become of each edit that applies here.
    pub fn merges(&self) -> Result<Vec<Merge>> {
        Ok(self.cached()?.with(&PackEntry { edits: self.edits.clone(), ..self.entry.clone() })?.merges)
    }

    /// Fails if an edit would no longer apply. `pan edit` then finds the commit to resolve that for.
    pub(super) fn require_merges(&self) -> Result<()> {
        let Some((current, merge)) = self.current().zip(self.merges()?.into_iter().find(Merge::has_failed))
        else {
            return Ok(());
        };
        let known = self.settings.known_update(current)?.filter(|known| known.commit == self.entry.commit);
        let update = known.unwrap_or(Update { commit: self.entry.commit.clone(), release: None });
        self.settings.note_updates(&[(current, Some(&update))])?;
        Err(merge.problem(&current.id).context(format!("{} stays where it is", current.id)))
    }

    /// Those of [`Self::changed_code`] that a person can judge by the difference: the same plugin of the same source.
    pub fn renewable(&self) -> Result<Vec<String>> {
        let (code, mut changed) = (self.code()?, self.changed_code()?);
        let has_difference = !self.is_new_source() && !changed.is_empty() && self.previous().is_some();
        changed.retain(|plugin| has_difference && code.get(plugin) != CodeState::None);
        Ok(changed)
    }

    /// Gives each of [`Self::renewable`] a consent that is as wide as the one that it had.
    pub(super) fn renew_consents(&mut self) -> Result<()> {
        let renewable = self.renewable()?;
        let Some(previous) = self.previous().filter(|_| !renewable.is_empty()) else { return Ok(()) };

        let mut renewed = self.entry.clone();
        for edits in self.views() {
            let (before, _) = code_with(&previous, previous.entry, edits)?;
            let (after, index) = code_with(&previous, &renewed, edits)?;
            for (plugin, digest) in index.code_digests() {
                if renewable.contains(plugin) && before.allows(plugin) && !after.allows(plugin) {
                    let is_wide = before.allows_own(plugin);
                    renewed
                        .consents
                        .add(plugin, if is_wide { Some(&digest.all) } else { digest.without_own.as_ref() });
                }
            }
        }
        self.entry = renewed;
        Ok(())
    }

    pub fn renames(&self) -> Result<Vec<Rename>> {
        self.previous().map_or(Ok(Vec::new()), |previous| carry::renames(&previous, &self.cached()?))
    }

    /// The same commit, with only these plugins of its marketplace. None means all.
    pub(crate) fn with_plugins(self, plugins: Vec<String>) -> Result<Self> {
        let Self { settings, mut entry, step, listed_in, has_own_ref, pins, lock, .. } = self;
        entry.read_options.plugins = plugins;
        entry.consents = pins.current.as_ref().map(|current| current.consents.clone()).unwrap_or_default();
        let narrowed =
            Self::fetch(settings, &entry.id.clone(), step, pins, lock, |fetcher| fetcher.pinned(entry))?;
        Ok(Self { listed_in, has_own_ref, ..narrowed })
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
        pins.move_to(settings, entry)?;
        self.note_what_it_follows()
    }

    fn note_what_it_follows(&self) -> Result<()> {
        let Self { settings, entry, listed_in, has_own_ref, .. } = self;
        if entry.read_options.listed_as.is_none() || (listed_in.is_none() && !has_own_ref) {
            return Ok(());
        }
        settings.edit_trust(Registry::global(settings)?.pack(&entry.id)?, |trust| {
            if *has_own_ref {
                trust.own_refs.insert(entry.reference.clone());
            } else {
                trust.own_refs.remove(&entry.reference);
                trust.listed_in.clone_from(listed_in);
            }
        })
    }
}

/// Of `entry` with these `edits`. `sibling` is any commit of the same pack.
fn code_with(sibling: &Cached<'_>, entry: &PackEntry, edits: &[Edit]) -> Result<(CodeStates, Index)> {
    let entry = PackEntry { edits: edits.to_vec(), ..entry.clone() };
    let cached = sibling.with(&entry)?;
    let index = cached.index()?;
    Ok((cached.code_states(&index)?, index))
}
