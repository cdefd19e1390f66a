//! A commit that has been fetched and read, and waits for the user's trust.

use anyhow::{Result, bail};

use super::external;
use super::fetch::{Fetcher, Wanted};
use super::place::{Place, Whereabouts};
use super::request::{AddRequest, identify, refuse_if_registered};
use crate::error::problem;
use crate::git::source::Source;
use crate::git::{Located, Remote};
use crate::home::Home;
use crate::model::Survey;
use crate::names::PackId;
use crate::settings::{PackEntry, Project, ReadOptions, Trust};
use crate::state::Registry;
use crate::store::{Cached, known};
use crate::sys::files;
use crate::sys::lock::Lock;

/// Under this id a marketplace is fetched only to be read.
const LOOKUP_ID: &str = "pan-lookup";

pub struct Proposal {
    pub entry: PackEntry,
    pub survey: Survey,
    /// The entry that it would replace.
    pub trusted: Option<PackEntry>,
    /// The pins that would move to it.
    places: Vec<Place>,
    /// Whether it is a step back, which is no new step in their history.
    pub is_rollback: bool,
    lock: Lock,
}

impl Proposal {
    pub fn add(home: &Home, request: AddRequest) -> Result<Self> {
        let (id, source) = identify(home, &request)?;
        let picks_one_plugin = request.read_options.plugins.len() == 1;
        if let Err(registered) = refuse_if_registered(home, &id, &request) {
            if !picks_one_plugin || request.source.is_some() {
                return Err(registered);
            }
            // The marketplace is a pack already, and this may be about one of its external entries.
            let Ok(marketplace) = Self::first_of(home, PackId::parse(LOOKUP_ID)?, source, &request) else {
                return Err(registered);
            };
            let redirected = marketplace.redirect(home, &request);
            marketplace.withdraw(home)?;
            return Self::add(home, redirected?.ok_or(registered)?);
        }
        let proposal = Self::first_of(home, id, source, &request)?;
        match picks_one_plugin.then(|| proposal.redirect(home, &request).transpose()).flatten() {
            None => Ok(proposal),
            Some(redirected) => {
                proposal.withdraw(home).and(redirected).and_then(|request| Self::add(home, request))
            }
        }
    }

    fn redirect(&self, home: &Home, request: &AddRequest) -> Result<Option<AddRequest>> {
        external::redirect(request, &self.cached(home)?, &self.survey.root)
    }

    /// Takes what was fetched for an id that is not registered off the disk.
    pub(super) fn withdraw(self, home: &Home) -> Result<()> {
        files::remove(home.pack(&self.entry.id).path())
    }

    pub(super) fn first_of(home: &Home, id: PackId, source: Source, request: &AddRequest) -> Result<Self> {
        let url = source.url.clone();
        let mut located = source.locate(request.reference.as_deref())?;
        let known = known::options(&id);
        let known_ref = known.default_ref.filter(|_| url.is_same_repository(&known.url.into()));
        let reference = match located.reference.take().or(known_ref.map(Into::into)) {
            Some(reference) => reference,
            None => {
                let (branch, remote) = Remote::default_branch(&url)?;
                located.remote = Some(remote);
                branch
            }
        };
        let lock = Cached::lock(home, &id)?;
        refuse_if_registered(home, &id, request)?;
        let wanted = Wanted { id: id.clone(), url, reference, read_options: request.read_options.clone() };
        Self::fetch(home, &id, None, vec![Place::Global(None)], lock, |fetcher| {
            fetcher.latest(wanted, located)
        })
    }

    /// What `id` would become at the commit that its ref names now. What is not given stays as it is.
    pub fn update(
        home: &Home,
        id: &str,
        whereabouts: &Whereabouts,
        source: Option<Source>,
        reference: Option<&str>,
        change: impl FnOnce(&mut ReadOptions),
    ) -> Result<Self> {
        Registry::load_global(home)?.pack(id)?;
        let lock = Cached::lock(home, id)?;
        let is_in_step = |here: &PackEntry, global: &PackEntry| {
            here.is_read_like(global) && (reference.is_some() || here.reference == global.reference)
        };
        let (trusted, places) = whereabouts.places(home, id, is_in_step)?;
        let PackEntry { id, mut url, mut read_options, allow_code, browser, .. } = trusted.clone();
        let mut located = Located { reference: reference.map(Into::into), ..Located::default() };
        if let Some(source) = source {
            read_options.listed_as.take_if(|_| !source.url.is_same_repository(&url));
            url = source.url.clone();
            located = source.locate(reference)?;
        }
        if located.path.is_some() {
            // The source's path replaces the stored one. Only a `--path` can conflict with it.
            read_options.path = None;
        }
        change(&mut read_options);
        let reference = located.reference.take().unwrap_or_else(|| trusted.reference.clone());
        let wanted = Wanted { id: id.clone(), url, reference, read_options };
        Self::fetch(home, &id, Some(trusted), places, lock, |fetcher| {
            let (entry, survey) = fetcher.latest(wanted, located)?;
            Ok((PackEntry { allow_code, browser, ..entry }, survey))
        })
    }

    /// What `id` would become at the commit that it has, read in another way or in the same.
    pub(super) fn in_place(
        home: &Home,
        id: &str,
        whereabouts: &Whereabouts,
        change: impl FnOnce(&mut ReadOptions),
    ) -> Result<Self> {
        let lock = Cached::lock(home, id)?;
        let (trusted, places) = whereabouts.places(home, id, PackEntry::is_same_as)?;
        let mut entry = trusted.clone();
        change(&mut entry.read_options);
        Self::fetch(home, &trusted.id.clone(), Some(trusted), places, lock, |fetcher| {
            fetcher.pinned(&entry).map(|survey| (entry, survey))
        })
    }

    /// The same commit, with only these plugins of its marketplace. None means all.
    pub(super) fn with_plugins(self, home: &Home, plugins: Vec<String>) -> Result<Self> {
        let Self { mut entry, trusted, places, lock, .. } = self;
        entry.read_options.plugins = plugins;
        entry.allow_code = trusted.as_ref().and_then(|trusted| trusted.allow_code.clone());
        Self::fetch(home, &entry.id.clone(), trusted, places, lock, |fetcher| {
            fetcher.pinned(&entry).map(|survey| (entry, survey))
        })
    }

    /// Pins `project` in place of the global pin, which other places go on using.
    pub fn confine_to(&mut self, project: &Project) {
        for place in self.places.iter_mut().filter(|place| matches!(place, Place::Global(Some(_)))) {
            *place = Place::Project(project.clone().into());
        }
    }

    /// The trusted entry that `id` had before its present one.
    pub fn rollback(home: &Home, id: &str, whereabouts: &Whereabouts) -> Result<Self> {
        Registry::load_global(home)?.pack(id)?;
        let lock = Cached::lock(home, id)?;
        let (current, places) = whereabouts.places(home, id, PackEntry::is_same_as)?;
        let trust = Trust::load(home, Registry::load_global(home)?.pack(id)?)?;
        let Some(earlier) = trust.before(places.iter().map(Place::name), &current) else {
            let message = format!("pack {id} has no trusted commit before {}", current.commit.short());
            bail!(problem(message, format_args!("choose one with pan skills pack update {id} --ref REF")));
        };
        // The present consent holds there too, if the code is the same.
        let earlier = PackEntry { allow_code: earlier.allow_code.or(current.allow_code.clone()), ..earlier };
        let fetch = |fetcher: &Fetcher<'_>| fetcher.pinned(&earlier).map(|survey| (earlier.clone(), survey));
        Ok(Self { is_rollback: true, ..Self::fetch(home, &earlier.id, Some(current), places, lock, fetch)? })
    }

    /// Exactly the commit of a team file's `entry`, in place of what `here` has. Only a new pack is pinned.
    pub fn pinned(home: &Home, entry: &PackEntry, here: &Registry) -> Result<Self> {
        let lock = Cached::lock(home, &entry.id)?;
        let trusted = here.get(&entry.id).cloned();
        let places = Vec::from_iter(trusted.is_none().then_some(Place::Global(None)));
        let mut proposed = PackEntry { allow_code: None, browser: false, ..entry.clone() };
        if let Some(trusted) = trusted.clone().filter(|trusted| trusted.url.is_same_repository(&entry.url)) {
            // This person's way to reach the repository, and their consents, stay.
            let PackEntry { url, allow_code, browser, .. } = trusted;
            proposed = PackEntry { url, allow_code, browser, ..proposed };
        }
        Self::fetch(home, &entry.id, trusted, places, lock, |fetcher| {
            fetcher.pinned(&proposed).map(|survey| (proposed, survey))
        })
    }

    fn fetch(
        home: &Home,
        id: &PackId,
        trusted: Option<PackEntry>,
        places: Vec<Place>,
        lock: Lock,
        fetch: impl FnOnce(&Fetcher<'_>) -> Result<(PackEntry, Survey)>,
    ) -> Result<Self> {
        let dir = home.pack(id);
        let is_first_use = files::children(dir.path()).is_empty();
        let trust = Registry::load_global(home)?
            .get(id)
            .map(|global| Trust::load(home, global))
            .transpose()?
            .unwrap_or_default();
        let fetched = fetch(&Fetcher { home, lock: &lock, trusted: &trust.approved });
        if fetched.is_err() && is_first_use {
            // What this cannot take, `gc` does.
            let _ = files::remove(dir.path());
        }
        let (mut entry, survey) = fetched?;
        entry.browser &= survey.adapter.is_runtime();
        let mut proposal = Self { entry, survey, trusted, places, is_rollback: false, lock };
        proposal.entry.allow_code =
            proposal.surviving_consent(home).or_else(|| trust.find(&proposal.entry)?.allow_code);
        Ok(proposal)
    }

    /// The user's consent, if the code that it covers is the same in the proposed commit.
    fn surviving_consent(&self, home: &Home) -> Option<String> {
        let (stored, proposed) = (self.entry.allow_code.as_ref()?, self.survey.code_digest.as_ref()?);
        if stored == proposed {
            return Some(stored.clone());
        }
        // A digest of format 1 speaks for its own commit only, so today's digests of the two decide.
        let previous = self.previous(home)?;
        let index = previous.index().ok()?;
        if !previous.allows_code(&index)
            || index.adapter.is_runtime()
            || index.code_digest.as_ref() != Some(proposed)
        {
            return None;
        }
        Some(if self.changes_nothing() { stored } else { proposed }.clone())
    }

    pub fn changes_nothing(&self) -> bool {
        self.trusted.as_ref() == Some(&self.entry) && self.places.iter().all(|place| place.has(&self.entry))
    }

    /// The names of the places that would move.
    pub fn places(&self) -> Vec<String> {
        self.places.iter().map(Place::name).collect()
    }

    pub fn cached(&self, home: &Home) -> Result<Cached<'_>> {
        Cached::open(home, &self.entry)
    }

    /// The commit that is trusted now, if there is one and it can still be had.
    pub fn previous(&self, home: &Home) -> Option<Cached<'_>> {
        Cached::restore(home, self.trusted.as_ref()?, &self.lock).ok()
    }

    /// Whether the user had allowed the pack's code, and would have to allow it again.
    pub fn revokes_code(&self) -> bool {
        let had_consent = self.trusted.as_ref().is_some_and(|trusted| trusted.allow_code.is_some());
        had_consent && self.entry.allow_code.is_none() && self.survey.code_digest.is_some()
    }

    /// Fails if something that trusting needs is missing, so that nobody is asked in vain.
    pub fn check_requirements(&self, home: &Home) -> Result<()> {
        self.cached(home)?.runtime().map_or(Ok(()), |runtime| runtime.check(self.entry.browser))
    }

    /// Records the user's trust. A runtime pack is prepared first, and stays as it was if that fails.
    pub fn accept(&self, home: &Home) -> Result<()> {
        if let Some(runtime) = self.cached(home)?.runtime() {
            runtime.prepare()?;
        }
        // The trust comes first, so that a crash leaves no pin without it.
        if let Some(global) = Registry::load_global(home)?.get(&self.entry.id) {
            Trust::update(home, global, |trust| {
                trust.approve(if self.entry.is_same_as(global) { global } else { &self.entry });
                for (place, from) in
                    self.places.iter().filter(|_| !self.is_rollback).zip(self.trusted.iter().cycle())
                {
                    let from = if let Place::Global(Some(global)) = place { global } else { from };
                    trust.note_move(place.name(), from, &self.entry);
                }
            })?;
        } else {
            // Overdeck may have unregistered a pack of this id, and what was trusted then is over.
            files::remove(&Trust::path(home, &self.entry.id))?;
        }
        // Widest first: a second try starts from what the narrowest has.
        self.places.iter().rev().try_for_each(|place| place.pin(home, &self.entry))
    }
}
