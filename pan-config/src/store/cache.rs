//! A commit on disk: its extraction, and the two files that spare launches from walking it.

use std::ops::Deref;

use anyhow::{Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::known::{self, Defaults};
use super::{Contents, format_1, license};
use crate::error::problem;
use crate::git::{Omission, Omitted, Repository};
use crate::home::Home;
use crate::model::{Extracted, Index, Survey, Tree};
use crate::settings::PackEntry;
use crate::special::{self, Runtime};
use crate::sys::files::{self, Staging};
use crate::sys::lock::Lock;
use crate::sys::observe::Observe;
use crate::sys::progress::{Progress, report};
use crate::text::Digest;

/// A registry entry whose commit is extracted.
pub struct Cached<'a> {
    pack: Extracted<'a>,
    /// Names this commit as read with the entry's options.
    pub key: String,
}

impl<'a> Deref for Cached<'a> {
    type Target = Extracted<'a>;

    fn deref(&self) -> &Self::Target {
        &self.pack
    }
}

impl<'a> Cached<'a> {
    pub(crate) fn at(home: &Home, entry: &'a PackEntry) -> Self {
        let mut inputs = Digest::default();
        inputs.add(crate::FORMAT).add(entry.url.expose());
        inputs.add(serde_json::to_string(&entry.read_options).unwrap_or_default());
        let key = format!("{}-{}", entry.commit, inputs.short());
        Self { pack: Extracted { entry, dir: home.pack(&entry.id) }, key }
    }

    pub fn open(home: &Home, entry: &'a PackEntry) -> Result<Self> {
        let cached = Self::at(home, entry);
        if !cached.extraction().status().is_dir() {
            let id = &entry.id;
            bail!(problem(
                format_args!("pack {id} is not cached"),
                format_args!("run pan skills pack sync {id}")
            ));
        }
        Ok(cached)
    }

    /// Like [`Self::open`], but fetches and extracts the commit if need be.
    pub fn restore(home: &Home, entry: &'a PackEntry, _lock: &Lock) -> Result<Self> {
        let cached = Self::at(home, entry);
        if !cached.extraction().status().is_dir() {
            let (staging, omitted) = cached.extract_afresh()?;
            cached.install(staging, &omitted)?;
        } else if entry.read_options.whole && cached.lacks_link_targets() {
            let (_, omitted) = cached.extract_afresh()?;
            files::write_cache(&cached.omitted_file(), serde_json::to_vec(&omitted)?)?;
        }
        Ok(cached)
    }

    /// An extraction of format 1 recorded symlinks without them.
    fn lacks_link_targets(&self) -> bool {
        let omitted: Vec<Omitted> = load(&self.omitted_file()).unwrap_or_default();
        omitted.iter().any(|omitted| omitted.why == Omission::Symlink && omitted.target.is_none())
    }

    /// The lock that every change to a pack's directory is made under.
    pub fn lock(home: &Home, id: &str) -> Result<Lock> {
        Lock::directory(home.pack(id).path(), &format!("pack {id}"))
    }

    pub(crate) fn extract_afresh(&self) -> Result<(Staging, Vec<Omitted>)> {
        let open = || Repository::open_or_create(&self.dir.repository(), &self.entry.url);
        let repository = open()?;
        match self.extract_from(&repository) {
            Err(_) if repository.is_damaged() => {
                files::remove(&self.dir.repository())?;
                self.extract_from(&open()?)
            }
            extracted => extracted,
        }
    }

    fn extract_from(&self, repository: &Repository) -> Result<(Staging, Vec<Omitted>)> {
        repository.fetch_commit(&self.entry.url, &self.entry.commit)?;
        let staging = Staging::inside(self.dir.path())?;
        report(Progress::Status("Extracting"));
        let omitted = repository.extract(&self.entry.commit, staging.path());
        report(Progress::Finished);
        Ok((staging, omitted?))
    }

    /// Makes `staging` the extraction, in place of any other and of all that was derived from it.
    pub(crate) fn install(&self, staging: Staging, omitted: &[Omitted]) -> Result<()> {
        self.discard()?;
        files::write_cache(&self.omitted_file(), serde_json::to_vec(omitted)?)?;
        staging.publish(&self.extraction())
    }

    pub(crate) fn discard(&self) -> Result<()> {
        files::remove(&self.extraction())?;
        let indexes = files::children(&self.dir.indexes());
        indexes
            .iter()
            .filter(|file| files::name(file).starts_with(&*self.entry.commit))
            .try_for_each(|file| files::remove(file))
    }

    /// For a pack whose own code prepares its files.
    pub fn runtime(&self) -> Option<Box<dyn Runtime + '_>> {
        special::with_adapter(known::adapter_of(self.entry)?)?.runtime(&self.pack)
    }

    fn omitted_file(&self) -> Utf8PathBuf {
        self.dir.indexes().join(format!("{}.omitted.json", self.entry.commit))
    }

    fn index_file(&self, kind: &str) -> Utf8PathBuf {
        self.dir.indexes().join(format!("{}.{kind}.json", self.key))
    }

    pub fn tree(&self) -> Tree {
        Tree::new(&self.extraction(), load(&self.omitted_file()).unwrap_or_default())
    }

    pub(crate) fn stored(&self) -> (Option<Index>, Option<Survey>) {
        (load(&self.index_file("launch")), load(&self.index_file("survey")))
    }

    pub fn index(&self) -> Result<Index> {
        load(&self.index_file("launch")).map_or_else(|| Ok(Index::from(&self.survey_afresh()?)), Ok)
    }

    pub fn survey(&self) -> Result<Survey> {
        load(&self.index_file("survey")).map_or_else(|| self.survey_afresh(), Ok)
    }

    fn survey_afresh(&self) -> Result<Survey> {
        // It was written with the extraction, so whatever emptied it will have emptied those files.
        if self.omitted_file().status().size == Some(0) {
            let id = &self.entry.id;
            bail!(problem(
                format_args!("the cache of pack {id} is damaged"),
                format_args!("run pan skills pack sync {id}")
            ));
        }
        let survey = self.read(self.tree())?.survey;
        self.store("survey", &survey);
        self.store("launch", &Index::from(&survey));
        Ok(survey)
    }

    /// Where it cannot be stored, as in a read-only home, it is worked out each time.
    fn store(&self, kind: &str, value: &impl Serialize) {
        if let Ok(json) = serde_json::to_vec(value) {
            let _ = files::write_cache(&self.index_file(kind), json);
        }
    }

    /// Something about this commit that is slow to work out, and that few commands need.
    fn remembered<T: Serialize + DeserializeOwned>(
        &self,
        kind: &str,
        work_out: impl FnOnce(&Contents) -> Result<T>,
    ) -> Result<T> {
        if let Some(value) = load(&self.index_file(kind)) {
            return Ok(value);
        }
        let value = work_out(&self.contents()?)?;
        self.store(kind, &value);
        Ok(value)
    }

    pub fn license(&self) -> Option<String> {
        self.remembered("license", |pack| Ok(license::of(&pack.tree, &pack.survey.root))).ok()?
    }

    /// Surveys `tree`, a copy of this commit.
    pub(crate) fn read(&self, tree: Tree) -> Result<Contents> {
        Contents::read(&self.entry.id, self.defaults(), tree, &self.entry.read_options)
    }

    fn defaults(&self) -> Defaults {
        Defaults::of(&self.entry.id, &self.entry.url)
    }

    /// The commit's own files.
    pub fn contents(&self) -> Result<Contents> {
        let id = self.entry.id.clone();
        let tree =
            if self.entry.read_options.whole { self.tree().with_links_resolved() } else { self.tree() };
        Ok(Contents { id, defaults: self.defaults(), tree, survey: self.survey()? })
    }

    /// The files that mounts are made from: for a runtime pack, those that its `setup` made.
    pub(crate) fn mountable(&self) -> Result<Contents> {
        let mut contents = self.contents()?;
        if let Some(runtime) = self.runtime() {
            contents.tree = Tree::new(&runtime.prepared_dir(), Vec::new());
        }
        Ok(contents)
    }

    /// Whether the user has consented to exactly the code that this commit holds.
    pub fn allows_code(&self, index: &Index) -> bool {
        let (Some(allowed), Some(digest)) = (&self.entry.allow_code, &index.code_digest) else {
            return index.adapter.is_runtime();
        };
        index.adapter.is_runtime()
            || allowed == digest
            || (index.plugins.is_none()
                && self.remembered("format-1", format_1::digest).is_ok_and(|earlier| earlier == *allowed))
    }

    /// The skills that can be turned on: those that need a browser only once there is one.
    pub fn offered<'i>(&self, index: &'i Index) -> impl Iterator<Item = &'i String> + use<'i> {
        let has_browser = self.entry.browser && self.runtime().is_some_and(|runtime| runtime.has_browser());
        index.skills.iter().filter(move |skill| has_browser || !index.needs_browser.contains(skill))
    }
}

#[allow(
    clippy::disallowed_methods,
    reason = "an index follows from its name, and is mended with its extraction"
)]
fn load<T: DeserializeOwned>(path: &Utf8Path) -> Option<T> {
    serde_json::from_str(&std::fs::read_to_string(path).ok()?).ok()
}
