//! A commit that has been fetched and read, and waits for the user's trust.

use anyhow::{Result, bail};

use super::external;
use super::fetch::{Fetcher, Wanted};
use super::request::{AddRequest, identify, refuse_if_registered};
use crate::error::problem;
use crate::git::source::Source;
use crate::git::{Located, Remote};
use crate::home::Home;
use crate::model::Survey;
use crate::names::PackId;
use crate::settings::{Config, PackEntry, ReadOptions};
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
    fn withdraw(self, home: &Home) -> Result<()> {
        files::remove(home.pack(&self.entry.id).path())
    }

    fn first_of(home: &Home, id: PackId, source: Source, request: &AddRequest) -> Result<Self> {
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
        Self::fetch(home, &id, None, lock, |fetcher| fetcher.latest(wanted, located))
    }

    /// What `id` would become at the commit that its ref names now. What is not given stays as it is.
    pub fn update(
        home: &Home,
        id: &str,
        source: Option<Source>,
        reference: Option<&str>,
        change: impl FnOnce(&mut ReadOptions),
    ) -> Result<Self> {
        Registry::load_global(home)?.pack(id)?;
        let lock = Cached::lock(home, id)?;
        let trusted = Registry::load_global(home)?.pack(id)?.clone();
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
        Self::fetch(home, &id, Some(trusted), lock, |fetcher| {
            let (entry, survey) = fetcher.latest(wanted, located)?;
            Ok((PackEntry { allow_code, browser, ..entry }, survey))
        })
    }

    /// Exactly the commit of `entry`, which may or may not be registered.
    pub fn pinned(home: &Home, entry: &PackEntry) -> Result<Self> {
        let lock = Cached::lock(home, &entry.id)?;
        let trusted = Registry::load_global(home)?.get(&entry.id).cloned();
        let mut proposed = PackEntry { allow_code: None, browser: false, ..entry.clone() };
        if let Some(trusted) = trusted.clone().filter(|trusted| trusted.url.is_same_repository(&entry.url)) {
            // This person's way to reach the repository, and their consents, stay.
            let PackEntry { url, allow_code, browser, .. } = trusted;
            proposed = PackEntry { url, allow_code, browser, ..proposed };
        }
        Self::fetch(home, &entry.id, trusted, lock, |fetcher| {
            fetcher.pinned(&proposed).map(|survey| (proposed, survey))
        })
    }

    fn fetch(
        home: &Home,
        id: &PackId,
        trusted: Option<PackEntry>,
        lock: Lock,
        fetch: impl FnOnce(&Fetcher<'_>) -> Result<(PackEntry, Survey)>,
    ) -> Result<Self> {
        let dir = home.pack(id);
        let is_first_use = files::children(dir.path()).is_empty();
        let fetched =
            fetch(&Fetcher { home, lock: &lock, trusted: trusted.as_ref().map(|entry| &entry.commit) });
        if fetched.is_err() && is_first_use {
            // What this cannot take, `gc` does.
            let _ = files::remove(dir.path());
        }
        let (mut entry, survey) = fetched?;
        entry.browser &= survey.adapter.is_runtime();
        let mut proposal = Self { entry, survey, trusted, lock };
        proposal.entry.allow_code = proposal.surviving_consent(home);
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
        self.trusted.as_ref() == Some(&self.entry)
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
        Config::update(home, |config, edit| {
            if Registry::global(config).get(&self.entry.id) != self.trusted.as_ref() {
                bail!(problem(
                    format_args!("pack {} was changed in the meantime", self.entry.id),
                    "run the command again"
                ));
            }
            self.entry.write(edit, &["skills", "packs"])
        })
    }
}
