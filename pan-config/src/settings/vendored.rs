//! `.overdeck/vendored.json`: what `pan vendor` wrote into a checkout, and from what.
//!
//! It is committed, and so is a stranger's file. It can name only paths of ours, and proves nothing about them.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use super::ReadOptions;
use crate::error::Hint;
use crate::git::links;
use crate::names::path::{below, normalize};
use crate::names::{Commit, PackId, is_slug};
use crate::sys::{disk, files};
use crate::text::without_bom;

const VERSION: u64 = 1;

/// Most agents read the first. The second has links to it, or copies.
pub const DIRECTORIES: [&str; 2] = [".agents/skills", ".claude/skills"];

/// Beside the skills: what they link to, and each pack's licence and source. No agent looks into it.
pub const SHARED: &str = ".packs";

#[derive(Serialize, Deserialize)]
pub struct Vendored {
    version: u64,
    /// The digest of the team file and its patches.
    pub team: String,
    /// Whether there are copies in place of links.
    pub copy: bool,
    pub packs: Vec<Selection>,
    /// The fingerprint of each file and link, by its path from the top of the checkout.
    pub files: BTreeMap<String, String>,
}

/// All that the files of one pack are made from.
#[derive(Serialize, Deserialize)]
pub struct Selection {
    pub id: PackId,
    pub commit: Commit,
    pub read_options: ReadOptions,
    /// The digests of the team's patches.
    pub edits: Vec<String>,
    /// By the name of its directory.
    pub skills: BTreeMap<String, Chosen>,
}

#[derive(Serialize, Deserialize)]
pub struct Chosen {
    /// Its name in its pack.
    pub name: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub command: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub manual: bool,
}

impl Vendored {
    pub fn path(root: &Utf8Path) -> Utf8PathBuf {
        root.join(".overdeck/vendored.json")
    }

    pub(crate) fn new(
        team: String,
        copy: bool,
        packs: Vec<Selection>,
        files: BTreeMap<String, String>,
    ) -> Self {
        Self { version: VERSION, team, copy, packs, files }
    }

    pub fn read(root: &Utf8Path) -> Result<Option<Self>> {
        let path = Self::path(root);
        if !disk::link_status(&path)?.exists() {
            return Ok(None);
        }
        links::confine(&path, root)?;
        let record = Self::parse(&disk::read_text(&path)?.unwrap_or_default());
        record.map(Some).with_context(|| format!("cannot read {path}")).hint("restore it with git")
    }

    fn parse(text: &str) -> Result<Self> {
        let value: serde_json::Value = serde_json::from_str(without_bom(text))?;
        ensure!(value["version"] == VERSION, "version {} needs a newer pan", value["version"]);
        let record = Self::deserialize(value)?;

        if let Some(path) = record.files.keys().find(|path| top_of(path).is_none()) {
            anyhow::bail!("it names {path}, where pan vendor never writes");
        }
        let mut names = record.packs.iter().flat_map(|pack| pack.skills.keys());
        ensure!(names.all(|name| is_slug(name)), "it has a skill with an invalid name");
        Ok(record)
    }

    pub(crate) fn write(&self, root: &Utf8Path) -> Result<()> {
        links::confine(&Self::path(root), root)?;
        files::write(&Self::path(root), serde_json::to_string_pretty(self)? + "\n", files::ORDINARY)
    }
}

/// The entry of one of [`DIRECTORIES`] that `path` is, or is in. `None` for a path that is not ours.
pub(crate) fn top_of(path: &str) -> Option<&str> {
    let rest = DIRECTORIES
        .iter()
        .find_map(|dir| below(path, dir))
        .filter(|_| normalize("", path).is_some_and(|it| it == path))?;
    let name = rest.split('/').next().filter(|name| is_slug(name) || *name == SHARED)?;
    Some(&path[..path.len() - rest.len() + name.len()])
}
