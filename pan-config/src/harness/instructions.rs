//! Which files a harness reads by itself, as measured on the real ones.

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use crate::git::links;
use crate::home::Home;
use crate::scope::Scope;
use crate::sys::{disk, files};
use crate::text::without_bom;

pub const CLAUDE_MD: &str = "CLAUDE.md";
pub const AGENTS_MD: &str = "AGENTS.md";
pub const OVERRIDE_MD: &str = "AGENTS.override.md";

/// The instructions files that a harness reads, as far as a sync cares.
pub struct ContextFiles {
    /// Of a project's `CLAUDE.md` and `AGENTS.md`, those whose regions are written for it, the
    /// one that it prefers first. A region holds only what all its readers should get, so naming a
    /// file here changes that file for every user. With none, launches bring what it lacks.
    pub synced: &'static [&'static str],
    /// Further files of a project that it reads together with the one that it prefers.
    pub companions: &'static [&'static str],
    /// The same, but for one person, so they do not decide what a sync writes for all.
    pub personal_companions: &'static [&'static str],
    /// In its configuration directory. It reads one of them.
    pub global: &'static [&'static str],
    /// The one of those that gets the global layer's region, if any does.
    pub synced_global: Option<&'static str>,
    /// The one that a launch keeps current in a private home, or that people link to a shared file.
    pub usual_global: &'static str,
    pub drops_comments: bool,
}

impl ContextFiles {
    /// One `AGENTS.md` in its configuration directory, and no file that a sync writes for it.
    pub(super) const USUAL: Self = Self {
        synced: &[],
        companions: &[],
        personal_companions: &[],
        global: &[AGENTS_MD],
        synced_global: None,
        usual_global: AGENTS_MD,
        drops_comments: false,
    };
}

/// A harness that starts in a directory.
pub struct Reader<'a> {
    pub home: &'a Home,
    pub scope: &'a Scope,
    pub roots: &'a Roots,
    pub config_dir: &'a Utf8Path,
}

/// Whether anything is left once comments are dropped.
pub fn has_content(text: &str) -> bool {
    let mut rest = without_bom(text).trim_start();
    while let Some((_, after)) = rest.strip_prefix("<!--").and_then(|comment| comment.split_once("-->")) {
        rest = after.trim_start();
    }
    !rest.is_empty()
}

/// A file, and as much of its text as the harness takes in.
pub struct Loaded {
    pub path: Utf8PathBuf,
    pub text: String,
    /// Behind a link that we do not follow. It stands for some text without a region.
    pub is_refused: bool,
}

impl Loaded {
    pub fn new(path: Utf8PathBuf, text: String) -> Self {
        Self { path, text, is_refused: false }
    }

    pub fn at(path: Utf8PathBuf) -> Result<Option<Self>> {
        Ok(disk::or_passed_over(disk::read_lossy(&path))?.map(|text| Self::new(path, text)))
    }
}

/// The file of the first of `places` that has one.
pub(super) fn first_of<P>(
    places: impl IntoIterator<Item = P>,
    load: impl Fn(P) -> Result<Option<Loaded>>,
) -> Result<Option<Loaded>> {
    places.into_iter().find_map(|place| load(place).transpose()).transpose()
}

/// The file of each of `places` that has one.
pub(crate) fn all_of<P>(
    places: impl IntoIterator<Item = P>,
    load: impl Fn(P) -> Result<Option<Loaded>>,
) -> Result<Vec<Loaded>> {
    places.into_iter().filter_map(|place| load(place).transpose()).collect()
}

/// The real paths of a project's directory: the one that we are in, then its main checkout's.
pub struct Roots(Vec<Utf8PathBuf>);

impl Roots {
    pub fn of(scope: &Scope) -> Self {
        let registered = scope.project.as_ref().map(|project| project.path.clone());
        let mut dirs: Vec<_> = scope.project_dir().into_iter().chain(registered).collect();
        dirs.dedup();
        Self(dirs.iter().map(|dir| files::real_path(dir)).collect())
    }

    /// With the files around the project too, which hold no region of its layer.
    pub(crate) fn everywhere(scope: &Scope) -> Self {
        let mut roots = Self::of(scope);
        roots.0.extend([scope.root().to_owned(), "/".into()]);
        roots
    }

    pub fn only(dir: &Utf8Path) -> Self {
        Self(vec![dir.to_owned()])
    }

    pub fn here(&self) -> Option<&Utf8Path> {
        self.0.first().map(Utf8PathBuf::as_path)
    }

    pub(crate) fn holding(&self, path: &Utf8Path) -> Option<&Utf8Path> {
        self.0.iter().map(Utf8PathBuf::as_path).find(|root| path.starts_with(root))
    }

    pub fn load(&self, path: Utf8PathBuf) -> Result<Option<Loaded>> {
        let status = disk::or_passed_over(disk::link_status(&path))?;
        if !status.exists() {
            return Ok(None);
        }
        if status.is_symlink() && self.holding(&path).is_some_and(|root| links::confine(&path, root).is_err())
        {
            return Ok(Some(Loaded { path, text: "unknown".into(), is_refused: true }));
        }
        Loaded::at(path)
    }

    pub(crate) fn load_first(&self, dir: &Utf8Path, names: &[&str]) -> Result<Option<Loaded>> {
        first_of(names, |name| self.load(dir.join(name)))
    }
}
