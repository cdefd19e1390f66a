//! A pack's files, by `/`-separated paths from its root. The system never follows a symlink for us.
//!
//! Names are looked up in listings, so they match exactly also where the file system ignores case.
//!
//! Questions about names cannot fail, which keeps a search readable. A read that fails is remembered
//! instead: from then on every method that can fail does, and so does [`Tree::checked`].

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use anyhow::{Result, bail};
use camino::{Utf8Path, Utf8PathBuf};

use super::directory::{Directory, Kind, has_controls};
use super::links::Links;
use crate::error::problem;
use crate::git::{MAX_FILES, Omission, Omitted};
use crate::names::path::{join, parent};
use crate::sys::disk;

pub struct Tree {
    directory: Rc<Directory>,
    /// Entries of the commit that its extraction lacks.
    omitted: Vec<Omitted>,
    /// Directory names that walks pass over.
    ignored: &'static [&'static str],
    listings: RefCell<HashMap<String, Listing>>,
    /// With these, a symlink that stays in the tree stands for its target.
    links: Option<Links>,
}

/// The paths in a directory, in name order.
type Listing = Rc<[(String, Kind)]>;

impl Tree {
    pub fn new(root: &Utf8Path, omitted: Vec<Omitted>) -> Self {
        Self::edited(root, omitted, HashMap::new())
    }

    /// With some files read from elsewhere.
    pub(crate) fn edited(
        root: &Utf8Path,
        omitted: Vec<Omitted>,
        stand_ins: HashMap<String, Utf8PathBuf>,
    ) -> Self {
        let mut directory = Directory::at(root);
        directory.edited = stand_ins;
        Self { directory: directory.into(), omitted, ignored: &[], listings: RefCell::default(), links: None }
    }

    /// An extraction whose record of omitted entries could not be read.
    pub(crate) fn failed(root: &Utf8Path, error: &anyhow::Error) -> Self {
        let tree = Self::new(root, Vec::new());
        tree.directory.fail(error);
        tree
    }

    /// An author's working directory, without what builds and git keep there.
    pub fn working(root: &Utf8Path) -> Self {
        Self { ignored: &[".git", "node_modules", "target", "__pycache__"], ..Self::new(root, Vec::new()) }
    }

    /// Another view of the same files. A failure in either counts for both.
    pub(crate) fn with_links_resolved(&self) -> Self {
        Self {
            directory: self.directory.clone(),
            omitted: self.omitted.clone(),
            ignored: self.ignored,
            listings: RefCell::default(),
            links: Some(Links::of(self.directory.clone(), &self.omitted)),
        }
    }

    pub(crate) fn resolves_links(&self) -> bool {
        self.links.is_some()
    }

    /// `conclusion`, unless a read has failed that it may rest on. Whatever is worked out from a tree ends here.
    pub fn checked<T>(&self, conclusion: Result<T>) -> Result<T> {
        self.directory.check().and(conclusion)
    }

    /// A path that a listing has shown, without its links.
    pub fn real(&self, path: &str) -> String {
        self.links.as_ref().map_or_else(|| path.to_owned(), |links| links.real(path))
    }

    pub fn root(&self) -> &Utf8Path {
        &self.directory.root
    }

    pub fn kind(&self, path: &str) -> Option<Kind> {
        if path.is_empty() {
            return Some(Kind::Directory);
        }
        let mut kind = Kind::Directory;
        for end in path.match_indices('/').map(|(at, _)| at).chain([path.len()]) {
            if kind != Kind::Directory {
                return None;
            }
            let current = &path[..end];
            let listing = self.list(parent(current));
            kind = listing[listing.binary_search_by(|(path, _)| path.as_str().cmp(current)).ok()?].1;
        }
        Some(kind)
    }

    pub fn is_file(&self, path: &str) -> bool {
        self.kind(path) == Some(Kind::File)
    }

    pub fn is_dir(&self, path: &str) -> bool {
        self.kind(path) == Some(Kind::Directory)
    }

    /// The entries of `dir` in name order; none if it is not a directory.
    pub fn children(&self, dir: &str) -> Vec<(String, Kind)> {
        if self.is_dir(dir) { self.list(dir).to_vec() } else { Vec::new() }
    }

    fn list(&self, dir: &str) -> Listing {
        if let Some(listing) = self.listings.borrow().get(dir) {
            return listing.clone();
        }
        let mut children = Vec::new();
        for (name, kind) in self.directory.entries(&self.real(dir)) {
            if !self.ignored.contains(&name.as_str()) {
                children.push((join(dir, &name), if has_controls(&name) { Kind::Other } else { kind }));
            }
        }
        if let Some(links) = &self.links {
            links.resolve_in(dir, self.ignored, &mut children);
        }
        children.sort_by(|a, b| a.0.cmp(&b.0));
        self.listings.borrow_mut().entry(dir.to_owned()).or_insert(children.into()).clone()
    }

    /// Everything at any depth under `dir` that is not a directory.
    pub(crate) fn walk(&self, dir: &str) -> Result<Vec<(String, Kind)>> {
        let mut found = Vec::new();
        let mut pending = self.children(dir);
        pending.reverse();
        let mut directories = 0;
        while let Some((path, kind)) = pending.pop() {
            if kind == Kind::Directory {
                directories += 1;
                pending.extend(self.list(&path).iter().rev().cloned());
            } else {
                found.push((path, kind));
            }
            if found.len().max(directories) > MAX_FILES {
                let message = format!("{} is over the limit of 100,000 files", self.root());
                bail!(problem(message, "use a directory that holds only the pack"));
            }
        }
        self.checked(Ok(found))
    }

    pub(crate) fn files_under(&self, dir: &str) -> Result<Vec<String>> {
        Ok(self
            .walk(dir)?
            .into_iter()
            .filter(|(_, kind)| *kind == Kind::File)
            .map(|(path, _)| path)
            .collect())
    }

    /// What the pack has that is neither a file nor a directory, given a walk of its root.
    pub(crate) fn omitted(&self, walked: &[(String, Kind)]) -> Vec<Omitted> {
        let omit = |(path, _): &(String, Kind)| {
            let why = if has_controls(path) { Omission::UnsafePath } else { Omission::Symlink };
            Omitted::new(path.clone(), why)
        };
        let others = walked.iter().filter(|(_, kind)| *kind == Kind::Other);
        let unresolved =
            self.omitted.iter().filter(|omitted| self.links.is_none() || self.kind(&omitted.path).is_none());
        unresolved.cloned().chain(others.map(omit)).collect()
    }

    /// The text at `path`, if that is a file.
    pub fn text(&self, path: &str) -> Result<Option<String>> {
        if !self.is_file(path) {
            return self.checked(Ok(None));
        }
        let bytes = self.small_file(path)?.ok_or_else(|| over_limit(path, "it is larger than 4 MiB"))?;
        Ok(Some(disk::decode(&bytes)))
    }

    /// The bytes of a file that a walk found, unless it is over the limit for text.
    pub(crate) fn small_file(&self, path: &str) -> Result<Option<Vec<u8>>> {
        if self.size(path)? > disk::MAX_TEXT_BYTES {
            return Ok(None);
        }
        self.directory.read(&self.real(path)).map(Some)
    }

    /// Of a file that a walk found.
    pub(crate) fn size(&self, path: &str) -> Result<u64> {
        self.directory.size(&self.real(path))
    }

    /// Opens a file that a walk found, and says whether it is executable.
    pub fn open(&self, path: &str) -> Result<(std::fs::File, bool)> {
        self.directory.open(&self.real(path))
    }
}

pub(crate) fn over_limit(path: &str, why: impl std::fmt::Display) -> anyhow::Error {
    problem(
        format_args!("{path} is refused: {why}"),
        "ask the pack's author to fix it, or pick another directory with --path",
    )
}
