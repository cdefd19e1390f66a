//! Where a pack comes from, as typed and as shown.

use anyhow::{Result, bail};
use percent_encoding::percent_decode_str;

use crate::error::problem;
use crate::home::Home;
use crate::names::slugify;

#[derive(Debug, PartialEq)]
pub struct Source {
    /// What git fetches from. It may hold a credential: show it through [`redact`].
    pub url: String,
    /// From a browser URL: a ref followed by a path. Only the remote knows where the ref ends.
    pub ref_and_path: Option<String>,
}

impl Source {
    /// Reads a git URL, a browser URL, a local path or `owner/repo` on GitHub.
    pub fn parse(typed: &str, home: &Home) -> Result<Self> {
        let typed = typed.trim();
        let plain = |url: String| Ok(Self { url, ref_and_path: None });
        if typed.starts_with("https://") || typed.starts_with("http://") {
            return Ok(Self::from_web(typed));
        }
        if let Ok(local) = home.expand(typed).canonicalize_utf8() {
            return plain(local.into());
        }
        let is_name = |part: &str| {
            part.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
                && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        match typed.trim_end_matches('/').split('/').collect::<Vec<_>>()[..] {
            [first, ..] if first.contains(':') && !first.starts_with('-') => plain(typed.to_owned()),
            [owner, repo] if is_name(owner) && !owner.contains('.') && is_name(repo) => {
                plain(format!("https://github.com/{owner}/{repo}"))
            }
            [host, _, _, ..] if is_name(host) && host.contains('.') => {
                Ok(Self::from_web(&format!("https://{typed}")))
            }
            _ => bail!(problem(
                format_args!("no such directory, and not a git URL: {}", redact(typed)),
                "give owner/repo, a URL, or the path of a git repository",
            )),
        }
    }

    fn from_web(url: &str) -> Self {
        let page = url.split(['?', '#']).next().unwrap_or(url).trim_end_matches('/');
        let parts: Vec<_> = page.split('/').collect();
        // `https:`, nothing, host, owner and repository come first. GitLab adds groups and a `-`.
        let view = (5..parts.len().saturating_sub(1)).find(|&at| {
            ["tree", "blob", "commit", "releases"].contains(&parts[at]) && (at == 5 || parts[at - 1] == "-")
        });
        let Some(view) = view else { return Self { url: page.to_owned(), ref_and_path: None } };
        let rest = match (parts[view], &parts[view + 1..]) {
            ("releases", ["tag", rest @ ..]) => rest,
            // A link to a file means the directory that holds it.
            ("blob", [rest @ .., _]) if !rest.is_empty() => rest,
            (_, rest) => rest,
        };
        Self {
            url: parts[..view].join("/").trim_end_matches("/-").to_owned(),
            ref_and_path: Some(percent_decode_str(&rest.join("/")).decode_utf8_lossy().into_owned()),
        }
    }

    /// The repository's name, or its owner's where the name says nothing.
    pub fn derive_id(&self) -> String {
        let url = without_credentials(&self.url);
        let parts = url.trim_end_matches('/').trim_end_matches(".git").rsplit(['/', ':']);
        let mut names = parts.map(slugify).filter(|name| !name.is_empty());
        let repo = names.next().unwrap_or_default();
        let generic =
            ["skills", "agent-skills", "claude-skills", "agents", "plugins"].contains(&repo.as_str());
        names.next().filter(|_| generic && !url.starts_with('/')).unwrap_or(repo)
    }
}

/// The secret part of a URL: a password, or over HTTP the user name too, which is often a token.
fn credentials(url: &str) -> Option<&str> {
    let (scheme, rest) = url.split_once("://")?;
    let (user, _) = rest.split('/').next()?.rsplit_once('@')?;
    (!user.is_empty() && (scheme.ends_with("http") || scheme.ends_with("https") || user.contains(':')))
        .then_some(user)
}

pub fn without_credentials(url: &str) -> String {
    credentials(url).map_or_else(|| url.to_owned(), |secret| url.replacen(&format!("{secret}@"), "", 1))
}

/// `text` with `***` for the credentials of every URL in it.
pub fn redact(text: &str) -> String {
    let hide = |word: &str| match credentials(word) {
        Some(secret) => word.replacen(&format!("{secret}@"), "***@", 1),
        None => word.to_owned(),
    };
    text.split_inclusive(char::is_whitespace).map(hide).collect()
}

/// Whether two URLs name one repository, whatever the protocol, user or `.git` suffix.
pub fn same_repository(a: &str, b: &str) -> bool {
    let essence = |url: &str| {
        let url = without_credentials(url);
        let rest = url.split_once("://").map_or(&*url, |(_, rest)| rest).trim_start_matches("git@");
        rest.trim_end_matches('/').trim_end_matches(".git").replace(':', "/").to_lowercase()
    };
    essence(a) == essence(b)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn browser_urls_split_into_repository_and_rest() {
        for (typed, url, rest) in [
            ("https://github.com/o/r/", "https://github.com/o/r", None),
            ("https://github.com/o/r?tab=readme#top", "https://github.com/o/r", None),
            ("https://github.com/o/tree", "https://github.com/o/tree", None),
            ("https://github.com/o/r/tree/fix/x/my%20lib", "https://github.com/o/r", Some("fix/x/my lib")),
            ("https://github.com/o/r/blob/main/a/SKILL.md", "https://github.com/o/r", Some("main/a")),
            ("https://github.com/o/r/releases/tag/v1", "https://github.com/o/r", Some("v1")),
            (
                "https://gitlab.com/g/s/r/-/tree/main/a?ref_type=heads",
                "https://gitlab.com/g/s/r",
                Some("main/a"),
            ),
        ] {
            assert_eq!(
                Source::from_web(typed),
                Source { url: url.into(), ref_and_path: rest.map(Into::into) }
            );
        }
    }

    #[test]
    fn ids_come_from_the_telling_part_of_the_url() {
        for (url, id) in [
            ("https://github.com/obra/Super_Powers.git", "super-powers"),
            ("git@github.com:mattpocock/skills.git", "mattpocock"),
            ("https://secret@example.com/skills", "example-com"),
            ("/srv/me/skills", "skills"),
        ] {
            assert_eq!(Source { url: url.into(), ref_and_path: None }.derive_id(), id);
        }
    }

    #[test]
    fn credentials_are_hidden_wherever_they_stand() {
        assert_eq!(
            redact("at 'https://me:p@ss@host/r' and https://tok@host"),
            "at 'https://***@host/r' and https://***@host"
        );
        assert_eq!(redact("ssh://git@host/r"), "ssh://git@host/r");
        assert_eq!(without_credentials("https://tok@host/r@1"), "https://host/r@1");
    }
}
