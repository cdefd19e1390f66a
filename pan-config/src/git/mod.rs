//! The `git` program, so that the user's SSH and credential set-up applies.

mod extract;
mod remote;
mod repository;
pub mod source;

use std::io::{BufReader, IsTerminal, Read};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use camino::Utf8Path;

pub use extract::{Omission, Omitted};
pub use remote::Remote;
pub use repository::Repository;

use crate::error::{Hint, problem};
use crate::progress::{Progress, report};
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

fn forbid_prompts(git: &mut Command) {
    git.env("GIT_TERMINAL_PROMPT", "0").env("GCM_INTERACTIVE", "never");
    if std::env::var_os("SSH_ASKPASS").is_none() {
        // ssh asks on /dev/tty whatever its input is. This makes it ask a program that declines.
        git.env("SSH_ASKPASS", "false").env("SSH_ASKPASS_REQUIRE", "force");
    }
}

/// Runs git to the end and returns its output. Its progress lines are passed on as they come.
fn output(git: &mut Command) -> Result<Vec<u8>> {
    let spawned = git.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = spawned.context("cannot run git").hint("install git, and put it on PATH")?;
    let (mut stdout, stderr) = child.stdout.take().zip(child.stderr.take()).context("git has no pipes")?;
    let mut bytes = Vec::new();
    let complaints = std::thread::scope(|scope| {
        let complaints = scope.spawn(|| relay_progress(stderr));
        stdout.read_to_end(&mut bytes).map(|_| complaints.join().unwrap_or_default())
    })?;
    let status = child.wait()?;
    if !status.success() {
        ensure!(!complaints.is_empty(), "git ended with {status}");
        bail!("{}", source::redact(&complaints.join("; ")));
    }
    Ok(bytes)
}

/// Reports the lines that git overwrites with `\r`, and returns the others.
fn relay_progress(stderr: impl Read) -> Vec<String> {
    let (mut line, mut complaints) = (Vec::new(), Vec::new());
    for byte in BufReader::new(stderr).bytes().map_while(Result::ok) {
        if !matches!(byte, b'\r' | b'\n') {
            line.push(byte);
            continue;
        }
        let text = String::from_utf8_lossy(&std::mem::take(&mut line)).trim().to_owned();
        if text.contains("% (") || text.contains(", done") || text.starts_with("remote: Total") {
            report(Progress::Status(&text));
        } else if !text.is_empty() && complaints.len() < 3 {
            complaints.push(text.trim_start_matches("fatal: ").to_owned());
        }
    }
    report(Progress::Finished);
    complaints
}

/// Asks git a quick question about a user's checkout.
pub fn ask(dir: &Utf8Path, args: &[&str]) -> Result<Finished> {
    let finished = process::run(git().current_dir(dir).args(args), Duration::from_secs(5))?;
    if finished.outcome == Outcome::TimedOut {
        bail!(problem(format_args!("git {} took over 5 seconds in {dir}", args.join(" ")), "try again"));
    }
    Ok(finished)
}

pub fn is_tracked(dir: &Utf8Path, file: &str) -> Result<bool> {
    Ok(ask(dir, &["ls-files", "--error-unmatch", "--", file])?.succeeded())
}

pub fn has_uncommitted_files(dir: &Utf8Path) -> bool {
    ask(dir, &["ls-files", "--modified", "--others", "--exclude-standard"])
        .is_ok_and(|listed| !listed.stdout.is_empty())
}
