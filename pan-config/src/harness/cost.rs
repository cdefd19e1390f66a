//! What it costs to tell the model which skills, commands and agents there are.

use std::collections::HashMap;

use camino::Utf8Path;

use crate::home::Home;
use crate::model::PartKind;
use crate::scope::Scope;
use crate::skill::Blurb;

pub const CHARACTERS_PER_TOKEN: usize = 4;

/// Where a harness finds the settings that bear on its list.
pub struct Site<'a> {
    pub home: &'a Home,
    pub config_dir: &'a Utf8Path,
    pub scope: &'a Scope,
}

pub struct Entry<'a> {
    /// As the model would see it.
    pub name: &'a str,
    pub kind: PartKind,
    pub route: Route,
    pub blurb: &'a Blurb,
    /// Where the harness reads it.
    pub file: &'a Utf8Path,
}

/// How an entry reaches the harness.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Route {
    Native,
    Mounted,
    Installed,
}

/// In characters.
pub struct Bill {
    /// For each entry, after any cuts. 0 for one that is not listed.
    pub lines: Vec<usize>,
    /// What the list costs beyond its lines.
    pub shared: usize,
    pub limit: Option<Limit>,
}

/// The point at which a harness starts to cut its list, in characters.
pub struct Limit {
    pub room: usize,
    /// What the entries that share the room would take in full.
    pub wanted: usize,
    /// The position of each entry that loses its description or some of it, and how much it loses.
    pub cut: Vec<(usize, usize)>,
    /// The harness's own setting that would make room.
    pub remedy: String,
}

/// When each skill was last used, in milliseconds since 1970, by the name that the model sees.
pub type Usage = HashMap<String, i64>;

pub(super) fn length(text: &str) -> usize {
    text.chars().count()
}
