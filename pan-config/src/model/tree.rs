//! A pack's files, by `/`-separated paths from its root. The system never follows a symlink for us.
//!
//! Names are looked up in listings, so they match exactly also where the file system ignores case.

use std::cell::RefCell;
use std::collections::HashMap;
use std::os::unix::fs::PermissionsExt;
use std::rc::Rc;

use anyhow::{Context, Result, bail};
use camino::{Utf8Path, Utf8PathBuf};

use super::links::Links;
use crate::error::problem;
use crate::git::{Omission, Omitted};
use crate::names::path::{join, parent};
use crate::sys::observe::Observe;
use crate::sys::{files, witness};

pub const MAX_FILES: usize = 100_000;

pub struct Tree {
    root: Utf8PathBuf,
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

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    File,
    Directory,
    /// A symlink, anything with a control character in its name, or something stranger.
    Other,
}

impl From<std::fs::FileType> for Kind {
    fn from(kind: std::fs::FileType) -> Self {
        match (kind.is_file(), kind.is_dir()) {
            (true, _) => Self::File,
            (_, true) => Self::Directory,
            _ => Self::Other,
        }
    }
}

impl Tree {
    pub fn new(root: &Utf8Path, omitted: Vec<Omitted>) -> Self {
        // A record of a whole pack would take longer to check than a launch to decide.
        witness::lose_track();
        Self { root: root.to_owned(), omitted, ignored: &[], listings: RefCell::default(), links: None }
    }

    /// An author's working directory, without what builds and git keep there.
    pub fn working(root: &Utf8Path) -> Self {
        Self { ignored: &[".git", "node_modules", "target", "__pycache__"], ..Self::new(root, Vec::new()) }
    }

    pub(crate) fn with_links_resolved(self) -> Self {
        Self { links: Some(Links::of(&self.root, &self.omitted)), listings: RefCell::default(), ..self }
    }

    pub(crate) fn resolves_links(&self) -> bool {
        self.links.is_some()
    }

    /// Where on disk a path is that a listing has shown.
    fn on_disk(&self, path: &str) -> Utf8PathBuf {
        match &self.links {
            Some(links) => self.root.join(links.real(path)),
            None => self.root.join(path),
        }
    }

    pub fn root(&self) -> &Utf8Path {
        &self.root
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
        for (name, kind) in self.on_disk(dir).entries() {
            if !self.ignored.contains(&name.as_str()) {
                children
                    .push((join(dir, &name), if has_controls(&name) { Kind::Other } else { kind.into() }));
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
                let message = format!("{} is over the limit of 100,000 files", self.root);
                bail!(problem(message, "use a directory that holds only the pack"));
            }
        }
        Ok(found)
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
            return Ok(None);
        }
        let bytes = self.small_file(path)?.ok_or_else(|| over_limit(path, "it is larger than 4 MiB"))?;
        Ok(Some(files::decode(&bytes)))
    }

    /// The bytes of a file that a walk found, unless it is over the limit for text.
    pub(crate) fn small_file(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let path = self.on_disk(path);
        let size = path.link_status().size.with_context(|| format!("{path} is not a file"))?;
        if size > files::MAX_TEXT_BYTES { Ok(None) } else { files::read(&path) }
    }

    /// Opens a file that a walk found, and says whether it is executable.
    pub fn open(&self, path: &str) -> Result<(std::fs::File, bool)> {
        let file = files::open(&self.on_disk(path))?;
        let executable = file.metadata()?.permissions().mode() & 0o111 != 0;
        Ok((file, executable))
    }
}

/// Written into a link or a log, such a name could start a line of its own.
pub(super) fn has_controls(path: &str) -> bool {
    path.contains(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'))
}

pub(crate) fn over_limit(path: &str, why: impl std::fmt::Display) -> anyhow::Error {
    problem(
        format_args!("{path} is refused: {why}"),
        "ask the pack's author to fix it, or pick another directory with --path",
    )
}
