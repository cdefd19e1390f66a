//! Reclaiming what no launch uses.

use std::collections::HashSet;
use std::os::unix::fs::MetadataExt;
use std::time::Duration;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;

use super::abandoned::{self, temporaries_in};
use super::{CodexHome, Mount};
use crate::error::one_line;
use crate::home::Home;
use crate::names::is_commit;
use crate::settings::Config;
use crate::sys::files::{self, TEMPORARY};
use crate::sys::lock::Lock;

/// A temporary file this young may belong to a write that is under way.
const WRITE_GRACE: Duration = Duration::from_secs(60);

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
    dry_run: bool,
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
        Ok(Self {
            _only_sweep: Lock::file(&home.lock_file("gc"), "another clean-up")?,
            launches_out: Lock::against_launches(home)?,
            dry_run,
            chosen: Vec::new(),
            taken: HashSet::new(),
            failures: Vec::new(),
        })
    }

    pub fn take(&mut self, kind: &'static str, path: &Utf8Path) {
        let Some(metadata) = path.symlink_metadata().ok().filter(|_| !self.has_taken(path)) else { return };
        let mut reclaimed = Reclaimed { kind, path: path.to_owned(), bytes: 0 };
        let moved = match path.parent() {
            _ if self.dry_run || (metadata.is_dir() && is_temporary(path)) => Ok(path.to_owned()),
            Some(parent) if metadata.is_dir() => files::set_aside(path, parent),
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
        result.map_err(|error| self.failures.push(one_line(&error))).ok()
    }

    fn has_taken(&self, path: &Utf8Path) -> bool {
        path.ancestors().any(|path| self.taken.contains(path))
    }

    fn is_gone(&self, path: &Utf8Path) -> bool {
        !path.exists() || self.has_taken(path)
    }

    /// Takes the launch links and Codex cache links whose mounts are gone.
    pub fn take_dangling_links(&mut self, home: &Home) {
        for (link, mount) in launch_links(home) {
            if self.is_gone(&mount) {
                self.take("launch link", &link);
            }
        }
        for (link, mount) in CodexHome::recorded(home).iter().flat_map(|codex| codex.links(home)) {
            if self.is_gone(&mount) {
                self.take("Codex cache link", &link);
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
fn launch_links(home: &Home) -> Vec<(Utf8PathBuf, Utf8PathBuf)> {
    let links = files::children(&home.agents()).into_iter().map(|dir| home.launch_link(files::name(&dir)));
    links
        .filter_map(|link| Some((link.read_link_utf8().ok()?.parent()?.to_owned(), link)))
        .map(|(mount, link)| (link, mount))
        .collect()
}

fn size(path: &Utf8Path) -> u64 {
    let Ok(metadata) = path.symlink_metadata() else { return 0 };
    let inside =
        if metadata.is_dir() { files::children(path).iter().map(|child| size(child)).sum() } else { 0 };
    metadata.blocks() * 512 + inside
}

fn is_older(path: &Utf8Path, age: Duration) -> bool {
    let modified = path.symlink_metadata().and_then(|metadata| metadata.modified());
    modified.is_ok_and(|modified| modified.elapsed().unwrap_or_default() >= age)
}

fn is_temporary(path: &Utf8Path) -> bool {
    files::name(path).starts_with(TEMPORARY)
}

pub fn collect(home: &Home, max_age: Duration, dry_run: bool) -> Result<Report> {
    let sweep = Sweep::begin(home, dry_run)?;
    // With a broken registry, every pack would look removed.
    Config::load(home)?;
    let mut collector = Collector { home, max_age, sweep, busy_packs: Vec::new() };
    let renders_in_use = collector.mounts();
    collector.loose_files();
    collector.temporaries();
    for dir in files::children(&home.packs()).iter().filter(|dir| **dir != home.mounts()) {
        collector.pack(dir, &renders_in_use)?;
    }
    let report = collector.sweep.finish();
    if !dry_run {
        // Only the empty ones go.
        for dir in collector.busy_packs.iter().map(|(dir, _)| dir).chain(&files::children(&home.agents())) {
            let _ = std::fs::remove_dir(dir);
        }
    }
    Ok(report)
}

struct Collector<'a> {
    home: &'a Home,
    max_age: Duration,
    sweep: Sweep,
    /// The pack directories that we hold until the end.
    busy_packs: Vec<(Utf8PathBuf, Lock)>,
}

impl Collector<'_> {
    fn is_unused(&self, path: &Utf8Path) -> bool {
        is_older(path, self.max_age) && Lock::if_free(path).is_some()
    }

    /// Returns the renders that the surviving mounts call into.
    fn mounts(&mut self) -> HashSet<Utf8PathBuf> {
        let mut linked = HashSet::new();
        for (link, mount) in launch_links(self.home) {
            if is_older(&link, self.max_age) && Lock::if_free(&mount).is_some() {
                self.sweep.take("launch link", &link);
            } else {
                linked.insert(files::real_path(&mount));
            }
        }
        for dir in files::children(&self.home.mounts()) {
            // Our own builds share the lock that we hold. Overdeck's do not, so age protects them.
            if is_temporary(&dir) && is_older(&dir, self.max_age.min(WRITE_GRACE)) {
                self.sweep.take("temporary directory", &dir);
            } else if self.is_unused(&dir) && !linked.contains(&files::real_path(&dir)) {
                self.sweep.take("mount", &dir);
            }
        }
        self.sweep.take_dangling_links(self.home);
        let survivors = Mount::all(self.home).into_iter().filter(|mount| !self.sweep.is_gone(&mount.dir));
        survivors.flat_map(|mount| mount.renders()).collect()
    }

    fn loose_files(&mut self) {
        let home = self.home;
        for file in files::children(&home.launch_files()) {
            if self.is_unused(&file) {
                self.sweep.take("launch file", &file);
            }
        }
        for agent in files::children(&home.agents()) {
            let env_file = agent.join(crate::special::deft::AGENT_ENV_FILE);
            if is_older(&env_file, self.max_age) {
                self.sweep.take("launch file", &env_file);
            }
        }
        for record in files::children(&home.codex_homes()).iter().filter(|record| !record.exists()) {
            self.sweep.take("record of a Codex home", record);
        }
    }

    fn temporaries(&mut self) {
        for path in abandoned::places(self.home).iter().flat_map(|dir| temporaries_in(dir)) {
            if is_older(&path, WRITE_GRACE) {
                let is_tree = path.is_dir() && !path.is_symlink();
                self.sweep.take(if is_tree { "temporary directory" } else { "temporary file" }, &path);
            }
        }
    }

    fn pack(&mut self, dir: &Utf8Path, renders_in_use: &HashSet<Utf8PathBuf>) -> Result<()> {
        let Some(lock) = Lock::if_free(dir).filter(|_| dir.is_dir()) else { return Ok(()) };
        if is_temporary(dir) {
            self.sweep.take("temporary directory", dir);
            return Ok(());
        }
        self.busy_packs.push((dir.to_owned(), lock));
        // Read under the pack's lock, so that an `add` or `update` that just ended is seen.
        let config = Config::load(self.home)?;
        let (id, pack) = (files::name(dir), self.home.pack(files::name(dir)));
        if config.malformed.contains_key(id) {
            return Ok(());
        }
        let trusted = config.packs.get(id).map(|entry| entry.commit.as_str());
        let is_trusted = |path: &Utf8Path| trusted.is_some_and(|commit| files::name(path).contains(commit));
        for path in files::children(dir) {
            if is_temporary(&path) {
                self.sweep.take("temporary directory", &path);
            } else if is_commit(files::name(&path)) && !is_trusted(&path) {
                self.sweep.take("untrusted extraction", &path);
            }
        }
        let is_stale = |render: &Utf8Path| is_older(render, self.max_age) && !renders_in_use.contains(render);
        let renders = files::children(&pack.renders());
        let runtime = [pack.renders(), pack.state(), pack.browser()];
        let mut doomed = Vec::new();
        if trusted.is_some() {
            doomed.extend(
                files::children(&pack.indexes())
                    .into_iter()
                    .filter(|file| !is_trusted(file))
                    .map(|file| ("index", file)),
            );
            doomed.extend(
                renders
                    .into_iter()
                    .filter(|dir| !is_trusted(dir) && is_stale(dir))
                    .map(|dir| ("render", dir)),
            );
        } else {
            doomed.extend([("index", pack.indexes()), ("unregistered clone", pack.repository())]);
            let all_old = runtime.iter().all(|dir| !dir.exists() || is_older(dir, self.max_age));
            if all_old && renders.iter().all(|render| is_stale(render)) {
                doomed.extend(runtime.map(|dir| ("orphaned runtime", dir)));
            }
        }
        doomed.iter().for_each(|(kind, path)| self.sweep.take(kind, path));
        Ok(())
    }
}
