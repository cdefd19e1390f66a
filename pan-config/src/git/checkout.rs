//! Questions about a user's own checkout.

use std::time::Duration;

use anyhow::{Result, bail};
use camino::Utf8Path;

use super::command::git;
use crate::error::problem;
use crate::sys::process::{self, Finished, Outcome};

/// Asks git a quick question about a user's checkout.
pub(crate) fn ask(dir: &Utf8Path, args: &[&str]) -> Result<Finished> {
    let finished = process::run(git().current_dir(dir).args(args), Duration::from_secs(5))?;
    if finished.outcome == Outcome::TimedOut {
        bail!(problem(format_args!("git {} took over 5 seconds in {dir}", args.join(" ")), "try again"));
    }
    Ok(finished)
}

pub fn has_uncommitted_files(dir: &Utf8Path) -> bool {
    // Comparing a file runs its filter, and nobody has agreed to run what this repository names.
    let changed = if defines_filters(dir) { "--deleted" } else { "--modified" };
    ask(dir, &["ls-files", changed, "--others", "--exclude-standard"])
        .is_ok_and(|listed| !listed.stdout.is_empty())
}

fn defines_filters(dir: &Utf8Path) -> bool {
    ["--local", "--worktree"].into_iter().any(|scope| {
        let found = ask(dir, &["config", scope, "--includes", "--get-regexp", r"^filter\."]);
        found.map_or(true, |found| found.succeeded())
    })
}

/// For advice: false also where git cannot tell.
pub fn ignores(checkout: &Utf8Path, path: &str) -> bool {
    ask(checkout, &["--no-literal-pathspecs", "check-ignore", "-q", path])
        .is_ok_and(|finished| finished.succeeded())
}
