//! A commit on disk: its extraction, and the two files that spare launches from walking it.

use std::io::Read;
use std::ops::Deref;

use anyhow::{Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::edited::{self, Merge};
use super::known::{self, Defaults};
use super::{Contents, folder, license};
use crate::error::{is_io, problem};
use crate::git::{Omission, Omitted, Repository};
use crate::home::{Home, PackDir};
use crate::model::{Extracted, Index, Survey, Tree};
use crate::names::Commit;
use crate::settings::PackEntry;
use crate::special::{self, Runtime};
use crate::sys::disk;
use crate::sys::files::{self, Staging};
use crate::sys::lock::Lock;
use crate::sys::progress::{Progress, report};
use crate::text::Digest;

/// A registry entry whose commit is extracted.
pub struct Cached<'a> {
    pack: Extracted<'a>,
    /// Names this commit as read with the entry's options, and with its edits.
    pub key: String,
    /// What became of each of those. Only one that was opened knows.
    pub merges: Vec<Merge>,
}

impl<'a> Deref for Cached<'a> {
    type Target = Extracted<'a>;

    fn deref(&self) -> &Self::Target {
        &self.pack
    }
}

impl<'a> Cached<'a> {
    pub(crate) fn at(home: &Home, entry: &'a PackEntry) -> Self {
        Self::in_dir(home.pack(&entry.id), entry)
    }

    fn in_dir(dir: PackDir, entry: &'a PackEntry) -> Self {
        let mut inputs = Digest::default();
        inputs.add(crate::FORMAT).add(entry.url.expose());
        inputs.add(serde_json::to_string(&entry.read_options).unwrap_or_default());
        for edit in &entry.edits {
            inputs.add(edit.body());
        }
        let pack = Extracted { entry, dir };
        Self { key: format!("{}-{}", pack.state(), inputs.short()), pack, merges: Vec::new() }
    }

    pub fn open(home: &Home, entry: &'a PackEntry) -> Result<Self> {
        Self::open_in(home.pack(&entry.id), entry)
    }

    /// Opens another entry of the same pack.
    pub fn with<'b>(&self, entry: &'b PackEntry) -> Result<Cached<'b>> {
        Cached::open_in(self.dir.clone(), entry)
    }

    fn open_in(dir: PackDir, entry: &'a PackEntry) -> Result<Self> {
        if let Some(folder) = entry.folder.as_ref().filter(|folder| folder.0.get().is_none()) {
            let state = Self::copy_folder(&dir, entry)?;
            folder.0.get_or_init(|| state);
        }

        let mut cached = Self::in_dir(dir, entry);
        if !disk::is_dir(&cached.extraction())? {
            bail!(problem(format_args!("pack {} is not cached", entry.id), "run pan doctor --fix"));
        }
        if !entry.edits.is_empty() {
            cached.merges = edited::provide(&cached.edited_dir(), &entry.edits, || cached.tree())?;
        }
        Ok(cached)
    }

    /// Makes a copy of the linked folder as it is now, unless there is one, and returns its name.
    fn copy_folder(dir: &PackDir, entry: &PackEntry) -> Result<Commit> {
        let path = Utf8Path::new(entry.url.expose());
        let listing = folder::Listing::of(path, dir)?;
        let state = listing.name(path)?;

        if !disk::is_dir(&dir.extraction(&state))? {
            folder::drop_old_copies(dir)?;
            let (staging, omitted) = listing.copy(path, dir)?;
            files::write_cache(&omitted_file(dir, &state), serde_json::to_vec(&omitted)?)?;
            staging.publish(&dir.extraction(&state))?;
        }
        Ok(state)
    }

    pub(crate) fn edited_dir(&self) -> Utf8PathBuf {
        self.dir.edited().join(&self.key)
    }

    /// Like [`Self::open`], but fetches and extracts the commit if need be.
    pub fn restore(home: &Home, entry: &'a PackEntry, _lock: &Lock) -> Result<Self> {
        if entry.is_link() {
            return Self::open(home, entry);
        }
        let cached = Self::at(home, entry);
        let is_extracted = disk::is_dir(&cached.extraction())?;
        match cached.omitted() {
            Ok(omitted) if is_extracted => {
                if entry.read_options.whole && lacks_link_targets(&omitted) {
                    let (_, omitted) = cached.extract_afresh()?;
                    files::write_cache(&cached.omitted_file(), serde_json::to_vec(&omitted)?)?;
                }
            }
            Err(error) if is_io(&error) => return Err(error),
            _ => {
                let (staging, omitted) = cached.extract_afresh()?;
                // A mount that was built across the swap could lack files.
                let _launches_out = is_extracted.then(|| home.lock_out_launches()).transpose()?;
                cached.install(staging, &omitted)?;
            }
        }
        Self::open(home, entry)
    }

    /// The lock that every change to a pack's directory is made under.
    pub fn lock(home: &Home, id: &str) -> Result<Lock> {
        Lock::directory(home.pack(id).path(), &format!("pack {id}"))
    }

    pub(crate) fn extract_afresh(&self) -> Result<(Staging, Vec<Omitted>)> {
        let open = || Repository::open_or_create(&self.dir.repository(), &self.entry.url);
        let repository = open()?;
        match self.extract_from(&repository) {
            Err(_) if repository.is_damaged()? => {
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
        let derived = [disk::children(&self.dir.indexes())?, disk::children(&self.dir.edited())?].concat();
        derived
            .iter()
            .filter(|file| files::name(file).starts_with(&**self.state()))
            .try_for_each(|file| files::remove(file))
    }

    /// Whether launches have all that they need of the pack.
    pub fn check_ready(&self) -> Result<()> {
        self.index()?;
        self.check_runtime()
    }

    pub(crate) fn check_runtime(&self) -> Result<()> {
        if let Some(runtime) = self.runtime() {
            runtime.require_prepared()?;
            runtime.require_browser()?;
        }
        Ok(())
    }

    /// For a pack whose own code prepares its files.
    pub fn runtime(&self) -> Option<Box<dyn Runtime + '_>> {
        special::with_adapter(known::adapter_of(self.entry)?)?.runtime(&self.pack)
    }

    fn omitted_file(&self) -> Utf8PathBuf {
        omitted_file(&self.dir, self.state())
    }

    fn index_file(&self, kind: &str) -> Utf8PathBuf {
        self.dir.indexes().join(format!("{}.{kind}.json", self.key))
    }

    /// What the commit has and its extraction lacks. One that Overdeck made has no such record.
    fn omitted(&self) -> Result<Vec<Omitted>> {
        let Some(file) = disk::open_immutable(&self.omitted_file())? else { return Ok(Vec::new()) };
        let mut record = Vec::new();
        fs_err::File::from_parts(file, self.omitted_file()).read_to_end(&mut record)?;

        // It was written with the extraction, so whatever damaged it will have damaged those files.
        serde_json::from_slice(&record).map_err(|_| {
            let id = &self.entry.id;
            problem(format_args!("the cache of pack {id} is damaged"), "run pan doctor --fix")
        })
    }

    pub fn tree(&self) -> Tree {
        match self.omitted() {
            Ok(omitted) => {
                Tree::edited(&self.extraction(), omitted, edited::stand_ins(&self.edited_dir(), &self.merges))
            }
            Err(error) => Tree::failed(&self.extraction(), &error),
        }
    }

    pub(crate) fn stored(&self) -> (Option<Index>, Option<Survey>) {
        (load(&self.index_file("launch")), load(&self.index_file("survey")))
    }

    pub fn index(&self) -> Result<Index> {
        match load(&self.index_file("launch")) {
            Some(index) => Ok(index),
            None => Ok(Index::from(&self.survey_afresh()?)),
        }
    }

    pub fn survey(&self) -> Result<Survey> {
        load(&self.index_file("survey")).map_or_else(|| self.survey_afresh(), Ok)
    }

    fn survey_afresh(&self) -> Result<Survey> {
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
    pub(super) fn remembered<T: Serialize + DeserializeOwned>(
        &self,
        kind: &str,
        work_out: impl FnOnce(&Contents) -> Result<T>,
    ) -> Result<T> {
        if let Some(value) = load(&self.index_file(kind)) {
            return Ok(value);
        }
        let contents = self.contents()?;
        let value = contents.tree.checked(work_out(&contents))?;
        self.store(kind, &value);
        Ok(value)
    }

    /// Slow to work out, and no launch needs it.
    pub fn license(&self) -> Result<Option<String>> {
        self.remembered("license", |pack| Ok(license::of(&pack.tree, &pack.survey.root)))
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

    /// The skills that can be turned on: those that need a browser only once there is one.
    pub fn offered<'i>(&self, index: &'i Index) -> impl Iterator<Item = &'i String> + use<'i> {
        let has_browser = self.entry.browser && self.runtime().is_some_and(|runtime| runtime.has_browser());
        index.skills.iter().filter(move |skill| has_browser || !index.needs_browser.contains(skill))
    }
}

fn omitted_file(dir: &PackDir, commit: &Commit) -> Utf8PathBuf {
    dir.indexes().join(format!("{commit}.omitted.json"))
}

/// An extraction of format 1 recorded symlinks without them.
fn lacks_link_targets(omitted: &[Omitted]) -> bool {
    omitted.iter().any(|omitted| omitted.why == Omission::Symlink && omitted.target.is_none())
}

/// `None` also if it cannot be read, since it is then worked out again.
#[allow(
    clippy::disallowed_methods,
    reason = "an index follows from its name, and is mended with its extraction"
)]
fn load<T: DeserializeOwned>(path: &Utf8Path) -> Option<T> {
    serde_json::from_str(&std::fs::read_to_string(path).ok()?).ok()
}
