//! Reclaiming what no launch uses.
//!
//! Whatever a failed read might have shown to be in use stays, and the failure is reported.

mod collector;

use std::time::Duration;

use anyhow::{Result, bail};
use camino::Utf8Path;
use collector::{Collector, Mandate};

use super::sweep::{Reclaimed, Report, Sweep, size};
use crate::error::problem;
use crate::git::Repository;
use crate::home::Home;
use crate::names::Commit;
use crate::settings::Settings;
use crate::sys::{disk, files};

const DAY: Duration = Duration::from_secs(24 * 3600);
/// How long something has to be unused before it goes unasked.
const UNASKED_AGE: Duration = DAY.saturating_mul(30);

/// `pan skills pack gc`.
pub fn collect(settings: &Settings, max_age: Duration, dry_run: bool) -> Result<Report> {
    let home = &settings.home;
    run(settings, Sweep::begin(home, dry_run)?, max_age, Mandate::Asked)
}

/// Once a day at most, takes what has long been unused. It waits for nobody, and leaves failures to `gc`.
pub fn tidy(settings: &Settings) {
    let home = &settings.home;
    let stamp = home.last_sweep();
    let is_due = disk::status(&stamp).is_ok_and(|stamp| stamp.age().is_none_or(|age| age >= DAY));
    // Without its registry, as on a disk that is not mounted just now, every pack would look removed.
    if !is_due || !disk::is_file(&home.config()).unwrap_or(false) {
        return;
    }
    if settings.config().is_ok_and(|config| config.auto_gc)
        && let Some(sweep) = Sweep::if_free(home)
        && files::write_cache(&stamp, "").is_ok()
    {
        let _ = run(settings, sweep, UNASKED_AGE, Mandate::Unasked);
    }
}

/// The bytes on disk of each kind of thing that `gc` looks after.
pub fn space(home: &Home) -> [(&'static str, u64); 3] {
    let mounts = size(&home.mounts());
    [
        ("packs", size(&home.packs()).saturating_sub(mounts)),
        ("files for launches", mounts + size(&home.units()) + size(&home.launch_files())),
        ("trials", size(&home.trials())),
    ]
}

fn run(settings: &Settings, sweep: Sweep, max_age: Duration, mandate: Mandate) -> Result<Report> {
    let home = &settings.home;
    let dry_run = sweep.dry_run;
    require_registry(settings)?;
    let collector = Collector::choose(settings, sweep, max_age, mandate);
    let mut report = collector.sweep.finish();

    // This takes git a while, so launches are let in first.
    for (repository, commits) in &collector.trusted {
        prune(repository, commits, dry_run, &mut report);
    }
    if !dry_run {
        // Only the empty ones go, and one that stays takes no room.
        let others =
            [home.agents(), home.units()].map(|dir| disk::children(&dir).unwrap_or_default()).concat();
        for dir in collector.busy_packs.iter().map(|(dir, _)| dir).chain(&others) {
            let _ = std::fs::remove_dir(dir);
        }
    }
    Ok(report)
}

/// With a registry that is broken or out of reach, every pack would look removed.
fn require_registry(settings: &Settings) -> Result<()> {
    let home = &settings.home;
    let config = home.config();
    if disk::link_status(&config)?.is_symlink() && !disk::exists(&config)? {
        bail!(problem(
            format_args!("{config} is a link to nothing"),
            "restore its target, or delete the link"
        ));
    }
    settings.config().map(drop)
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
