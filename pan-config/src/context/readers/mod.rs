//! Which files a harness reads by itself, as measured on the real ones.

pub mod claude;
mod codex;
mod pi;

use camino::{Utf8Path, Utf8PathBuf};

use crate::harness::Harness;
use crate::home::Home;
use crate::scope::Scope;
use crate::sys::files;

pub const CLAUDE_MD: &str = "CLAUDE.md";
pub const AGENTS_MD: &str = "AGENTS.md";
const OVERRIDE_MD: &str = "AGENTS.override.md";

/// A file, and as much of its text as the harness takes in.
pub struct Loaded {
    pub path: Utf8PathBuf,
    pub text: String,
    /// Behind a link that we do not follow. It stands for some text without a region.
    pub is_refused: bool,
}

impl Loaded {
    fn new(path: Utf8PathBuf, text: String) -> Self {
        Self { path, text, is_refused: false }
    }

    fn at(path: Utf8PathBuf) -> Option<Self> {
        files::peek(&path).map(|text| Self::new(path, text))
    }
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
    pub fn everywhere(scope: &Scope) -> Self {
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

    pub fn holding(&self, path: &Utf8Path) -> Option<&Utf8Path> {
        self.0.iter().map(Utf8PathBuf::as_path).find(|root| path.starts_with(root))
    }

    fn load(&self, path: Utf8PathBuf) -> Option<Loaded> {
        let is_link = path.symlink_metadata().ok()?.is_symlink();
        if is_link && self.holding(&path).is_some_and(|root| files::confine(&path, root).is_err()) {
            return Some(Loaded { path, text: "unknown".into(), is_refused: true });
        }
        Loaded::at(path)
    }

    fn load_first(&self, dir: &Utf8Path, names: &[impl AsRef<Utf8Path>]) -> Option<Loaded> {
        names.iter().find_map(|name| self.load(dir.join(name)))
    }
}

/// The instructions file that `harness` loads from its own configuration directory.
pub fn global_file(harness: Harness, config_dir: &Utf8Path) -> Option<Loaded> {
    let load = |name: &str| Loaded::at(config_dir.join(name));
    match harness {
        Harness::Claude => load(CLAUDE_MD),
        Harness::Codex => codex::NAMES.into_iter().filter_map(load).find(|file| !file.text.trim().is_empty()),
        Harness::Pi => pi::NAMES.into_iter().find_map(load),
    }
}

/// The files that `harness` loads from the working directory and those above it.
pub fn project_files(
    home: &Home,
    scope: &Scope,
    roots: &Roots,
    harness: Harness,
    config_dir: &Utf8Path,
) -> Vec<Loaded> {
    match harness {
        Harness::Claude => claude::project_files(home, scope, roots, config_dir),
        Harness::Codex => codex::project_files(scope, roots, config_dir),
        Harness::Pi => pi::project_files(scope, roots),
    }
}
