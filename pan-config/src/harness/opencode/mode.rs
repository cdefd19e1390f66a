//! What OpenCode's arguments ask for.

use std::ffi::{OsStr, OsString};

use crate::harness::arguments::{self, has_flag, is_any};

const WITH_AGENT: &[&str] = &["acp", "pr", "run"];
/// A server would hand the packs to every client, and one that attaches has its server's settings.
#[rustfmt::skip]
const NO_AGENT: &[&str] = &[
    "agent", "attach", "auth", "completion", "db", "debug", "export", "github", "import", "mcp", "models", "plug",
    "plugin", "providers", "serve", "session", "stats", "uninstall", "upgrade", "web",
];
#[rustfmt::skip]
const TAKE_A_VALUE: &[&str] = &[
    "--agent", "--cors", "--hostname", "--log-level", "--mdns-domain", "-m", "--model", "--port", "--prompt",
    "--replay-limit", "-s", "--session",
];

pub fn starts_agent(args: &[OsString]) -> bool {
    !first_word(args).is_some_and(|word| is_any(word, NO_AGENT))
        && !has_flag(args, &["-h", "--help", "-v", "--version"])
        && arguments::values(args, &["--attach"]).is_empty()
}

pub fn directory(args: &[OsString]) -> Option<&str> {
    match first_word(args)? {
        word if is_any(word, WITH_AGENT) => arguments::last_value(args, &["--dir", "--cwd"]),
        project => project.to_str(),
    }
}

/// A subcommand, or the directory to start in.
fn first_word(args: &[OsString]) -> Option<&OsStr> {
    let mut words = arguments::options(args).iter();
    while let Some(word) = words.next() {
        if is_any(word, TAKE_A_VALUE) {
            words.next();
        } else if !word.as_encoded_bytes().starts_with(b"-") {
            return Some(word);
        }
    }
    None
}
