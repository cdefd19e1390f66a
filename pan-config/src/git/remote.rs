//! What a remote's refs point at.

use std::process::Command;
use std::time::Duration;

use anyhow::Result;

use super::command::{forbid_prompts, git_without_repository};
use super::diagnosis::explain;
use super::run;
use crate::error::problem;
use crate::names::{Commit, SourceUrl, is_commit};
use crate::sys::process;

pub struct Remote {
    /// Full ref names with their objects.
    refs: Vec<(String, Commit)>,
}

/// What has become of the ref that a pack follows.
#[derive(Debug, PartialEq)]
pub enum Upstream {
    /// It names the same commit, or is of a kind that no listing shows.
    Unchanged,
    MovedTo(Commit),
    Gone {
        default_branch: Option<String>,
    },
    NoAnswer,
}

impl Upstream {
    /// A check that nobody has to wait for, or answer a prompt for. `pinned` is what `reference` named.
    pub fn of(url: &SourceUrl, reference: &str, pinned: &Commit) -> Self {
        // `main~2` lasts as long as `main` does.
        let name = reference.split(['~', '^']).next().unwrap_or_default();
        let is_abbreviated = name.len() >= 4 && pinned.starts_with(&name.to_ascii_lowercase());
        let is_from_a_commit = name != reference && name.bytes().all(|byte| byte.is_ascii_hexdigit());
        if is_commit(name) || is_abbreviated || is_from_a_commit || is_unlisted(name) {
            return Self::Unchanged;
        }

        let Some(listing) = ask_briefly(ls_remote(url)) else { return Self::NoAnswer };
        match Remote::parse(&listing).find(name) {
            Some((_, commit)) if name == reference && commit != pinned => Self::MovedTo(commit.clone()),
            Some(_) => Self::Unchanged,
            None => Self::Gone { default_branch: default_branch_if_known(url) },
        }
    }
}

impl Remote {
    pub fn list(url: &SourceUrl) -> Result<Self> {
        let listing = run::with_remote(&mut ls_remote(url), None).map_err(|error| explain(url, error))?;
        Ok(Self::parse(&String::from_utf8_lossy(&listing)))
    }

    fn parse(listing: &str) -> Self {
        let pairs = listing.lines().filter_map(|line| line.split_once('\t'));
        Self {
            refs: pairs
                .filter_map(|(object, name)| Some((name.to_owned(), Commit::parse(object)?)))
                .collect(),
        }
    }

    /// The branch that the remote has checked out, or `HEAD` if it is detached, and a listing of it alone.
    pub(crate) fn default_branch(url: &SourceUrl) -> Result<(String, Self)> {
        let listing = run::with_remote(&mut ls_head(url), None).map_err(|error| explain(url, error))?;
        Self::parse_head(&String::from_utf8_lossy(&listing)).ok_or_else(|| {
            problem(format_args!("{url} has no default branch"), "commit something there, or pass --ref")
        })
    }

    fn parse_head(listing: &str) -> Option<(String, Self)> {
        let mut remote = Self::parse(listing);
        remote.refs.retain(|(name, _)| name == "HEAD");
        let (name, _) = remote.refs.first_mut()?;
        if let Some(target) =
            listing.lines().find_map(|line| line.strip_prefix("ref: ")?.strip_suffix("\tHEAD"))
        {
            *name = target.to_owned();
        }
        Some((name.strip_prefix("refs/heads/").unwrap_or(name).to_owned(), remote))
    }

    /// The full name and the commit of a tag or else a branch.
    pub fn find(&self, reference: &str) -> Option<(String, &Commit)> {
        let object = |name: &str| self.refs.iter().find(|(known, _)| known == name).map(|(_, object)| object);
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

    /// Any of its object ids, whose length tells which hash the repository uses.
    pub(super) fn some_object(&self) -> Option<&str> {
        self.refs.first().map(|(_, object)| &**object)
    }

    /// `main` for `refs/heads/main`, unless `main` would mean something else.
    pub(super) fn shorten<'a>(&self, name: &'a str) -> &'a str {
        let short = without_namespace(name);
        if self.find(short).is_some_and(|(full, _)| full == name) { short } else { name }
    }

    /// Splits `fix/x/libs` after the longest prefix that is a ref, or else after the first part.
    pub(crate) fn split_ref<'a>(&self, text: &'a str) -> (&'a str, &'a str) {
        let name_start = text.len() - without_namespace(text).len();
        let slashes = text.match_indices('/').map(|(at, _)| at).filter(|at| *at >= name_start);
        let ends = slashes.chain([text.len()]);
        let longest = ends.clone().rfind(|&end| self.find(&text[..end]).is_some());
        let (reference, path) = text.split_at(longest.or(ends.min()).unwrap_or(text.len()));
        (reference, path.trim_start_matches('/'))
    }
}

pub(super) fn without_namespace(name: &str) -> &str {
    name.strip_prefix("refs/heads/").or_else(|| name.strip_prefix("refs/tags/")).unwrap_or(name)
}

/// A listing has only branches and tags.
pub(super) fn is_unlisted(reference: &str) -> bool {
    reference == "HEAD" || without_namespace(reference).starts_with("refs/")
}

/// For advice, which is not worth a wait or a prompt.
pub(super) fn default_branch_if_known(url: &SourceUrl) -> Option<String> {
    Remote::parse_head(&ask_briefly(ls_head(url))?).map(|(branch, _)| branch)
}

fn ask_briefly(mut command: Command) -> Option<String> {
    forbid_prompts(&mut command);
    let finished = process::run(&mut command, Duration::from_secs(5)).ok()?;
    finished.succeeded().then_some(finished.stdout)
}

fn ls_head(url: &SourceUrl) -> Command {
    let mut command = git_without_repository();
    command.args(["ls-remote", "--symref", "--", url.expose(), "HEAD"]);
    command
}

fn ls_remote(url: &SourceUrl) -> Command {
    let mut command = git_without_repository();
    command.args(["ls-remote", "--heads", "--tags", "--", url.expose()]);
    command
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_prefix_that_is_a_ref_wins() {
        let object = "a".repeat(40);
        let remote = Remote::parse(&format!("{object}\trefs/tags/fix\n{object}\trefs/heads/fix/x\n"));
        assert_eq!(remote.split_ref("fix/x/libs/skills"), ("fix/x", "libs/skills"));
        assert_eq!(remote.split_ref("fix/y"), ("fix", "y"));
        assert_eq!(remote.split_ref("abc1234/libs"), ("abc1234", "libs"));
    }
}
