//! Choosing what goes: mounts and units, loose files, trials, and what each pack no longer needs.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use crate::harness::Harness;
use crate::home::{Home, PackDir};
use crate::manage::sweep::{Sweep, is_temporary, launch_links};
use crate::manage::{abandoned, pins};
use crate::model::{Built, Mount, PREPARED_ROOT, Unit};
use crate::names::{Commit, is_commit};
use crate::settings::{Settings, Worktree};
use crate::special;
use crate::state::Registry;
use crate::store::{added, packages};
use crate::sys::disk;
use crate::sys::files::{self, OWN_TEMPORARY};
use crate::sys::lock::Lock;

/// A temporary file this young may belong to a write that is under way.
const WRITE_GRACE: Duration = Duration::from_secs(60);

/// What cannot be dated counts as new, and so stays.
fn is_older(path: &Utf8Path, age: Duration) -> bool {
    let modified = path.symlink_metadata().and_then(|metadata| metadata.modified());
    modified.is_ok_and(|modified| modified.elapsed().unwrap_or_default() >= age)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mandate {
    Asked,
    /// Nothing goes that the user chose, or that would take the network or a `setup` to get back.
    Unasked,
}

fn worktrees(settings: &Settings) -> Result<Vec<Worktree>> {
    settings.worktrees().into_iter().collect()
}

/// The commits of the pack `id` that some place is pinned to. Fails unless every file with pins can be read.
fn pinned_commits(settings: &Settings, id: &str) -> Result<Vec<Commit>> {
    let projects = settings.projects()?;
    let followers = projects.0.iter().filter(|project| project.follows_team_file());
    let checkouts = worktrees(settings)?.into_iter().map(|worktree| worktree.dir);
    for dir in followers.map(|project| project.path.clone()).chain(checkouts) {
        settings.team_file(&dir)?;
    }
    Ok(pins::in_use(&pins::all(settings)?, id).iter().map(|entry| entry.commit.clone()).collect())
}

fn is_of(path: &Utf8Path, commits: &[Commit]) -> bool {
    commits.iter().any(|commit| files::name(path).contains(&**commit))
}

pub struct Collector<'a> {
    settings: &'a Settings,
    home: &'a Home,
    max_age: Duration,
    mandate: Mandate,
    pub sweep: Sweep,
    /// The pack directories that we hold until the end.
    pub busy_packs: Vec<(Utf8PathBuf, Lock)>,
    /// The repository of each registered one, with the commits that stay in it.
    pub trusted: Vec<(Utf8PathBuf, Vec<Commit>)>,
}

impl<'a> Collector<'a> {
    pub fn choose(settings: &'a Settings, sweep: Sweep, max_age: Duration, mandate: Mandate) -> Self {
        let home = &settings.home;
        let mut collector =
            Self { settings, home, max_age, mandate, sweep, busy_packs: Vec::new(), trusted: Vec::new() };
        collector.attempt(Self::everything);
        collector
    }

    /// A step that fails ends there, and the others go on.
    fn attempt(&mut self, step: impl FnOnce(&mut Self) -> Result<()>) {
        let result = step(self);
        self.sweep.attempt(result);
    }

    fn everything(&mut self) -> Result<()> {
        let home = self.home;
        let prepared_in_use = self.mounts()?;
        self.attempt(Self::loose_files);
        if self.mandate == Mandate::Asked {
            self.attempt(Self::dead_records);
            self.attempt(|this| abandoned::places(home).map(|places| this.temporaries(&places)));
            self.attempt(|this| {
                abandoned::places_in_projects(self.settings).map(|places| this.temporaries(&places))
            });
            self.attempt(|this| this.trials(&prepared_in_use));
        }
        for dir in disk::children(&home.packs())?.iter().filter(|dir| **dir != home.mounts()) {
            self.attempt(|this| this.pack(dir, &prepared_in_use));
        }
        Ok(())
    }

    fn is_unused(&self, path: &Utf8Path) -> bool {
        is_older(path, self.max_age) && Lock::if_free(path).is_some()
    }

    /// Returns the prepared directories that the surviving mounts call into.
    fn mounts(&mut self) -> Result<HashSet<Utf8PathBuf>> {
        let mut linked = HashSet::new();
        for (link, mount) in launch_links(self.home)? {
            if is_older(&link, self.max_age) && Lock::if_free(&mount).is_some() {
                self.sweep.take("launch link", &link);
            } else {
                linked.insert(disk::status(&mount)?.identity);
            }
        }

        let mut survivors = Vec::new();
        for dir in disk::children(&self.home.mounts())? {
            // Our own builds share the lock that we hold. Overdeck's do not, so age protects them.
            if is_temporary(&dir) && is_older(&dir, self.max_age.min(WRITE_GRACE)) {
                self.sweep.take("temporary directory", &dir);
            } else if self.is_unused(&dir) && !linked.contains(&disk::status(&dir)?.identity) {
                self.sweep.take("mount", &dir);
            }
            if !is_temporary(&dir) && !self.sweep.is_gone(&dir)? {
                // Its links say what it uses, whatever has become of its recipe.
                survivors.push(Mount { dir, units: Vec::new() });
            }
        }
        self.sweep.take_dangling_links(self.home);
        self.attempt(|this| this.units(&survivors));

        let mut prepared = HashSet::new();
        for mount in &survivors {
            prepared.extend(prepared_for(mount)?);
        }
        Ok(prepared)
    }

    /// What was added to the units of a trusted commit outlives them.
    fn keep_added_files(&self, id: &str) -> Result<()> {
        for (_, built) in Unit::all_of(self.home, id)? {
            if let Built::From(recipe) = built
                && let Some(extraction) = recipe.added_dir.as_deref().and_then(PackDir::extraction_for)
                && disk::exists(&extraction)?
            {
                added::keep(&recipe)?;
            }
        }
        Ok(())
    }

    /// Launches are kept out, so no unit is being built or is about to be linked.
    fn units(&mut self, survivors: &[Mount]) -> Result<()> {
        let mut in_use = HashSet::new();
        for mount in survivors {
            for link in disk::children(&mount.unit_links())? {
                in_use.extend(disk::status(&link)?.identity);
            }
        }
        for pack in disk::children(&self.home.units())? {
            if !is_temporary(&pack) && !self.sweep.dry_run {
                self.keep_added_files(files::name(&pack))?;
            }
            for dir in if is_temporary(&pack) { vec![pack] } else { disk::children(&pack)? } {
                if disk::status(&dir)?.identity.is_none_or(|identity| !in_use.contains(&identity)) {
                    self.sweep.take(if is_temporary(&dir) { "temporary directory" } else { "unit" }, &dir);
                }
            }
        }
        Ok(())
    }

    fn loose_files(&mut self) -> Result<()> {
        let home = self.home;
        for file in disk::children(&home.launch_files())? {
            if self.is_unused(&file) {
                self.sweep.take("launch file", &file);
            }
        }
        for agent in disk::children(&home.agents())? {
            for name in special::ALL.iter().flat_map(|integration| integration.facts().agent_files) {
                if is_older(&agent.join(name), self.max_age) {
                    self.sweep.take("launch file", &agent.join(name));
                }
            }
        }
        for file in [disk::children(&home.memos())?, vec![home.former_memos()]].concat() {
            if is_older(&file, self.max_age) {
                self.sweep.take("launch file", &file);
            }
        }
        Ok(())
    }

    fn dead_records(&mut self) -> Result<()> {
        let home = self.home;
        for (kind, record) in Harness::traces(home)?.dead_records {
            if !disk::exists(&record)? {
                self.sweep.take(kind, &record);
            }
        }
        for Worktree { dir, .. } in worktrees(self.settings)? {
            // One on a disk that is not mounted just now is not gone: its parent is missing too.
            let Some(parent) = dir.parent() else { continue };
            if !disk::exists(&dir)? && disk::exists(parent)? {
                self.sweep.take("record of a deleted checkout", &home.worktree(&dir));
            }
        }
        Ok(())
    }

    /// A running agent has copies, and needs of its trial only what a runtime pack has prepared.
    fn trials(&mut self, prepared_in_use: &HashSet<Utf8PathBuf>) -> Result<()> {
        for dir in disk::children(&self.home.trials())? {
            let is_called_into = prepared_in_use.iter().any(|prepared| prepared.starts_with(&dir));
            let Some(_lock) = Lock::if_free(&dir) else { continue };
            if (is_temporary(&dir) || is_older(&dir, self.max_age)) && !is_called_into {
                self.sweep.take("trial", &dir);
            } else {
                self.temporaries(&abandoned::places_in_trial(&self.home.at(dir))?);
            }
        }
        Ok(())
    }

    fn temporaries(&mut self, places: &[Utf8PathBuf]) {
        let mut seen = HashSet::new();
        for dir in places {
            self.attempt(|this| match disk::status(dir)?.identity {
                Some(identity) if seen.insert(identity) => this.temporaries_in(dir),
                _ => Ok(()),
            });
        }
    }

    fn temporaries_in(&mut self, dir: &Utf8Path) -> Result<()> {
        for (name, kind) in disk::entries(dir)? {
            let path = dir.join(&name);
            if name.starts_with(OWN_TEMPORARY) && is_older(&path, WRITE_GRACE) {
                self.sweep.take(if kind.is_dir() { "temporary directory" } else { "temporary file" }, &path);
            }
        }
        Ok(())
    }

    fn pack(&mut self, dir: &Utf8Path, prepared_in_use: &HashSet<Utf8PathBuf>) -> Result<()> {
        if !disk::is_dir(dir)? {
            return Ok(());
        }
        let Some(lock) = Lock::if_free(dir) else { return Ok(()) };
        if is_temporary(dir) {
            self.sweep.take("temporary directory", dir);
            return Ok(());
        }
        self.busy_packs.push((dir.to_owned(), lock));

        // Read under the pack's lock, so that an `add` or `update` that just ended is seen.
        self.settings.forget();
        let registry = Registry::global(self.settings)?;
        let (id, pack) = (files::name(dir), self.home.pack(files::name(dir)));
        if registry.mentions(id) && !registry.has(id) {
            return Ok(());
        }
        let trust = registry.get(id).map(|global| self.settings.trust(global)).transpose()?;
        let trusted: Vec<_> =
            trust.iter().flat_map(|trust| &trust.approved).map(|entry| entry.commit.clone()).collect();

        let mut doomed = Vec::new();
        for path in disk::children(dir)? {
            if is_temporary(&path) {
                self.sweep.take("temporary directory", &path);
            } else if is_commit(files::name(&path)) && !is_of(&path, &trusted) {
                doomed.push(("untrusted extraction", path));
            }
        }

        let (kept, untrusted): (Vec<_>, Vec<_>) =
            disk::children(&pack.all_added())?.into_iter().partition(|dir| is_of(dir, &trusted));
        doomed.extend(untrusted.into_iter().map(|dir| ("added files", dir)));
        doomed.extend(packages::unused(&pack, &kept)?.into_iter().map(|dir| ("npm packages", dir)));

        // The next launch that wants such files merges them again.
        let edited = disk::children(&pack.edited())?.into_iter();
        doomed.extend(
            edited
                .filter(|dir| !is_of(dir, &trusted) || is_older(dir, self.max_age))
                .map(|dir| ("edited files", dir)),
        );

        let is_stale = |dir: &Utf8Path| is_older(dir, self.max_age) && !prepared_in_use.contains(dir);
        let prepared = disk::children(&pack.prepared())?;
        let runtime = [pack.prepared(), pack.state(), pack.browser()];
        if trust.is_some() {
            let indexes = disk::children(&pack.indexes())?.into_iter();
            doomed.extend(indexes.filter(|file| !is_of(file, &trusted)).map(|file| ("index", file)));

            // A render is large, and `sync` makes it again.
            let stale: Vec<_> = prepared.into_iter().filter(|dir| is_stale(dir)).collect();
            if !stale.is_empty() && self.mandate == Mandate::Asked {
                let pinned = pinned_commits(self.settings, id)?;
                doomed
                    .extend(stale.into_iter().filter(|dir| !is_of(dir, &pinned)).map(|dir| ("render", dir)));
            }
        } else {
            doomed.extend([("index", pack.indexes()), ("unregistered clone", pack.repository())]);
            let mut is_orphaned = prepared.iter().all(|dir| is_stale(dir));
            for dir in &runtime {
                is_orphaned &= !disk::exists(dir)? || is_older(dir, self.max_age);
            }
            if is_orphaned && self.mandate == Mandate::Asked {
                doomed.extend(runtime.map(|dir| ("orphaned runtime", dir)));
            }
        }

        if self.mandate == Mandate::Unasked {
            doomed.retain(|(_, path)| is_older(path, self.max_age));
        } else if trust.is_some() {
            self.trusted.push((pack.repository(), trusted));
        }
        doomed.iter().for_each(|(kind, path)| self.sweep.take(kind, path));
        Ok(())
    }
}

/// What the `setup` of runtime packs made, and the skills of `mount` call into.
fn prepared_for(mount: &Mount) -> Result<Vec<Utf8PathBuf>> {
    let mut prepared = Vec::new();
    for plugin in disk::children(&mount.plugins())? {
        for dir in [plugin.join(mount.hash()), plugin] {
            prepared.extend(disk::read_lossy(&dir.join(PREPARED_ROOT))?.map(|text| text.trim_end().into()));
        }
    }
    Ok(prepared)
}
