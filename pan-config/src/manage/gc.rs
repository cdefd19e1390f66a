//! Reclaiming what no launch uses.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use super::sweep::{Reclaimed, Report, Sweep, is_temporary, launch_links, size};
use super::{abandoned, pins};
use crate::git::Repository;
use crate::harness::Harness;
use crate::home::Home;
use crate::model::Mount;
use crate::names::{Commit, is_commit};
use crate::settings::{Config, Trust, Worktree};
use crate::special;
use crate::state::Registry;
use crate::sys::files::{self, temporaries_in};
use crate::sys::lock::Lock;
use crate::sys::observe::Observe;

/// A temporary file this young may belong to a write that is under way.
const WRITE_GRACE: Duration = Duration::from_secs(60);

const DAY: Duration = Duration::from_secs(24 * 3600);
/// How long something has to be unused before it goes unasked.
const UNASKED_AGE: Duration = DAY.saturating_mul(30);

fn is_older(path: &Utf8Path, age: Duration) -> bool {
    let modified = path.symlink_metadata().and_then(|metadata| metadata.modified());
    modified.is_ok_and(|modified| modified.elapsed().unwrap_or_default() >= age)
}

/// `pan skills pack gc`.
pub fn collect(home: &Home, max_age: Duration, dry_run: bool) -> Result<Report> {
    run(home, Sweep::begin(home, dry_run)?, max_age, Mandate::Asked)
}

/// Once a day at most, takes what has long been unused. It waits for nobody, and leaves failures to `gc`.
pub fn tidy(home: &Home) {
    let stamp = home.last_sweep();
    // Without its registry, as on a disk that is not mounted just now, every pack would look removed.
    if stamp.status().age().is_some_and(|age| age < DAY) || !home.config().is_file() {
        return;
    }
    if Config::load(home).is_ok_and(|config| config.auto_gc)
        && let Some(sweep) = Sweep::if_free(home)
        && files::write_cache(&stamp, "").is_ok()
    {
        let _ = run(home, sweep, UNASKED_AGE, Mandate::Unasked);
    }
}

/// The bytes on disk of each kind of thing that `gc` looks after.
pub fn space(home: &Home) -> [(&'static str, u64); 3] {
    let mounts = size(&home.mounts());
    [
        ("packs", size(&home.packs()).saturating_sub(mounts)),
        ("mounts", mounts + size(&home.units()) + size(&home.launch_files())),
        ("trials", size(&home.trials())),
    ]
}

#[derive(Clone, Copy, PartialEq)]
enum Mandate {
    Asked,
    /// Nothing goes that the user chose, or that would take the network or a `setup` to get back.
    Unasked,
}

fn run(home: &Home, sweep: Sweep, max_age: Duration, mandate: Mandate) -> Result<Report> {
    let dry_run = sweep.dry_run;
    // With a broken registry, every pack would look removed.
    Config::load(home)?;
    let mut collector =
        Collector { home, max_age, mandate, sweep, busy_packs: Vec::new(), trusted: Vec::new() };
    let prepared_in_use = collector.mounts();
    collector.loose_files();
    if mandate == Mandate::Asked {
        collector.dead_records();
        collector.temporaries(abandoned::places(home));
        collector.trials(&prepared_in_use);
    }
    for dir in files::children(&home.packs()).iter().filter(|dir| **dir != home.mounts()) {
        collector.pack(dir, &prepared_in_use)?;
    }
    let mut report = collector.sweep.finish();
    // This takes git a while, so launches are let in first.
    for (repository, commits) in &collector.trusted {
        prune(repository, commits, dry_run, &mut report);
    }
    if !dry_run {
        // Only the empty ones go.
        let others = [files::children(&home.agents()), files::children(&home.units())].concat();
        for dir in collector.busy_packs.iter().map(|(dir, _)| dir).chain(&others) {
            let _ = std::fs::remove_dir(dir);
        }
    }
    Ok(report)
}

fn prune(repository: &Utf8Path, kept: &[Commit], dry_run: bool, report: &mut Report) {
    let reclaimed = |(commit, bytes)| Reclaimed {
        kind: "untrusted commit",
        path: repository.join(format!("refs/pan/{commit}")),
        bytes,
    };
    match Repository::prune(repository, kept, dry_run) {
        Ok(commits) => report.removed.extend(commits.into_iter().map(reclaimed)),
        Err(error) => report.failures.push(format!("cannot prune {repository}: {error:#}")),
    }
}

struct Collector<'a> {
    home: &'a Home,
    max_age: Duration,
    mandate: Mandate,
    sweep: Sweep,
    /// The pack directories that we hold until the end.
    busy_packs: Vec<(Utf8PathBuf, Lock)>,
    /// The repository of each registered one, with the commits that stay in it.
    trusted: Vec<(Utf8PathBuf, Vec<Commit>)>,
}

impl Collector<'_> {
    fn is_unused(&self, path: &Utf8Path) -> bool {
        is_older(path, self.max_age) && Lock::if_free(path).is_some()
    }

    /// Returns the prepared directories that the surviving mounts call into.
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
        let mut survivors = Mount::all(self.home);
        survivors.retain(|mount| !self.sweep.is_gone(&mount.dir));
        self.units(&survivors);
        survivors.iter().flat_map(Mount::prepared).collect()
    }

    /// Launches are kept out, so no unit is being built or is about to be linked.
    fn units(&mut self, survivors: &[Mount]) {
        let links = survivors.iter().flat_map(|mount| files::children(&mount.unit_links()));
        let in_use: HashSet<_> = links.filter_map(files::identity).collect();
        for pack in files::children(&self.home.units()) {
            for dir in if is_temporary(&pack) { vec![pack] } else { files::children(&pack) } {
                if files::identity(&dir).is_none_or(|identity| !in_use.contains(&identity)) {
                    self.sweep.take(if is_temporary(&dir) { "temporary directory" } else { "unit" }, &dir);
                }
            }
        }
    }

    fn loose_files(&mut self) {
        let home = self.home;
        for file in files::children(&home.launch_files()) {
            if self.is_unused(&file) {
                self.sweep.take("launch file", &file);
            }
        }
        for agent in files::children(&home.agents()) {
            for name in special::ALL.iter().flat_map(|integration| integration.facts().agent_files) {
                if is_older(&agent.join(name), self.max_age) {
                    self.sweep.take("launch file", &agent.join(name));
                }
            }
        }
        for file in [files::children(&home.memos()), vec![home.former_memos()]].concat() {
            if is_older(&file, self.max_age) {
                self.sweep.take("launch file", &file);
            }
        }
    }

    fn dead_records(&mut self) {
        let home = self.home;
        // One on a disk that is not mounted just now is not gone: its parent is missing too.
        for Worktree { dir, .. } in Worktree::all(home) {
            if !dir.exists() && dir.parent().is_some_and(Utf8Path::exists) {
                self.sweep.take("record of a deleted checkout", &Worktree::path(home, &dir));
            }
        }
        for (kind, record) in Harness::all().flat_map(|harness| harness.traces(home).dead_records) {
            self.sweep.take(kind, &record);
        }
    }

    /// A running agent has copies, and needs of its trial only what a runtime pack has prepared.
    fn trials(&mut self, prepared_in_use: &HashSet<Utf8PathBuf>) {
        for dir in files::children(&self.home.trials()) {
            let is_called_into = prepared_in_use.iter().any(|prepared| prepared.starts_with(&dir));
            let Some(_lock) = Lock::if_free(&dir) else { continue };
            if (is_temporary(&dir) || is_older(&dir, self.max_age)) && !is_called_into {
                self.sweep.take("trial", &dir);
            } else {
                self.temporaries(abandoned::places_in_trial(&self.home.at(dir)));
            }
        }
    }

    fn temporaries(&mut self, places: Vec<Utf8PathBuf>) {
        for path in places.iter().flat_map(|dir| temporaries_in(dir)) {
            if is_older(&path, WRITE_GRACE) {
                let is_tree = path.is_dir() && !path.is_symlink();
                self.sweep.take(if is_tree { "temporary directory" } else { "temporary file" }, &path);
            }
        }
    }

    fn pack(&mut self, dir: &Utf8Path, prepared_in_use: &HashSet<Utf8PathBuf>) -> Result<()> {
        let Some(lock) = Lock::if_free(dir).filter(|_| dir.is_dir()) else { return Ok(()) };
        if is_temporary(dir) {
            self.sweep.take("temporary directory", dir);
            return Ok(());
        }
        self.busy_packs.push((dir.to_owned(), lock));
        // Read under the pack's lock, so that an `add` or `update` that just ended is seen.
        let registry = Registry::load_global(self.home)?;
        let (id, pack) = (files::name(dir), self.home.pack(files::name(dir)));
        if registry.mentions(id) && !registry.has(id) {
            return Ok(());
        }
        let trust = registry.get(id).map(|global| Trust::load(self.home, global)).transpose();
        let Some(trusted) = self.sweep.attempt(trust) else { return Ok(()) };
        let commits: Vec<_> =
            trusted.iter().flat_map(|trust| &trust.approved).map(|entry| entry.commit.clone()).collect();
        let is_trusted = |path: &Utf8Path| commits.iter().any(|commit| files::name(path).contains(&**commit));
        let mut doomed = Vec::new();
        for path in files::children(dir) {
            if is_temporary(&path) {
                self.sweep.take("temporary directory", &path);
            } else if is_commit(files::name(&path)) && !is_trusted(&path) {
                doomed.push(("untrusted extraction", path));
            }
        }
        let is_stale = |dir: &Utf8Path| is_older(dir, self.max_age) && !prepared_in_use.contains(dir);
        let prepared = files::children(&pack.prepared());
        let runtime = [pack.prepared(), pack.state(), pack.browser()];

        if trusted.is_some() {
            // A render is large, and `sync` makes it again.
            let users = if prepared.is_empty() { Vec::new() } else { pins::users(self.home)? };
            let is_pinned = |dir: &Utf8Path| {
                pins::in_use(&users, id).iter().any(|entry| files::name(dir).contains(&*entry.commit))
            };
            doomed.extend(
                files::children(&pack.indexes())
                    .into_iter()
                    .filter(|file| !is_trusted(file))
                    .map(|file| ("index", file)),
            );
            doomed.extend(
                prepared
                    .into_iter()
                    .filter(|dir| !is_pinned(dir) && is_stale(dir))
                    .map(|dir| ("render", dir)),
            );
        } else {
            doomed.extend([("index", pack.indexes()), ("unregistered clone", pack.repository())]);
            let all_old = runtime.iter().all(|dir| !dir.exists() || is_older(dir, self.max_age));
            if all_old && prepared.iter().all(|dir| is_stale(dir)) {
                doomed.extend(runtime.clone().map(|dir| ("orphaned runtime", dir)));
            }
        }
        if self.mandate == Mandate::Unasked {
            doomed.retain(|(_, path)| {
                !runtime.iter().any(|dir| path.starts_with(dir)) && is_older(path, self.max_age)
            });
        } else {
            self.trusted.extend(trusted.map(|_| (pack.repository(), commits)));
        }
        doomed.iter().for_each(|(kind, path)| self.sweep.take(kind, path));
        Ok(())
    }
}
