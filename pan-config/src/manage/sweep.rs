//! Deleting from the cache while launches come and go.

use std::collections::HashSet;
use std::os::unix::fs::MetadataExt;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;

use crate::error::one_line;
use crate::harness::{Harness, MountLink};
use crate::home::Home;
use crate::sys::disk;
use crate::sys::files::{self, TEMPORARY};
use crate::sys::lock::Lock;

#[derive(Debug, Serialize)]
pub struct Reclaimed {
    pub kind: &'static str,
    pub path: Utf8PathBuf,
    pub bytes: u64,
}

#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub removed: Vec<Reclaimed>,
    pub failures: Vec<String>,
}

/// Unlinks things while launches are kept out, and deletes their content after letting them in.
pub(super) struct Sweep {
    pub dry_run: bool,
    /// Each thing chosen, and where it is now.
    chosen: Vec<(Reclaimed, Utf8PathBuf)>,
    /// Both paths of each, so that nothing is chosen twice.
    taken: HashSet<Utf8PathBuf>,
    failures: Vec<String>,
    launches_out: Lock,
    _only_sweep: Lock,
}

impl Sweep {
    pub fn begin(home: &Home, dry_run: bool) -> Result<Self> {
        let only_sweep = Lock::file(&home.lock_file("gc"), "another clean-up")?;
        Ok(Self::holding(only_sweep, home.lock_out_launches()?, dry_run))
    }

    /// `None` while another sweep runs or a launch is starting.
    pub fn if_free(home: &Home) -> Option<Self> {
        let lock = home.lock_file("gc");
        files::open_to_append(&lock).ok()?;
        Some(Self::holding(Lock::if_free(&lock)?, Lock::if_free(&home.packs())?, false))
    }

    fn holding(_only_sweep: Lock, launches_out: Lock, dry_run: bool) -> Self {
        Self {
            _only_sweep,
            launches_out,
            dry_run,
            chosen: Vec::new(),
            taken: HashSet::new(),
            failures: Vec::new(),
        }
    }

    pub fn take(&mut self, kind: &'static str, path: &Utf8Path) {
        if self.has_taken(path) {
            return;
        }
        let status = self.attempt(disk::link_status(path).map_err(Into::into));
        let Some(status) = status.filter(|status| status.exists()) else { return };

        let mut reclaimed = Reclaimed { kind, path: path.to_owned(), bytes: 0 };
        let moved = match path.parent() {
            _ if self.dry_run || (status.is_dir() && is_temporary(path)) => Ok(path.to_owned()),
            Some(parent) if status.is_dir() => files::set_aside(path, parent),
            _ => {
                reclaimed.bytes = size(path);
                files::remove(path).map(|()| Utf8PathBuf::new())
            }
        };
        if let Some(now_at) = self.attempt(moved) {
            self.taken.extend([path.to_owned(), now_at.clone()]);
            self.chosen.push((reclaimed, now_at));
        }
    }

    pub fn attempt<T>(&mut self, result: Result<T>) -> Option<T> {
        let failure = match result {
            Ok(value) => return Some(value),
            Err(error) => one_line(&error),
        };
        // Several steps may need the same file.
        if !self.failures.contains(&failure) {
            self.failures.push(failure);
        }
        None
    }

    fn has_taken(&self, path: &Utf8Path) -> bool {
        path.ancestors().any(|path| self.taken.contains(path))
    }

    pub fn is_gone(&self, path: &Utf8Path) -> Result<bool> {
        Ok(self.has_taken(path) || !disk::exists(path)?)
    }

    /// Takes the launch links and the harnesses' links whose mounts are gone.
    pub fn take_dangling_links(&mut self, home: &Home) {
        let of_agents = self.attempt(launch_links(home)).into_iter().flatten();
        let of_agents = of_agents.map(|(link, mount)| MountLink { kind: "launch link", link, mount });
        let of_harnesses = self.attempt(Harness::traces(home)).unwrap_or_default().links;
        for MountLink { kind, link, mount } in of_agents.chain(of_harnesses) {
            if self.attempt(self.is_gone(&mount)) == Some(true) {
                self.take(kind, &link);
            }
        }
    }

    pub fn finish(self) -> Report {
        drop(self.launches_out);
        let mut report = Report { removed: Vec::new(), failures: self.failures };
        for (mut reclaimed, now_at) in self.chosen {
            reclaimed.bytes += size(&now_at);
            match if self.dry_run { Ok(()) } else { files::remove(&now_at) } {
                Ok(()) => report.removed.push(reclaimed),
                Err(error) => report.failures.push(format!("cannot remove {}: {error:#}", reclaimed.path)),
            }
        }
        report
    }
}

/// Each launch link, with the directory of its mount.
pub fn launch_links(home: &Home) -> Result<Vec<(Utf8PathBuf, Utf8PathBuf)>> {
    let mut links = Vec::new();
    for agent in disk::children(&home.agents())? {
        let link = home.launch_link(files::name(&agent));
        if let Some(mount) = disk::link_target(&link)?.as_deref().and_then(Utf8Path::parent) {
            links.push((link, mount.to_owned()));
        }
    }
    Ok(links)
}

/// Only ever shown, so what cannot be read is not counted.
pub fn size(path: &Utf8Path) -> u64 {
    let Ok(metadata) = path.symlink_metadata() else { return 0 };
    let children = if metadata.is_dir() { disk::children(path).unwrap_or_default() } else { Vec::new() };
    metadata.blocks() * 512 + children.iter().map(|child| size(child)).sum::<u64>()
}

pub fn is_temporary(path: &Utf8Path) -> bool {
    files::name(path).starts_with(TEMPORARY)
}
