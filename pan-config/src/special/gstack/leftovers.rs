//! What gstack's skills leave in projects.
//!
//! This is only mentioned after the work is done, so a place that cannot be read is passed over.

use std::collections::BTreeSet;
use std::process::Command;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use nix::sys::signal::kill;
use nix::unistd::Pid;
use serde_json::Value;

use crate::git;
use crate::settings::Projects;
use crate::special::runtime::{Daemon, Leftovers};
use crate::sys::{disk, files, process};

/// Looks in every registered project and in each of its worktrees.
pub fn find(projects: &Projects) -> Leftovers {
    let roots = projects.0.iter().map(|project| &project.path).filter(|path| is_dir(path));
    let checkouts: BTreeSet<_> =
        roots.flat_map(|root| checkouts(root)).map(|dir| files::real_path(&dir)).collect();
    let candidates = checkouts.iter().flat_map(|dir| [dir.join(".gstack"), dir.join(".gstack-worktrees")]);
    Leftovers {
        directories: candidates.filter(|dir| is_dir(dir)).collect(),
        daemons: checkouts
            .into_iter()
            .filter_map(|dir| Some(Daemon { pid: live_daemon(&dir)?, project: dir }))
            .collect(),
    }
}

fn is_dir(path: &Utf8Path) -> bool {
    disk::is_dir(path).unwrap_or(false)
}

fn checkouts(root: &Utf8Path) -> Vec<Utf8PathBuf> {
    let listing =
        git::ask(root, &["worktree", "list", "--porcelain"]).map(|answer| answer.stdout).unwrap_or_default();
    let worktrees = listing.lines().filter_map(|line| line.strip_prefix("worktree ")).map(Into::into);
    worktrees
        .chain([root.to_owned()])
        .chain(disk::children(&root.join("workspaces")).unwrap_or_default())
        .collect()
}

fn live_daemon(dir: &Utf8Path) -> Option<i32> {
    let record = dir.join(".gstack/browse.json");
    let state: Value = serde_json::from_str(&disk::read_lossy(&record).ok()??).ok()?;
    let pid = i32::try_from(state["pid"].as_i64()?).ok().filter(|pid| *pid > 1)?;
    kill(Pid::from_raw(pid), None).ok()?;
    // A process that started after the record was written only inherited the number.
    let record_age = disk::status(&record).ok()?.age().unwrap_or_default();
    running_time(pid).is_none_or(|running| running + Duration::from_secs(5) >= record_age).then_some(pid)
}

/// From `ps`, which prints `[[days-]hours:]minutes:seconds` on Linux and macOS alike.
fn running_time(pid: i32) -> Option<Duration> {
    let ps = process::run(
        Command::new("ps").args(["-o", "etime=", "-p", &pid.to_string()]),
        Duration::from_secs(5),
    )
    .ok()?;
    let fields = ps.stdout.trim().rsplit([':', '-']).zip([1, 60, 3600, 86400]);
    fields.map(|(field, unit)| Some(Duration::from_secs(field.parse::<u64>().ok()? * unit))).sum()
}
