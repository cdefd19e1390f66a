//! The environment and the settings that our git runs with.

use std::io::IsTerminal;
use std::process::{Command, Stdio};

use crate::sys::env;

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
pub fn git() -> Command {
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
pub fn git_without_repository() -> Command {
    let mut git = git();
    git.arg("--git-dir=/dev/null");
    git
}

pub fn forbid_prompts(git: &mut Command) {
    git.env("GIT_TERMINAL_PROMPT", "0").env("GCM_INTERACTIVE", "never");
    if env::variable_os("SSH_ASKPASS").is_none() {
        // ssh asks on /dev/tty whatever its input is. This makes it ask a program that declines.
        git.env("SSH_ASKPASS", "false").env("SSH_ASKPASS_REQUIRE", "force");
    }
}
