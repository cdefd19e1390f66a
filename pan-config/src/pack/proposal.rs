//! A commit that has been fetched and read, and waits for the user's trust.

use anyhow::{Context, Result, bail};

use super::tree::normalize;
use super::{Adapter, Cached, Survey, known};
use crate::error::{Hint, problem, suggest};
use crate::git::source::{Source, redact, same_repository, without_credentials};
use crate::git::{Located, Remote, Repository};
use crate::home::Home;
use crate::names::{check_pack_id, is_slug};
use crate::settings::{Config, PackEntry, Reading};
use crate::special::gstack::Runtime;
use crate::special::sageox;
use crate::sys::files;
use crate::sys::lock::Lock;
use crate::text::shell_word;

pub struct AddRequest {
    /// An id, or a source to derive one from.
    pub first: String,
    pub source: Option<String>,
    pub reference: Option<String>,
    pub reading: Reading,
}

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
        check_pack_id(&id)?;
        refuse_if_registered(home, &id, &request)?;
        let url = source.url.clone();
        let mut located = source.locate(request.reference.as_deref())?;
        let known = known::options(&id);
        let known_ref = known.default_ref.filter(|_| same_repository(known.url, &url));
        let reference = match located.reference.take().or(known_ref.map(Into::into)) {
            Some(reference) => reference,
            None => {
                let (branch, remote) = Remote::default_branch(&url)?;
                located.remote = Some(remote);
                branch
            }
        };
        let lock = Cached::lock(home, &id)?;
        refuse_if_registered(home, &id, &request)?;
        let entry = PackEntry { id, url, reference, reading: request.reading, ..PackEntry::default() };
        Self::fetch(home, entry, located, None, lock)
    }

    /// What `id` would become after `change`, at the commit that its ref names now.
    pub fn update(home: &Home, id: &str, change: impl FnOnce(&mut PackEntry)) -> Result<Self> {
        Self::update_from(home, id, None, None, change)
    }

    /// Like [`Self::update`], from another source or ref. What neither names stays as it is.
    pub fn update_from(
        home: &Home,
        id: &str,
        source: Option<Source>,
        reference: Option<&str>,
        change: impl FnOnce(&mut PackEntry),
    ) -> Result<Self> {
        Config::load(home)?.pack(id)?;
        let lock = Cached::lock(home, id)?;
        let trusted = Config::load(home)?.pack(id)?.clone();
        let mut entry = PackEntry { commit: String::new(), ..trusted.clone() };
        let mut located = Located { reference: reference.map(Into::into), ..Located::default() };
        if let Some(source) = source {
            entry.url = source.url.clone();
            located = source.locate(reference)?;
        }
        if let Some(reference) = located.reference.take() {
            entry.reference = reference;
        }
        if located.path.is_some() {
            // The source's path replaces the stored one. Only a `--path` can conflict with it.
            entry.reading.path = None;
        }
        change(&mut entry);
        Self::fetch(home, entry, located, Some(trusted), lock)
    }

    /// Exactly the commit of `entry`, which may or may not be registered.
    pub fn pinned(home: &Home, mut entry: PackEntry) -> Result<Self> {
        let lock = Cached::lock(home, &entry.id)?;
        let trusted = Config::load(home)?.packs.remove(&entry.id);
        (entry.allow_code, entry.browser) = (None, false);
        if let Some(trusted) = trusted.as_ref().filter(|trusted| same_repository(&trusted.url, &entry.url)) {
            // This person's way to reach the repository, and their consents, stay.
            entry = PackEntry {
                reference: entry.reference,
                commit: entry.commit,
                reading: entry.reading,
                ..trusted.clone()
            };
        }
        Self::fetch(home, entry, Located::default(), trusted, lock)
    }

    fn fetch(
        home: &Home,
        mut entry: PackEntry,
        located: Located,
        trusted: Option<PackEntry>,
        lock: Lock,
    ) -> Result<Self> {
        let dir = home.pack(&entry.id);
        let is_first_use = files::children(dir.path()).is_empty();
        let survey = read(home, &mut entry, located, trusted.as_ref(), &lock);
        if survey.is_err() && is_first_use {
            let _ = files::remove(dir.path());
        }
        let survey = survey?;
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
        if !self.survey.adapter.is_runtime() {
            return Ok(());
        }
        Runtime::of(&self.cached(home)?).check(self.entry.browser)
    }

    /// Records the user's trust. A runtime pack is rendered first, and stays as it was if that fails.
    pub fn accept(&self, home: &Home) -> Result<()> {
        let cached = self.cached(home)?;
        if self.survey.adapter.is_runtime() {
            Runtime::of(&cached).prepare()?;
        }
        Config::update(home, |config, edit| {
            if config.packs.get(&self.entry.id) != self.trusted.as_ref() {
                bail!(problem(
                    format_args!("pack {} was changed in the meantime", self.entry.id),
                    "run the command again"
                ));
            }
            self.entry.write(edit, &["skills", "packs"])
        })
    }
}

/// Resolves the ref unless `entry` has a commit already, then extracts and surveys that commit.
fn read(
    home: &Home,
    entry: &mut PackEntry,
    located: Located,
    trusted: Option<&PackEntry>,
    lock: &Lock,
) -> Result<Survey> {
    if entry.reference.is_empty() || entry.reference.starts_with('-') {
        bail!(problem(
            format_args!("invalid ref: `{}`", entry.reference),
            "pass a tag, a branch or a commit with --ref"
        ));
    }
    if let Some(path) = &entry.reading.path {
        let inside = normalize("", path).with_context(|| format!("the path {path} leaves the repository"));
        entry.reading.path = Some(inside.hint("give --path from the top of the repository")?);
    }
    let (dir, url) = (home.pack(&entry.id).repository(), entry.url.clone());
    let repository = || Repository::open_or_create(&dir, &url);
    let is_pinned = !entry.commit.is_empty();
    if !is_pinned {
        let resolved = repository()?.resolve(&entry.url, located.remote, &entry.reference);
        entry.commit = resolved.with_context(|| format!("pack {}", entry.id))?;
    }
    let mut survey = || {
        if let Some(path) = &located.path {
            entry.reading.path = directory_named(&repository()?, entry, path)?;
        }
        let survey = Cached::restore(home, entry, lock)?.survey()?;
        if is_pinned { Ok(survey) } else { Ok(with_top_level_skills(home, entry, survey)) }
    };
    survey().inspect_err(|_| {
        if trusted.is_none_or(|trusted| trusted.commit != entry.commit) {
            let _ = Cached::at(home, entry).discard();
            let _ = repository().and_then(|repository| repository.forget(&entry.commit));
        }
    })
}

/// The last layout is stored as a path, so that no pack which was trusted as empty gains skills unasked.
fn with_top_level_skills(home: &Home, entry: &mut PackEntry, survey: Survey) -> Survey {
    if !survey.skills.is_empty() || entry.reading.path.is_some() || !survey.root.is_empty() {
        return survey;
    }
    let mut from_top = entry.clone();
    from_top.reading.path = Some(String::new());
    match Cached::at(home, &from_top).survey() {
        Ok(found) if !found.skills.is_empty() => {
            *entry = from_top;
            found
        }
        _ => survey,
    }
}

/// The directory that a source's `path` means. It has to agree with `--path`, which `entry` holds.
fn directory_named(repository: &Repository, entry: &PackEntry, path: &str) -> Result<Option<String>> {
    let inside = normalize("", path).with_context(|| format!("the path {path} leaves the repository"));
    let mut dir = inside.hint("give the repository alone, and --path from its top")?;
    // A link to a file means the directory that holds it. Most forges' URLs do not tell the two apart.
    if repository.is_file(&entry.commit, &dir)? {
        dir.truncate(dir.rfind('/').unwrap_or(0));
    }
    match &entry.reading.path {
        // The top of the repository is where a link starts when it has chosen no directory.
        Some(flag) if dir.is_empty() => Ok(Some(flag.clone())),
        Some(flag) if *flag != dir => bail!(problem(
            format_args!("the source names the directory {dir}, but --path names {flag}"),
            "leave out one of them",
        )),
        _ if dir.is_empty() => Ok(None),
        _ => Ok(Some(dir)),
    }
}

/// The hint is the `update` that does what `request` asks.
fn refuse_if_registered(home: &Home, id: &str, request: &AddRequest) -> Result<()> {
    let config = Config::load(home)?;
    if !config.mentions(id) {
        return Ok(());
    }
    let message = format!("pack {id} is already registered");
    let registered = config.pack(id).context(message.clone())?;
    let mut hint = format!("use pan skills pack update {id}");
    if let Some(typed) = request.typed_source() {
        let source = Source::parse(typed, home)?;
        if source.place.is_named() || without_credentials(&source.url) != without_credentials(&registered.url)
        {
            hint += &flag("source", &redact(typed));
        }
        if !same_repository(&source.url, &registered.url) {
            hint = format!("give this other repository an id of its own, or {hint}");
        }
    }
    bail!(problem(message, hint + &request.flags()))
}

impl AddRequest {
    /// `None` for the id of a known pack alone.
    fn typed_source(&self) -> Option<&str> {
        match &self.source {
            Some(source) => Some(source),
            None if known::find(&self.first).is_some() => None,
            None => Some(&self.first),
        }
    }

    /// The flags that made this request, each after a space.
    fn flags(&self) -> String {
        let Reading { adapter, path, plugins, fix_names } = &self.reading;
        let mut flags = String::new();
        flags.extend(self.reference.iter().map(|reference| flag("ref", reference)));
        flags.extend(path.iter().map(|path| flag("path", path)));
        flags.extend(plugins.iter().map(|plugin| flag("plugin", plugin)));
        flags.extend(adapter.iter().map(|adapter| flag("adapter", adapter.name())));
        if *fix_names {
            flags += " --fix-names";
        }
        flags
    }
}

fn flag(name: &str, value: &str) -> String {
    let separator = if value.starts_with('-') { '=' } else { ' ' };
    format!(" --{name}{separator}{}", shell_word(value))
}

fn identify(home: &Home, request: &AddRequest) -> Result<(String, Source)> {
    let first = &request.first;
    if let Some(source) = &request.source {
        return Ok((first.clone(), Source::parse(source, home)?));
    }
    if let Some(known) = known::find(first) {
        return Ok((first.clone(), Source::parse(known.url, home)?));
    }
    if is_slug(first) && !home.expand(first).is_dir() {
        let otherwise = format!("run pan skills pack add {first} SOURCE, with owner/repo, a URL or a path");
        let hint = suggest(first, known::KNOWN.iter().map(|known| known.id), otherwise);
        bail!(problem(format_args!("{first} is not a known pack, so it needs a source"), hint));
    }
    let source = Source::parse(first, home)?;
    // A repository of plugins is not the one known pack that lives in it.
    let is_it = |known: &&known::Known| {
        known.is_usual_source(&source.url)
            && (known.plugin_root.is_empty() || same_repository(known.url, &source.url))
    };
    if let Some(known) = known::KNOWN.iter().find(is_it) {
        return Ok((known.id.to_owned(), source));
    }
    let (id, hint) = (source.derive_id(), "name the pack yourself: pan skills pack add ID SOURCE");
    check_pack_id(&id).map_err(|error| problem(error, hint))?;
    // A repository must not get an adapter, or its code run, merely by what it is called.
    let known = known::options(&id);
    if known.is_special() && (request.reading.adapter.is_none() || id == sageox::PACK) {
        let effect = match known.adapter.is_some_and(Adapter::is_runtime) {
            true => "runs a pack's setup",
            false => "has behaviour of its own",
        };
        bail!(problem(format_args!("the id {id} {effect}, and this is not its usual source"), hint));
    }
    Ok((id, source))
}
