//! What a Codex command line starts.

use std::ffi::{OsStr, OsString};

use crate::harness::arguments::{self, is_any};

#[rustfmt::skip]
const TAKES_VALUE: &[&str] = &[
    "-c", "--config", "-m", "--model", "-p", "--profile", "-s", "--sandbox", "-a", "--ask-for-approval",
    "-C", "--cd", "--enable", "--disable", "--remote", "--remote-auth-token-env", "--env", "--local-provider",
    "--add-dir",
    // Of exec and review.
    "-o", "--output-last-message", "--output-schema", "--color", "--thread-source", "--cyber-access-program",
    "--base", "--commit", "--title",
    // Of app-server.
    "--listen", "--code-mode-host", "--startup-client-info", "--cloud-skills-snapshot", "--ws-auth",
    "--ws-token-file", "--ws-token-sha256", "--ws-shared-secret-file", "--ws-issuer", "--ws-audience",
    "--ws-max-clock-skew-seconds",
];

#[rustfmt::skip]
const NO_AGENT: &[&str] = &[
    "agents", "archive", "completion", "delete", "doctor", "exec-server", "execpolicy", "features", "help", "login",
    "logout", "mcp", "migrate-nfs-db", "migrate-rollouts", "plugin", "queue", "remote-control", "sandbox",
    "unarchive", "update",
    // Subcommands of earlier releases.
    "apply", "cloud", "mcp-server",
];

#[rustfmt::skip]
const OTHER_SUBCOMMANDS: &[&str] = &[
    "app-server", "debug", "e", "exec", "fork", "resume", "review",
    // Of app-server and debug.
    "daemon", "generate-json-schema", "generate-ts", "proxy", "models", "prompt-input",
];

#[derive(PartialEq)]
pub enum Mode {
    Terminal,
    Headless,
    NoAgent,
}

pub fn mode(args: &[OsString]) -> Mode {
    let is_elsewhere = !arguments::values(args, &["--remote"]).is_empty();
    if is_elsewhere || arguments::has_flag(args, &["-h", "--help", "-V", "--version", "--cloud"]) {
        return Mode::NoAgent;
    }
    // A server on a socket is shared, and would give our packs to every plain Codex.
    let is_private = || arguments::values(args, &["--listen"]).iter().all(|given| given.value == "stdio://");
    match operands(args)[..] {
        ["exec" | "e" | "review", ..] | ["debug", "prompt-input", ..] => Mode::Headless,
        ["app-server"] if is_private() => Mode::Headless,
        ["app-server" | "debug", ..] => Mode::NoAgent,
        [first, ..] if NO_AGENT.contains(&first) => Mode::NoAgent,
        _ => Mode::Terminal,
    }
}

/// The subcommands, and perhaps the prompt.
fn operands(args: &[OsString]) -> Vec<&str> {
    let mut operands = Vec::new();
    let mut words = arguments::options(args).iter().peekable();
    while let Some(word) = words.next() {
        if !is_option(word) {
            operands.push(word.to_str().unwrap_or_default());
        } else if is_any(word, TAKES_VALUE) {
            words.next();
        } else if is_any(word, &["-i", "--image"]) {
            while words.next_if(|next| !is_option(next)).is_some() {}
        } else if !word.as_encoded_bytes().contains(&b'=') {
            // A later release's option may take a value. Passing over a prompt instead does no harm.
            words.next_if(|next| !is_option(next) && !is_subcommand(next));
        }
    }
    operands
}

fn is_option(word: &OsStr) -> bool {
    word.as_encoded_bytes().starts_with(b"-")
}

fn is_subcommand(word: &OsStr) -> bool {
    is_any(word, NO_AGENT) || is_any(word, OTHER_SUBCOMMANDS)
}
