//! What a launch has to say, and what it changed outside our own cache.

use std::os::fd::{AsRawFd, OwnedFd};

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};

use crate::error::one_line;
use crate::home::Home;
use crate::sys::lock::Hold;
use crate::sys::{disk, files};
use crate::text::Digest;

#[derive(Default)]
pub struct Journal {
    pub dry_run: bool,
    /// One for each part that the harness runs without.
    pub warnings: Vec<String>,
    pub notices: Vec<String>,
    pub writes: Vec<Utf8PathBuf>,
    /// Kept open into the harness.
    pub holds: Vec<Hold>,
    /// The files of [`Self::store_secret`], which stay open too.
    pub secrets: Vec<OwnedFd>,
}

impl Journal {
    /// For looking at what a launch would do.
    pub fn dry() -> Self {
        Self { dry_run: true, ..Self::default() }
    }

    pub fn warn(&mut self, warning: String) {
        self.warnings.push(warning);
    }

    /// For what the user has to decide, and a strict launch starts without.
    pub(crate) fn warn_leniently(&mut self, warning: &str) {
        self.notices.push(format!("WARNING: {warning}"));
    }

    pub(crate) fn warn_about(&mut self, loss: &str, error: &anyhow::Error) {
        self.warn(format!("{loss}: {}", one_line(error)));
    }

    /// The result of a step that the launch can do without. `loss` says what is missing if it fails.
    pub fn attempt<T>(&mut self, loss: &str, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.warn_about(loss, &error)).ok()
    }

    /// Makes a change to `path` that others could see. A dry run only lists it.
    pub fn write(&mut self, path: &Utf8Path, change: impl FnOnce() -> Result<()>) -> Result<()> {
        self.writes.push(path.to_owned());
        if self.dry_run { Ok(()) } else { change() }
    }

    /// Like [`Self::store`], for a directory with these files.
    pub(crate) fn store_tree(&mut self, home: &Home, tree: &[(String, String)]) -> Result<Utf8PathBuf> {
        let dir = home.launch_files().join(Digest::default().add(serde_json::to_vec(tree)?).short());
        for (place, content) in tree {
            // A file that cannot be read is written anew, like any other damage.
            let stored = disk::read_text(&dir.join(place));
            if !stored.is_ok_and(|stored| stored.as_ref() == Some(content)) {
                files::write_cache(&dir.join(place), content)?;
            }
        }
        self.holds.push(Hold::on(&dir)?);
        Ok(dir)
    }

    /// Like [`Self::store`], for what no directory may hold. The path works in the harness alone.
    pub(crate) fn store_secret(&mut self, content: &str) -> Result<Utf8PathBuf> {
        let file = files::nameless(content).context("cannot make a file for sensitive options")?;
        let path = format!("/dev/fd/{}", file.as_raw_fd());
        self.secrets.push(file);
        Ok(path.into())
    }

    /// A private file with `content`, named by that content and held for as long as the agent runs.
    pub fn store(&mut self, home: &Home, extension: &str, content: &str) -> Result<Utf8PathBuf> {
        let path =
            home.launch_files().join(format!("{}.{extension}", Digest::default().add(content).short()));
        match disk::read(&path) {
            Ok(Some(stored)) if stored == content.as_bytes() => {}
            Ok(None) => files::create_once(&path, content)?,
            _ => files::write_cache(&path, content)?,
        }
        self.holds.push(Hold::on(&path)?);
        Ok(path)
    }
}
