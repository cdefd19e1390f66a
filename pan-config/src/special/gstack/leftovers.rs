//! What gstack's skills leave in projects.

use std::collections::BTreeSet;
use std::process::Command;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use nix::sys::signal::kill;
use nix::unistd::Pid;
use serde_json::Value;

use crate::git;
use crate::settings::Projects;
use crate::special::{Daemon, Leftovers};
use crate::sys::observe::Observe;
use crate::sys::{files, process};

/// Looks in every registered project and in each of its worktrees.
pub fn find(projects: &Projects) -> Leftovers {
    let roots = projects.0.iter().map(|project| &project.path).filter(|path| path.status().is_dir());
    let checkouts: BTreeSet<_> =
        roots.flat_map(|root| checkouts(root)).map(|dir| files::real_path(&dir)).collect();
    let candidates = checkouts.iter().flat_map(|dir| [dir.join(".gstack"), dir.join(".gstack-worktrees")]);
    Leftovers {
        directories: candidates.filter(|dir| dir.status().is_dir()).collect(),
        daemons: checkouts
            .into_iter()
            .filter_map(|dir| Some(Daemon { pid: live_daemon(&dir)?, project: dir }))
            .collect(),
    }
}

fn checkouts(root: &Utf8Path) -> Vec<Utf8PathBuf> {
    let listing =
        git::ask(root, &["worktree", "list", "--porcelain"]).map(|answer| answer.stdout).unwrap_or_default();
    let worktrees = listing.lines().filter_map(|line| line.strip_prefix("worktree ")).map(Into::into);
    worktrees.chain([root.to_owned()]).chain(files::children(&root.join("workspaces"))).collect()
}

fn live_daemon(dir: &Utf8Path) -> Option<i32> {
    let record = dir.join(".gstack/browse.json");
    let state: Value = serde_json::from_str(&files::peek(&record)?).ok()?;
    let pid = i32::try_from(state["pid"].as_i64()?).ok().filter(|pid| *pid > 1)?;
    kill(Pid::from_raw(pid), None).ok()?;
    // A process that started after the record was written only inherited the number.
    let record_age = record.status().age().unwrap_or_default();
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
