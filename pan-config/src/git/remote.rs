//! What a remote's refs point at.

use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};

use super::command::{forbid_prompts, git_without_repository};
use super::diagnosis::explain;
use super::run;
use crate::error::problem;
use crate::names::{Commit, SourceUrl, is_commit};
use crate::sys::process;

#[derive(Default)]
pub struct Remote {
    /// Its default branch, if that was asked for.
    head: Option<(String, Commit)>,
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
        if is_a_commit(name, reference, pinned) || is_unlisted(name) {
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

    /// Its branches and tags, with `reference` even if that is neither. A brief question never prompts.
    pub(crate) fn overview(
        url: &SourceUrl,
        reference: Option<&str>,
        with_head: bool,
        is_brief: bool,
    ) -> Result<Self> {
        let ask = |mut command: Command| match is_brief {
            true => ask_briefly(command).context("no answer"),
            false => match run::with_remote(&mut command, None) {
                Ok(listing) => Ok(String::from_utf8_lossy(&listing).into_owned()),
                Err(error) => Err(explain(url, error)),
            },
        };

        let mut remote = match reference.filter(|reference| is_unlisted(reference)) {
            Some(unlisted) => Self::parse(&ask(ls_one(url, unlisted))?),
            None => Self::parse(&ask(ls_remote(url))?),
        };
        if with_head && let Some((branch, mut alone)) = Self::parse_head(&ask(ls_head(url))?) {
            remote.head = alone.refs.pop().map(|(_, commit)| (branch, commit));
        }
        Ok(remote)
    }

    pub(crate) fn head(&self) -> Option<(&str, &Commit)> {
        self.head.as_ref().map(|(branch, commit)| (branch.as_str(), commit))
    }

    pub(crate) fn commit_of(&self, reference: &str) -> Option<&Commit> {
        self.find(reference).map(|(_, commit)| commit)
    }

    fn tags(&self) -> impl Iterator<Item = (&str, &Commit)> {
        let tags =
            self.refs.iter().filter_map(|(name, object)| Some((name.strip_prefix("refs/tags/")?, object)));
        tags.map(|(name, object)| (name.trim_end_matches("^{}"), object))
    }

    pub(crate) fn tag_of(&self, commit: &Commit) -> Option<&str> {
        self.tags()
            .filter(|(_, object)| *object == commit)
            .map(|(name, _)| name)
            .max_by_key(|name| release(name))
    }

    /// The latest tag that is numbered like `tag`, if that is a tag and not the latest.
    pub(crate) fn release_after(&self, tag: &str) -> Option<&str> {
        let (prefix, numbers) = release(self.tags().find(|(name, _)| *name == without_namespace(tag))?.0)?;
        let is_later = |name: &&str| release(name).is_some_and(|it| it.0 == prefix && it.1 > numbers);
        self.tags().map(|(name, _)| name).filter(is_later).max_by_key(|name| release(name))
    }

    fn parse(listing: &str) -> Self {
        let pairs = listing.lines().filter_map(|line| line.split_once('\t'));
        Self {
            head: None,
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

/// `v` and 1, 10, 2 for `v1.10.2`. `None` for a pre-release, or any other tag.
fn release(tag: &str) -> Option<(&str, Vec<u64>)> {
    let (prefix, numbers) = tag.split_at(tag.find(|c: char| c.is_ascii_digit())?);
    Some((prefix, numbers.split('.').map(|number| number.parse().ok()).collect::<Option<_>>()?))
}

/// Whether no listing can tell that `reference`, which named `pinned`, names anything else now.
pub(crate) fn is_fixed(reference: &str, pinned: &Commit) -> bool {
    reference.contains(['~', '^']) || is_a_commit(&reference.to_ascii_lowercase(), reference, pinned)
}

/// `name` is `reference` without any steps back.
fn is_a_commit(name: &str, reference: &str, pinned: &Commit) -> bool {
    let is_abbreviated = name.len() >= 4 && pinned.starts_with(&name.to_ascii_lowercase());
    let has_steps = name.len() < reference.len();
    is_commit(name) || is_abbreviated || (has_steps && name.bytes().all(|byte| byte.is_ascii_hexdigit()))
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
    ls_one(url, "HEAD")
}

fn ls_one(url: &SourceUrl, reference: &str) -> Command {
    let mut command = git_without_repository();
    command.args(["ls-remote", "--symref", "--", url.expose(), reference]);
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
