//! What a remote's refs point at.

use std::process::Command;
use std::time::Duration;

use anyhow::{Result, bail};

use super::source::redact;
use super::{forbid_prompts, git, output};
use crate::error::problem;
use crate::names::is_commit;
use crate::sys::process;

pub struct Remote {
    pub url: String,
    /// Full ref names with their objects.
    refs: Vec<(String, String)>,
}

impl Remote {
    pub fn list(url: &str) -> Result<Self> {
        let listing = output(&mut ls_remote(url)).map_err(|error| unreachable(url, &error))?;
        Ok(Self::parse(url, &String::from_utf8_lossy(&listing)))
    }

    /// Like [`Self::list`], for a check that nobody should wait for or answer a prompt for.
    pub fn glance(url: &str) -> Option<Self> {
        let mut command = ls_remote(url);
        forbid_prompts(&mut command);
        let finished = process::run(&mut command, Duration::from_secs(5)).ok()?;
        finished.succeeded().then(|| Self::parse(url, &finished.stdout))
    }

    fn parse(url: &str, listing: &str) -> Self {
        let pairs =
            listing.lines().filter_map(|line| line.split_once('\t')).filter(|(object, _)| is_commit(object));
        Self {
            url: url.to_owned(),
            refs: pairs.map(|(object, name)| (name.to_owned(), object.to_owned())).collect(),
        }
    }

    /// The branch that the remote has checked out, or `HEAD` if it is detached, and a listing of it alone.
    pub fn default_branch(url: &str) -> Result<(String, Self)> {
        let listing = output(git().args(["ls-remote", "--symref", "--", url, "HEAD"]));
        let listing = listing.map_err(|error| unreachable(url, &error))?;
        let listing = String::from_utf8_lossy(&listing);
        let mut remote = Self::parse(url, &listing);
        remote.refs.retain(|(name, _)| name == "HEAD");
        let Some((name, _)) = remote.refs.first_mut() else {
            bail!(problem(
                format_args!("{} has no default branch", redact(url)),
                "commit something there, or pass --ref"
            ));
        };
        if let Some(target) =
            listing.lines().find_map(|line| line.strip_prefix("ref: ")?.strip_suffix("\tHEAD"))
        {
            *name = target.to_owned();
        }
        Ok((name.strip_prefix("refs/heads/").unwrap_or(name).to_owned(), remote))
    }

    /// The full name and the commit of a tag or else a branch.
    pub fn find(&self, reference: &str) -> Option<(String, &str)> {
        let object =
            |name: &str| self.refs.iter().find(|(known, _)| known == name).map(|(_, object)| object.as_str());
        ["refs/tags/", "refs/heads/", ""].into_iter().find_map(|prefix| {
            let name = format!("{prefix}{reference}");
            let commit = object(&format!("{name}^{{}}")).or_else(|| object(&name))?;
            Some((name, commit))
        })
    }

    /// Tags and branches as users name them.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.refs
            .iter()
            .filter_map(|(name, _)| name.splitn(3, '/').nth(2))
            .filter(|name| !name.ends_with("^{}"))
    }

    /// Splits `fix/x/libs` after the longest prefix that is a ref, or else after the first part.
    pub fn split_ref<'a>(&self, text: &'a str) -> (&'a str, &'a str) {
        let ends = text.match_indices('/').map(|(at, _)| at).chain([text.len()]);
        let longest = ends.clone().rfind(|&end| self.find(&text[..end]).is_some());
        let (reference, path) = text.split_at(longest.or(ends.min()).unwrap_or(text.len()));
        (reference, path.trim_start_matches('/'))
    }
}

fn ls_remote(url: &str) -> Command {
    let mut command = git();
    command.args(["ls-remote", "--heads", "--tags", "--", url]);
    command
}

pub(super) fn unreachable(url: &str, error: &anyhow::Error) -> anyhow::Error {
    if let Some(hint) = crate::error::hint_of(error) {
        return problem(format_args!("{error:#}"), hint);
    }
    let reason = error.to_string();
    let wants_login =
        ["could not read Username", "could not read Password", "Authentication failed", "Permission denied"];
    let hint = if wants_login.iter().any(|sign| reason.contains(sign)) {
        "check the URL; a private repository needs a git credential helper, an SSH key, or a terminal to ask on"
    } else if url.starts_with('/') && !std::path::Path::new(url).exists() {
        "if it has moved, run pan skills pack update ID --source PATH"
    } else if url.starts_with('/') {
        "a local pack must be the top of a git repository; --path picks a directory inside it"
    } else {
        "check the URL and your connection"
    };
    problem(format_args!("cannot fetch from {}: {reason}", redact(url)), hint)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_prefix_that_is_a_ref_wins() {
        let object = "a".repeat(40);
        let remote = Remote::parse("", &format!("{object}\trefs/tags/fix\n{object}\trefs/heads/fix/x\n"));
        assert_eq!(remote.split_ref("fix/x/libs/skills"), ("fix/x", "libs/skills"));
        assert_eq!(remote.split_ref("fix/y"), ("fix", "y"));
        assert_eq!(remote.split_ref("abc1234/libs"), ("abc1234", "libs"));
    }
}
