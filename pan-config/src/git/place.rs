//! The ref and the path that a source names. Each part is honoured or refused, never dropped.

use anyhow::{Result, bail};
use percent_encoding::percent_decode_str;

use super::Remote;
use crate::error::problem;
use crate::names::{SourceUrl, is_commit};

/// Query keys that only change how a page looks, or say where a visitor came from.
const INERT_KEYS: &[&str] = &[
    "tab",
    "plain",
    "raw",
    "inline",
    "display",
    "blame",
    "fileviewer",
    "viewer",
    "ref_type",
    "_a",
    "anchor",
    "line",
    "lineEnd",
    "lineStartColumn",
    "lineEndColumn",
    "lineStyle",
    "fbclid",
    "gclid",
];
/// The same, on the page of one commit.
const INERT_KEYS_OF_A_COMMIT: &[&str] = &["refName", "diff", "w", "view", "style", "whitespace"];

/// What a forge's page is about.
#[derive(PartialEq)]
pub enum Shows {
    Files,
    /// One commit, whose anchors and context say nothing about which files are meant.
    Commit,
}

#[derive(Debug, Default, PartialEq)]
pub struct Place {
    /// Each ref that it names by itself. They have to agree.
    pub(super) references: Vec<String>,
    /// A directory, or a file in it.
    pub(super) path: Option<String>,
    /// A ref followed by a path. Only the remote knows where the ref ends.
    pub(super) ref_and_path: Option<String>,
    /// The page shows a branch, even if a tag has the same name.
    pub(super) prefers_branch: bool,
}

/// A [`Place`] once the remote has been asked.
#[derive(Default)]
pub struct Located {
    pub reference: Option<String>,
    /// A directory, or a file in it.
    pub path: Option<String>,
    /// The listing, if it took one.
    pub remote: Option<Remote>,
}

impl Place {
    pub fn is_named(&self) -> bool {
        !self.references.is_empty() || self.path.is_some() || self.ref_and_path.is_some()
    }

    pub(super) fn names_markdown(&self) -> bool {
        let path = self.path.as_ref().or(self.ref_and_path.as_ref());
        path.is_some_and(|path| path.to_ascii_lowercase().ends_with(".md"))
    }

    pub(super) fn read_query(&mut self, query: &str, shows: &Shows) -> Result<()> {
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
            let value = decode(value);
            match key {
                // Bitbucket adds the branch that the visitor came from to the page of a commit.
                "at" if *shows == Shows::Commit || self.starts_with_commit() => {}
                "ref" | "at" | "until" => self.add_reference(&value)?,
                "version" => self.add_reference(&azure_version(&value)?)?,
                "path" => self.add_path(&value)?,
                "ref_type" if value == "heads" => self.prefers_branch = true,
                _ if INERT_KEYS.contains(&key) || key.starts_with("utm_") => {}
                _ if *shows == Shows::Commit && INERT_KEYS_OF_A_COMMIT.contains(&key) => {}
                // The value is left out, since it may be a token.
                _ => bail!(problem(
                    format_args!("the source has ?{key}, which pan cannot honour"),
                    "leave it out; --ref and --path choose what is read",
                )),
            }
        }
        Ok(())
    }

    fn starts_with_commit(&self) -> bool {
        self.ref_and_path.as_deref().and_then(|text| text.split('/').next()).is_some_and(is_commit)
    }

    pub(super) fn add_reference(&mut self, name: &str) -> Result<()> {
        if name.is_empty() || name.starts_with('-') || name.contains([':', '=', '&', '?', '*', ' ']) {
            bail!(problem(
                "what follows the repository in the source is not the name of a ref",
                "give the repository alone, with --ref and --path",
            ));
        }
        self.references.push(name.to_owned());
        Ok(())
    }

    fn add_path(&mut self, path: &str) -> Result<()> {
        let path = path.trim_matches('/');
        match &self.path {
            Some(first) if first != path => bail!(two_answers("paths", first, path)),
            _ => self.path = Some(path.to_owned()),
        }
        Ok(())
    }

    /// Settles the ref and the path. `flag` is the value of `--ref`, which has to agree.
    pub(super) fn locate(mut self, url: &SourceUrl, flag: Option<&str>) -> Result<Located> {
        if self.references.is_empty() && self.ref_and_path.is_none() {
            return Ok(Located { reference: flag.map(Into::into), path: self.path, remote: None });
        }
        let remote = Remote::list(url)?;
        if let Some(text) = self.ref_and_path.take() {
            let (name, path) = remote.split_ref(&text);
            let branch = format!("refs/heads/{name}");
            let is_branch = self.prefers_branch && remote.find(&branch).is_some();
            self.references.insert(0, if is_branch { branch } else { name.to_owned() });
            if !path.is_empty() {
                self.add_path(path)?;
            }
        }
        let named = remote.shorten(&self.references[0]).to_owned();
        if let Some(other) = self.references.iter().find(|other| remote.shorten(other) != named) {
            bail!(two_answers("refs", &named, other));
        }
        if let Some(flag) = flag
            && remote.shorten(flag) != named
        {
            bail!(problem(
                format_args!("the source names the ref {named}, but --ref names {flag}"),
                "leave out one of them",
            ));
        }
        Ok(Located { reference: Some(named), path: self.path, remote: Some(remote) })
    }
}

fn two_answers(kind: &str, first: &str, second: &str) -> anyhow::Error {
    problem(format_args!("the source names two {kind}, {first} and {second}"), "leave out one of them")
}

fn azure_version(version: &str) -> Result<String> {
    match version.split_at_checked(2) {
        Some(("GB", branch)) => Ok(format!("refs/heads/{branch}")),
        Some(("GT", tag)) => Ok(format!("refs/tags/{tag}")),
        Some(("GC", commit)) => Ok(commit.to_owned()),
        _ => bail!(problem(
            format_args!("the source has ?version={version}, which starts with none of GB, GT and GC"),
            "leave it out, and pass --ref",
        )),
    }
}

pub(super) fn decode(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}
