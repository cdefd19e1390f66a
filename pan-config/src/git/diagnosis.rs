//! Why a remote could not be read, and what to do about it.

use std::path::Path;

use super::run::Failure;
use super::version;
use crate::error::{hint_of, problem};
use crate::names::SourceUrl;
use crate::text::shell_word;

const WANTS_LOGIN: &[&str] =
    &["could not read Username", "could not read Password", "Authentication failed", "Permission denied"];
const OTHER_OWNER: &[&str] = &["dubious ownership", "unsafe repository"];
const PARTIAL_CLONE: &[&str] = &["lazy fetching disabled", "promisor remote"];
/// What a git from before SHA-256 says of such a repository, on disk or at a remote.
const UNKNOWN_HASH: &[&str] = &["objectformat", "object format", "protocol error", "not valid: is this"];

pub fn explain(url: &SourceUrl, error: anyhow::Error) -> anyhow::Error {
    let cannot_fetch = format!("cannot fetch from {url}");
    let Some(failure) = error.downcast_ref::<Failure>() else {
        return if hint_of(&error).is_some() { error.context(cannot_fetch) } else { error };
    };
    let shows = |signs: &[&str]| signs.iter().any(|sign| failure.mentions(sign));
    if shows(OTHER_OWNER) {
        let dir = shell_word(refused_directory(failure).unwrap_or(url.expose()));
        return problem(
            format_args!("{cannot_fetch}: git refuses a repository that another user owns"),
            format_args!("if you trust that user, run git config --global --add safe.directory {dir}"),
        );
    }
    if shows(PARTIAL_CLONE) {
        return problem(
            format_args!("{cannot_fetch}: it is a partial clone, and lacks files that this commit needs"),
            "use the URL that it was cloned from, or a clone made without --filter",
        );
    }
    if failure.mentions("mismatched algorithms") {
        return problem(
            format_args!(
                "{cannot_fetch}: the commit and the repository use different hashes, SHA-1 and SHA-256"
            ),
            "pass a tag, a branch or a whole commit id of this repository with --ref",
        );
    }
    if shows(UNKNOWN_HASH)
        && let Err(too_old) = version::require(version::LEAST_FOR_SHA256, "a SHA-256 repository")
    {
        return too_old.context(format!("{cannot_fetch}: {failure}"));
    }
    problem(format_args!("{cannot_fetch}: {failure}"), next_step(url, failure))
}

fn next_step(url: &SourceUrl, failure: &Failure) -> &'static str {
    let is_local = url.is_local();
    if is_local && Path::new(url.expose()).try_exists().is_ok_and(|exists| !exists) {
        "if it has moved, run pan skills pack update ID --source PATH"
    } else if failure.mentions("couldn't find remote ref") {
        "pass a tag, a branch or a commit with --ref"
    } else if failure.mentions("No space left on device") {
        "free some disk space"
    } else if is_local && failure.mentions("git repository") {
        "a local pack must be the top of a git repository; --path picks a directory inside it"
    } else if is_local {
        "check that git fsck passes in that repository"
    } else if WANTS_LOGIN.iter().any(|sign| failure.mentions(sign)) {
        "check the URL; a private repository needs a git credential helper, an SSH key, or a terminal to ask on"
    } else if failure.mentions("Host key verification failed") {
        "connect once with ssh, to check and accept the host's key"
    } else if url.expose().starts_with("http") && failure.mentions("' not found") {
        "check the URL; a repository on a static web server needs git update-server-info"
    } else {
        "check the URL and your connection"
    }
}

/// The directory as git names it, which is the spelling that `safe.directory` has to match.
fn refused_directory(failure: &Failure) -> Option<&str> {
    let line = failure.complaints.iter().find(|line| OTHER_OWNER.iter().any(|sign| line.contains(sign)))?;
    let (_, quoted) = line.split_once('\'')?;
    Some(quoted.rsplit_once('\'')?.0)
}
