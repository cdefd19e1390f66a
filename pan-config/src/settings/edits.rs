//! `edits/`: the changes that the user has made to the files of packs, or has imported.
//!
//! ```text
//! edits/<repository>-<hash>.<level>.<file>-<hash>.patch
//! ```
//!
//! One directory holds them all, so that a launch finds its own with one listing.

use std::io::read_to_string;
use std::rc::Rc;

use anyhow::{Context, Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;

use super::Settings;
use super::patch::Patch;
use crate::error::{Hint, problem};
use crate::names::path::{leaf, parent};
use crate::names::{SourceUrl, slugify};
use crate::sys::lock::Lock;
use crate::sys::{disk, files};
use crate::text::Digest;

const OWN: &str = "Own: ";
const SHARED: &str = "Shared: yes";

#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    /// Newest first. There are several once it has been resolved for other commits.
    pub versions: Vec<Patch>,
    pub level: EditLevel,
    /// Whether the user wrote it with `pan edit`, and nothing has changed it since.
    pub is_own: bool,
    /// Whether it was exported as it is. Then the team's later version goes before it.
    pub is_shared: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum EditLevel {
    Project(String),
    /// Trusted for any team file that names a patch with this digest.
    Team(String),
    Global,
}

impl Edit {
    pub fn file(&self) -> &str {
        &self.versions[0].file
    }

    /// Such an edit only keeps a wider one from applying.
    pub fn is_empty(&self) -> bool {
        self.versions.iter().all(Patch::is_empty)
    }

    pub(crate) fn body(&self) -> String {
        self.versions.iter().map(Patch::to_string).collect()
    }

    fn text(&self) -> String {
        let body = self.body();
        let own = self.is_own.then(|| format!("{OWN}{}\n", Digest::default().add(&body).short()));
        own.into_iter().chain(self.is_shared.then(|| format!("{SHARED}\n"))).chain([body]).collect()
    }

    fn parse(text: &str, level: EditLevel) -> Result<Self> {
        let mut edit = Self { versions: Patch::parse_all(text)?, level, is_own: false, is_shared: false };
        let header: Vec<_> = text.lines().take(2).collect();
        edit.is_own = header.contains(&&*format!("{OWN}{}", Digest::default().add(edit.body()).short()));
        edit.is_shared = header.contains(&SHARED);
        Ok(edit)
    }
}

impl EditLevel {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Project(_) => "project",
            Self::Team(_) => "team",
            Self::Global => "global",
        }
    }

    /// What the names of its edits of `source` start with.
    fn prefix(&self, source: &SourceUrl) -> String {
        let level = match self {
            Self::Project(key) => named(key, key),
            Self::Team(digest) => format!("team-{digest}"),
            Self::Global => "global".into(),
        };
        format!("{}.{level}.", named(source.repository_name(), &source.essence()))
    }
}

impl Serialize for EditLevel {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// For a person, the `words`; for us, the hash.
fn named(words: &str, identity: &str) -> String {
    format!("{:.40}-{}", slugify(words), Digest::default().add(identity).short())
}

impl Settings {
    /// The names of the files in `edits/`.
    fn edit_files(&self) -> Result<Rc<Vec<String>>> {
        let dir = self.home.edits();
        self.once(&dir, || {
            let names = disk::entries(&dir)?.into_iter().map(|(name, _)| name);
            Ok(names.filter(|name| name.ends_with(".patch")).collect())
        })
    }

    pub fn has_edits(&self) -> Result<bool> {
        Ok(!self.edit_files()?.is_empty())
    }

    /// Those of one level. An error stands for each that cannot be read.
    pub fn edits(&self, source: &SourceUrl, level: &EditLevel) -> Result<Vec<Result<Edit>>> {
        let (names, prefix) = (self.edit_files()?, level.prefix(source));
        let read = |name: &String| {
            let path = self.home.edits().join(name);
            self.once(&path, || read(&path, level)).map(Rc::unwrap_or_clone)
        };
        Ok(names.iter().filter(|name| name.starts_with(&prefix)).map(read).collect())
    }

    pub fn edit_path(&self, source: &SourceUrl, level: &EditLevel, file: &str) -> Utf8PathBuf {
        let words = format!("{} {}", leaf(parent(file)), leaf(file));
        self.home.edits().join(format!("{}{}.patch", level.prefix(source), named(&words, file)))
    }

    /// Stores `edit`, unless its level no longer has what the user started from.
    pub fn save_edit(&self, source: &SourceUrl, edit: &Edit, started_from: Option<&Edit>) -> Result<()> {
        let path = self.edit_path(source, &edit.level, edit.file());
        let _lock = Lock::file(&self.home.lock_file("edits"), path.as_str())?;
        let stored = disk::exists(&path)?.then(|| read(&path, &edit.level)).transpose()?;
        if stored.as_ref() != started_from && stored.as_ref() != Some(edit) {
            bail!(problem(
                format_args!("the edit of {} was changed in the meantime", edit.file()),
                "run the command again"
            ));
        }
        self.forget();
        files::write(&path, edit.text(), files::ORDINARY)
    }

    pub fn delete_edit(&self, source: &SourceUrl, edit: &Edit) -> Result<()> {
        self.forget();
        files::remove(&self.edit_path(source, &edit.level, edit.file()))
    }
}

fn read(path: &Utf8Path, level: &EditLevel) -> Result<Edit> {
    let edit = || {
        Edit::parse(&read_to_string(disk::open_immutable(path)?.context("it is not a file")?)?, level.clone())
    };
    edit()
        .with_context(|| format!("the edit in {path} is not applied"))
        .hint("correct that file, or move it away")
}
