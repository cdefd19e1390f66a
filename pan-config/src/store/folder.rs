//! Copies of a linked folder. Each stands where a commit's extraction would.
//!
//! The guard, the consent and the mount all read the copy, so no change to the folder can come between them.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use camino::Utf8Path;

use crate::error::problem;
use crate::git::{MAX_BYTES, MAX_FILES, Omission, Omitted};
use crate::home::PackDir;
use crate::names::path::join;
use crate::names::{Commit, is_commit};
use crate::sys::disk::{self, Status};
use crate::sys::files::{self, Staging};
use crate::text::Digest;

/// What git, builds and editors keep in a folder.
#[rustfmt::skip]
const IGNORED: [&str; 9] =
    [".git", "node_modules", "target", ".venv", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".DS_Store"];
const IGNORED_ENDINGS: [&str; 4] = ["~", ".swp", ".swo", "#"];

/// A command that began before this may still be reading an earlier copy.
const GRACE: Duration = Duration::from_secs(3600);

/// The files and links of a folder, as they are now.
pub struct Listing(Vec<(String, Status)>);

impl Listing {
    pub fn of(folder: &Utf8Path, pack: &PackDir) -> Result<Self> {
        let id = files::name(pack.path());
        if !disk::is_dir(folder)? {
            bail!(problem(
                format_args!("the linked folder {folder} is gone"),
                format_args!("put it back, or run pan remove {id}")
            ));
        }
        let too_much =
            |what| problem(format_args!("{folder} {what}"), "link a directory that holds only your skills");
        if pack.path().starts_with(folder) {
            return Err(too_much("holds pan's own home"));
        }

        let (mut found, mut pending, mut bytes) = (Vec::new(), vec![String::new()], 0);
        while let Some(dir) = pending.pop() {
            for (name, kind) in
                disk::entries(&folder.join(&dir))?.into_iter().filter(|(name, _)| !is_ignored(name))
            {
                let path = join(&dir, &name);
                if kind.is_dir() {
                    pending.push(path);
                } else if kind.is_file() || kind.is_symlink() {
                    let status = disk::link_status(&folder.join(&path))?;
                    bytes += status.size.unwrap_or_default();
                    found.push((path, status));
                }
            }
            if found.len() + pending.len() > MAX_FILES || bytes > MAX_BYTES {
                return Err(too_much("is over the limit of 100,000 files or 2 GiB"));
            }
        }
        Ok(Self(found))
    }

    /// It changes with any write to a file. To read them all would slow down every launch.
    pub fn name(&self, folder: &Utf8Path) -> Result<Commit> {
        let mut digest = Digest::default();
        for (path, Status { kind, identity, size, modified, changed }) in &self.0 {
            digest.add(format!("{path}\0{identity:?}{size:?}{modified:?}{changed:?}"));
            if kind.is_some_and(|kind| kind.is_symlink()) {
                digest.add(disk::link_target(&folder.join(path))?.unwrap_or_default().as_str());
            }
        }
        Commit::parse(&digest.full()).context("a digest is as long as a commit's id")
    }

    /// Like an extraction, it has no links, and comes with a record of them.
    pub fn copy(&self, folder: &Utf8Path, pack: &PackDir) -> Result<(Staging, Vec<Omitted>)> {
        let (staging, mut omitted) = (Staging::inside(pack.path())?, Vec::new());
        for (path, status) in &self.0 {
            let source = folder.join(path);
            if status.is_symlink() {
                let target = disk::link_target(&source)?.map(Into::into);
                omitted.push(Omitted { path: path.clone(), why: Omission::Symlink, target });
                continue;
            }
            let (mut file, is_executable) = disk::open_with_mode(&source)?;
            std::io::copy(&mut file, &mut files::create(&staging.path().join(path), is_executable)?)?;
        }
        Ok((staging, omitted))
    }
}

fn is_ignored(name: &str) -> bool {
    IGNORED.contains(&name)
        || IGNORED_ENDINGS.iter().any(|ending| name.ends_with(ending))
        || name.starts_with(".#")
}

/// So that a day of editing does not fill the disk before `gc` comes.
pub fn drop_old_copies(pack: &PackDir) -> Result<()> {
    for record in disk::children(&pack.indexes())? {
        let name = files::name(&record).split(['.', '-']).next().unwrap_or_default();
        if is_commit(name) && disk::status(&record)?.age().is_some_and(|age| age > GRACE) {
            files::remove(&pack.path().join(name))?;
            files::remove(&record)?;
        }
    }
    Ok(())
}
