//! Where a pack comes from, as typed and as shown.

use anyhow::{Result, bail};

use super::forge::{self, Page};
use super::place::{Located, Place, Shows, decode};
use crate::error::problem;
use crate::home::Home;
use crate::names::{SourceUrl, redact, slugify};
use crate::sys::disk;

#[derive(Debug, PartialEq)]
pub struct Source {
    pub url: SourceUrl,
    pub place: Place,
}

impl Source {
    /// Reads a git URL, a browser URL, a local path or `owner/repo` on GitHub.
    pub fn parse(typed: &str, home: &Home) -> Result<Self> {
        let typed = typed.trim();
        let scheme = typed.split_once("://").map(|(scheme, _)| scheme.to_ascii_lowercase());
        if let Some(scheme @ ("http" | "https")) = scheme.as_deref() {
            return Self::from_web(&format!("{scheme}{}", &typed[scheme.len()..]));
        }
        if let Some(local) = Self::from_disk(typed, home)? {
            return Ok(local);
        }
        let is_name = |part: &str| {
            part.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
                && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        let first = typed.split(['/', '?', '#']).next().unwrap_or_default();
        if first.contains(':') && !first.starts_with('-') {
            return Self::from_git_url(typed);
        }
        let name = typed.split(['?', '#', '@']).next().unwrap_or_default();
        match name.trim_end_matches('/').split('/').collect::<Vec<_>>()[..] {
            [owner, repo] if is_name(owner) && !owner.contains('.') && is_name(repo) => {
                Self::with_suffix(format!("https://github.com/{owner}/{repo}"), &typed[name.len()..])
            }
            [host, _, _, ..] if is_name(host) && host.contains('.') => {
                Self::from_web(&format!("https://{typed}"))
            }
            _ => bail!(problem(
                format_args!("no such directory, and not a git URL: {}", redact(typed)),
                "give owner/repo, a URL, or the path of a git repository",
            )),
        }
    }

    /// The longest start of `typed` that exists, since a directory's own name may hold `#` or `@`.
    fn from_disk(typed: &str, home: &Home) -> Result<Option<Self>> {
        let suffixes = typed.rmatch_indices(['?', '#', '@']).map(|(at, _)| at);
        for end in [typed.len()].into_iter().chain(suffixes) {
            let (path, suffix) = typed.split_at(end);
            // `git@host:r` is no directory called `git`, and `a/@b` is no ref of `a`.
            if suffix.contains(':') || (suffix.starts_with('@') && path.ends_with('/')) {
                break;
            }
            match disk::real(&home.expand(path)) {
                Ok(Some(dir)) => return Self::with_suffix(dir.into(), suffix).map(Some),
                // A URL is not meant as a path, and the error would print its token.
                Err(error) if !path.contains(':') => return Err(error.into()),
                _ => {}
            }
        }
        Ok(None)
    }

    /// `ssh://`, `git://`, `file://`, `user@host:path` and the like.
    fn from_git_url(typed: &str) -> Result<Self> {
        if let Some(path) = typed.strip_prefix("file://")
            && disk::exists(path.into())?
        {
            return Self::with_suffix(typed.to_owned(), "");
        }
        let (origin, rest) = split_origin(typed)?;
        let path = rest.split(['?', '#']).next().unwrap_or_default();
        let end = origin.len() + start_of_ref(path).unwrap_or(path.len());
        Self::with_suffix(typed[..end].to_owned(), &typed[end..])
    }

    /// `suffix` is `@ref`, `?query` and `#ref`, each optional.
    fn with_suffix(url: String, suffix: &str) -> Result<Self> {
        let (at_ref, query, fragment) = split_query_and_fragment(suffix);
        let mut place = Place::default();
        if let Some(name) = at_ref.strip_prefix('@') {
            place.add_reference(name)?;
        }
        place.read_query(query, &Shows::Files)?;
        if !fragment.is_empty() {
            place.add_reference(&decode(fragment))?;
        }
        Ok(Self { url: url.into(), place })
    }

    fn from_web(typed: &str) -> Result<Self> {
        let (origin, rest) = split_origin(typed)?;
        let (path, query, fragment) = split_query_and_fragment(rest);
        let path = path.trim_end_matches('/');
        // `owner/name@fix/x` is no page, however many parts its ref has.
        let at_ref = start_of_ref_after_name(path).or_else(|| start_of_ref(path));
        let page = match at_ref {
            Some(at) if is_repository(origin, path, at) => {
                let mut place = Place::default();
                place.add_reference(&decode(&path[at + 1..]))?;
                Some(Page { repository: format!("{origin}{}", &path[..at]), place, shows: Shows::Files })
            }
            _ => forge::read(origin, path)?,
        };
        let is_page = page.is_some();
        let Page { repository, mut place, shows } = page.unwrap_or_else(|| Page {
            repository: format!("{origin}{path}"),
            place: Place::default(),
            shows: Shows::Files,
        });
        place.read_query(query, &shows)?;
        // On a commit's page, or in a rendered document, an anchor can be any word.
        let is_document = is_page && place.names_markdown();
        let has_headings = shows == Shows::Commit || is_document || query.contains("-ov-file");
        let is_anchor = has_headings || is_usual_anchor(fragment, place.path.is_some());
        if !fragment.is_empty() && (!is_anchor || path.ends_with(".git")) {
            place.add_reference(&decode(fragment))?;
        }
        Ok(Self { url: repository.into(), place })
    }

    /// Settles the ref and the path that the source names. `flag` is `--ref`, which has to agree.
    pub(crate) fn locate(self, flag: Option<&str>) -> Result<Located> {
        self.place.locate(&self.url, flag)
    }

    /// Equal for two spellings of one repository that name the same ref and path.
    pub(crate) fn identity(&self) -> String {
        let Place { references, path, ref_and_path, .. } = &self.place;
        serde_json::json!([self.url.essence(), references, path, ref_and_path]).to_string()
    }

    /// The repository's name, or its owner's where the name says nothing.
    pub(crate) fn derive_id(&self) -> String {
        let url = self.url.without_credentials();
        let parts = url.expose().trim_end_matches('/').trim_end_matches(".git").rsplit(['/', ':']);
        let mut names = parts.map(slugify).filter(|name| !name.is_empty());
        let repo = names.next().unwrap_or_default();
        let generic =
            ["skills", "agent-skills", "claude-skills", "agents", "plugins"].contains(&repo.as_str());
        names.next().filter(|_| generic && !url.is_local()).unwrap_or(repo)
    }
}

/// Splits a URL before its path.
fn split_origin(url: &str) -> Result<(&str, &str)> {
    let Some((scheme, rest)) = url.split_once("://") else {
        return Ok(url.split_at(url.find(':').unwrap_or(0)));
    };
    let authority = rest.split('/').next().unwrap_or_default();
    if authority.contains(['?', '#']) {
        // Not quoted, since it is most likely a password.
        bail!(problem("the source has ? or # before its path", "in a password, write them as %3F and %23"));
    }
    Ok(url.split_at(scheme.len() + "://".len() + authority.len()))
}

fn split_query_and_fragment(text: &str) -> (&str, &str, &str) {
    let (text, fragment) = text.split_once('#').unwrap_or((text, ""));
    let (text, query) = text.split_once('?').unwrap_or((text, ""));
    (text, query, fragment)
}

/// The `@` of `name.git@ref` or of a final `name@ref`. Elsewhere it is part of a directory's name.
fn start_of_ref(path: &str) -> Option<usize> {
    if let Some(at) = path.find(".git@") {
        return Some(at + ".git".len());
    }
    let name = path.rsplit(['/', ':']).next()?;
    let at = name.find('@').filter(|at| *at > 0 && !name.ends_with(".git"))?;
    Some(path.len() - name.len() + at)
}

/// The `@` of `/owner/name@ref`.
fn start_of_ref_after_name(path: &str) -> Option<usize> {
    let (before, _) = path.split_once('@')?;
    let follows_name = before.matches('/').count() == 2 && !before.ends_with('/');
    (follows_name && !path.ends_with(".git")).then_some(before.len())
}

/// Whether the `@` at `at` follows a repository, and is not in a page's `tree/pkg@1.0`.
fn is_repository(origin: &str, path: &str, at: usize) -> bool {
    matches!(forge::read(origin, &path[..at]), Ok(None))
}

/// `#readme`, or lines such as `#L10-L20` and `#lines-10:20`. In a file, `#10-20` too.
fn is_usual_anchor(fragment: &str, is_in_file: bool) -> bool {
    let lines = fragment.strip_prefix('L').or_else(|| fragment.strip_prefix("lines-"));
    let lines = lines.unwrap_or(if is_in_file { fragment } else { "" });
    let is_lines = lines.starts_with(|c: char| c.is_ascii_digit())
        && lines.chars().all(|c| c.is_ascii_digit() || "LC-:,".contains(c));
    is_lines || ["readme", "top"].contains(&fragment.to_ascii_lowercase().as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clone_url_stays_whole_whatever_its_groups_are_called() {
        for url in [
            "https://github.com/o/tree",
            "https://gitlab.com/g/s/src/r",
            "https://example.com/g/s/tree/r.git",
            "https://example.com/@me/r",
            "https://example.com/people/me@corp/r.git",
        ] {
            assert_eq!(Source::from_web(url).unwrap(), Source { url: url.into(), place: Place::default() });
        }
        for url in ["git@host:r", "ssh://git@host/home/me@corp/r", "host:@me"] {
            assert_eq!(
                Source::from_git_url(url).unwrap(),
                Source { url: url.into(), place: Place::default() }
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
            assert_eq!(Source { url: url.into(), place: Place::default() }.derive_id(), id);
        }
    }
}
