//! The `git` program, so that the user's SSH and credential set-up applies.

#[allow(clippy::disallowed_methods, reason = "it watches a child, and no witness follows one")]
mod descendants;
mod diagnosis;
mod extract;
mod forge;
mod limits;
pub(crate) mod links;
mod place;
mod remote;
mod repository;
#[allow(clippy::disallowed_methods, reason = "it runs a child, and no witness follows one")]
mod run;
pub mod source;
pub mod version;

use std::io::IsTerminal;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Result, bail};
use camino::Utf8Path;

pub(crate) use extract::{Omission, Omitted};
pub(crate) use place::Located;
pub use remote::Remote;
pub(crate) use repository::Repository;

use crate::error::problem;
use crate::sys::observe;
use crate::sys::process::{self, Finished, Outcome};

/// Set by git for hooks and `rebase --exec`. They would point our git at the user's repository.
const REPOSITORY_VARIABLES: &[&str] = &[
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_NAMESPACE",
    "GIT_PREFIX",
    "GIT_SHALLOW_FILE",
    "GIT_GRAFT_FILE",
    "GIT_QUARANTINE_PATH",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INTERNAL_SUPER_PREFIX",
    "GIT_CONFIG",
];

/// The start of every git command.
fn git() -> Command {
    let mut git = Command::new("git");
    for variable in REPOSITORY_VARIABLES {
        git.env_remove(variable);
    }
    git.env("LC_ALL", "C").env("GIT_NO_REPLACE_OBJECTS", "1").stdin(Stdio::null());
    for setting in ["core.fsmonitor=false", "core.hooksPath=/dev/null", "protocol.ext.allow=never"] {
        git.args(["-c", setting]);
    }
    if !std::io::stdin().is_terminal() {
        forbid_prompts(&mut git);
    }
    git
}

/// A git that looks for no repository, so the one around the working directory cannot configure it.
fn git_without_repository() -> Command {
    let mut git = git();
    git.arg("--git-dir=/dev/null");
    git
}

fn forbid_prompts(git: &mut Command) {
    git.env("GIT_TERMINAL_PROMPT", "0").env("GCM_INTERACTIVE", "never");
    if observe::variable_os("SSH_ASKPASS").is_none() {
        // ssh asks on /dev/tty whatever its input is. This makes it ask a program that declines.
        git.env("SSH_ASKPASS", "false").env("SSH_ASKPASS_REQUIRE", "force");
    }
}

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
