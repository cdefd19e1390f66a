//! The pages of GitHub, GitLab, Gitea, Forgejo, Bitbucket and Azure DevOps.
//!
//! Most can be self-hosted, so a page is known by the shape of its path.

use anyhow::{Result, bail};

use super::place::{Place, Shows, decode};
use crate::error::problem;
use crate::names::redact;

/// Here every repository is `owner/name`, so any longer path is a page.
const FLAT_HOSTS: &[&str] = &["github.com", "bitbucket.org", "codeberg.org"];

pub struct Page {
    pub repository: String,
    pub place: Place,
    pub shows: Shows,
}

/// Reads `origin/path`. `None` if it has the shape of no page, and so may be a clone URL.
pub fn read(origin: &str, path: &str) -> Result<Option<Page>> {
    let host = origin.rsplit(['/', '@']).next().unwrap_or_default().to_ascii_lowercase();
    let host = host.trim_start_matches("www.");
    let parts: Vec<_> = path.split('/').filter(|part| !part.is_empty()).collect();
    let is_flat = FLAT_HOSTS.contains(&host);
    let repository = |length: usize| format!("{origin}/{}", parts[..length].join("/"));

    if host == "raw.githubusercontent.com" && parts.len() > 3 {
        let repository = format!("https://github.com/{}", parts[..2].join("/"));
        return page(repository, Some(ref_and_path("", &parts[2..])));
    }
    if is_flat && parts.len() > 2 {
        let view = if host == "bitbucket.org" { bitbucket_view(&parts[2..]) } else { any_view(&parts[2..]) };
        return page(repository(2), view);
    }
    if path.ends_with(".git") {
        return Ok(None);
    }
    // The earliest sign decides, since what follows it may be directories of any name.
    for at in 0..parts.len() {
        match parts[at..] {
            ["-", ..] if at >= 2 => return page(repository(at), gitlab_view(&parts[at + 1..])),
            ["_git", _, ref view @ ..] => return page(repository(at + 2), azure_view(view)),
            [kind @ ("projects" | "users"), owner, "repos", name, ref view @ ..] => {
                let tilde = if kind == "users" { "~" } else { "" };
                let clone_path = format!("scm/{tilde}{}/{name}.git", owner.to_lowercase());
                let url = [&[origin], &parts[..at], &[&clone_path]].concat().join("/");
                return page(url, bitbucket_server_view(view));
            }
            _ => {}
        }
        let view = match at {
            0 | 1 => None,
            // Before GitLab's `-`, words such as `src` are the names of groups.
            _ if host == "gitlab.com" || parts[at..].contains(&"-") => github_view(&parts[at..])
                .filter(|_| at == 2 && ["tree", "blob", "commit"].contains(&parts[at])),
            2 => any_view(&parts[at..]),
            _ => gitea_view(&parts[at..]),
        };
        if view.is_some() {
            return page(repository(at), view);
        }
    }
    Ok(None)
}

type View = (Place, Shows);

fn page(repository: String, view: Option<View>) -> Result<Option<Page>> {
    let Some((place, shows)) = view else {
        bail!(problem(
            "that page does not show a branch, a tag, a commit, a directory or a file",
            format_args!("give {}, with --ref and --path if need be", redact(&repository)),
        ));
    };
    Ok(Some(Page { repository, place, shows }))
}

fn any_view(view: &[&str]) -> Option<View> {
    gitea_view(view).or_else(|| github_view(view)).or_else(|| bitbucket_view(view))
}

fn github_view(view: &[&str]) -> Option<View> {
    match view {
        ["tree" | "blob" | "raw" | "blame" | "commits", _, ..] => Some(ref_and_path("", &view[1..])),
        ["commit", id, path @ ..] => Some(commit(id, path)),
        ["releases", "tag", _, ..] => Some(whole_ref("refs/tags/", &view[2..])),
        _ => None,
    }
}

fn gitlab_view(view: &[&str]) -> Option<View> {
    match view {
        ["tags" | "releases", _, ..] => Some(whole_ref("refs/tags/", &view[1..])),
        _ => github_view(view),
    }
}

fn gitea_view(view: &[&str]) -> Option<View> {
    let ["src" | "raw" | "media" | "blame" | "commits", kind, _, ..] = view else { return None };
    match *kind {
        "branch" => Some(ref_and_path("refs/heads/", &view[2..])),
        "tag" => Some(ref_and_path("refs/tags/", &view[2..])),
        "commit" => Some(ref_and_path("", &view[2..])),
        _ => None,
    }
}

fn bitbucket_view(view: &[&str]) -> Option<View> {
    match view {
        ["src"] => Some((Place::default(), Shows::Files)),
        ["src" | "raw" | "annotate", _, ..] => Some(ref_and_path("", &view[1..])),
        ["branch", _, ..] => Some(whole_ref("refs/heads/", &view[1..])),
        ["commits", "branch", _, ..] => Some(whole_ref("refs/heads/", &view[2..])),
        ["commits", "tag", _, ..] => Some(whole_ref("refs/tags/", &view[2..])),
        ["commits", id] => Some(commit(id, &[])),
        _ => None,
    }
}

/// Its ref is in the query.
fn bitbucket_server_view(view: &[&str]) -> Option<View> {
    match view {
        [] | ["commits"] => Some((Place::default(), Shows::Files)),
        ["browse" | "raw", path @ ..] => {
            Some((Place { path: joined(path), ..Place::default() }, Shows::Files))
        }
        ["commits", id] => Some(commit(id, &[])),
        _ => None,
    }
}

/// Its ref and its path are in the query.
fn azure_view(view: &[&str]) -> Option<View> {
    match view {
        [] => Some((Place::default(), Shows::Files)),
        ["commit", id] => Some(commit(id, &[])),
        _ => None,
    }
}

fn ref_and_path(namespace: &str, parts: &[&str]) -> View {
    let text = format!("{namespace}{}", decode(&parts.join("/")));
    (Place { ref_and_path: Some(text), ..Place::default() }, Shows::Files)
}

fn whole_ref(namespace: &str, parts: &[&str]) -> View {
    let name = format!("{namespace}{}", decode(&parts.join("/")));
    (Place { references: vec![name], ..Place::default() }, Shows::Files)
}

fn commit(id: &str, path: &[&str]) -> View {
    (Place { references: vec![decode(id)], path: joined(path), ..Place::default() }, Shows::Commit)
}

fn joined(parts: &[&str]) -> Option<String> {
    (!parts.is_empty()).then(|| decode(&parts.join("/")))
}
