//! The rows, as the JSON has them.

use std::collections::BTreeSet;
use std::fmt::{self, Display};

use camino::{Utf8Path, Utf8PathBuf};
use indexmap::IndexMap;
use serde::{Serialize, Serializer};

use super::{PartRow, State};
use crate::harness::Harness;
use crate::model::{PartKind, Survey};
use crate::names::{Commit, PackId, SourceUrl, is_commit};
use crate::settings::edits::EditLevel;
use crate::settings::{Adapter, PackEntry, Update};
use crate::skill::{Blurb, SKILL_FILE};
use crate::state::{Decision, Item, Level};
use crate::store::consent::{CodeState, CodeStates};
use crate::store::edited::{Merge, Outcome};

#[derive(Debug, Default, Serialize)]
pub struct Rows {
    /// In the order of the workspace's packs.
    pub packs: Vec<PackRow>,
    pub native: Vec<Row>,
    pub installed: Vec<InstalledRow>,
}

/// A skill, command, agent or style.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    /// A native skill's directory name, `pack/skill`, or for a namesake `pack/plugin:skill`.
    pub name: String,
    pub kind: PartKind,
    pub plugin: Option<String>,
    #[serde(rename = "description", serialize_with = "in_one_line")]
    pub blurb: Blurb,
    pub core: bool,
    pub project_skill: bool,
    #[serde(flatten)]
    pub stored: Stored,
    #[serde(flatten)]
    pub state: State,
    pub pack: Option<PackId>,
    pub opt_in: bool,
    pub edited: bool,
    /// What it adds to every conversation, or would add if it were on.
    pub tokens: usize,
    /// The key of the installed plugin that it is from.
    pub installed: Option<String>,
    /// `None` also where no harness has a record.
    pub last_used: Option<String>,
    /// The same as `tokens`, were its description not cut.
    #[serde(skip)]
    pub tokens_in_full: usize,
    /// Its name in its pack.
    #[serde(skip)]
    pub key: String,
    /// The name in its frontmatter, where a harness goes by another.
    #[serde(skip)]
    pub(super) alias: Option<String>,
    /// As the model sees it.
    #[serde(skip)]
    pub(super) listed_as: String,
    /// Where each harness that could get it would read it.
    #[serde(skip)]
    pub(super) files: Vec<(Harness, Utf8PathBuf)>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PackRow {
    pub id: PackId,
    /// This and the next two are `None` for a `--dev-pack`.
    pub url: Option<SourceUrl>,
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    pub commit: Option<Commit>,
    /// As [`version`] writes it.
    pub version: String,
    #[serde(serialize_with = "Level::serialize_pin")]
    pub pinned_by: Option<Level>,
    pub adapter: Option<Adapter>,
    #[serde(rename = "whole")]
    pub is_whole: bool,
    #[serde(skip)]
    pub(super) declares_options: bool,
    pub cached: bool,
    /// Whether the toggles could turn any of it on.
    #[serde(skip)]
    pub(super) is_wanted: bool,
    /// Filled in by [`super::Listing::with_licenses`].
    pub license: Option<String>,
    pub not_applied: Vec<String>,
    pub code: CodeState,
    #[serde(skip)]
    pub code_states: CodeStates,
    /// The plugins whose consent has lapsed.
    pub lapsed: Vec<String>,
    /// As its remote last said.
    pub update: Option<Update>,
    /// The folder, if it is a linked one.
    pub link: Option<SourceUrl>,
    pub edits: Vec<EditRow>,
    /// The kinds of code that it has.
    #[serde(skip)]
    pub code_kinds: BTreeSet<String>,
    pub disclosure: Option<&'static str>,
    pub warnings: Vec<String>,
    #[serde(flatten)]
    pub stored: Stored,
    /// Its own toggle. Single skills may be on while that is off.
    #[serde(flatten)]
    pub decision: Decision,
    /// The same toggle, with what it is in the other harnesses.
    #[serde(skip)]
    pub state: State,
    /// Of its rows that are on.
    pub tokens: usize,
    pub skills: Vec<Row>,
    pub plugins: Vec<PluginRow>,
    pub parts: Vec<PartRow>,
    /// By harness, what does not reach it of the plugins that are on.
    pub losses: IndexMap<&'static str, Vec<String>>,
}

#[derive(Debug, Serialize)]
pub struct EditRow {
    #[serde(flatten)]
    pub merge: Merge,
    pub level: EditLevel,
}

#[derive(Debug, Serialize)]
pub struct PluginRow {
    /// `plugin@pack`.
    pub name: String,
    /// Its name in its pack.
    #[serde(skip)]
    pub key: String,
    pub description: String,
    #[serde(flatten)]
    pub stored: Stored,
    #[serde(flatten)]
    pub state: State,
    pub code: CodeState,
    /// Whether anything of it is mounted. Single skills can be, while the plugin itself is off.
    #[serde(skip)]
    pub is_mounted: bool,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct InstalledRow<Skill = Row> {
    /// `name@marketplace`.
    pub name: String,
    /// What its toggles are stored as.
    pub target: String,
    pub harness: Harness,
    pub description: String,
    pub has_hooks: bool,
    pub has_code: bool,
    #[serde(flatten)]
    pub stored: Stored,
    /// The default is what the harness's own settings say.
    #[serde(flatten)]
    pub state: State,
    pub skills: Vec<Skill>,
    #[serde(skip)]
    pub(super) dir: Utf8PathBuf,
}

/// What each level stores for one name.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Stored {
    pub global: Option<bool>,
    pub project: Option<bool>,
    pub issue: Option<bool>,
    pub worktree: Option<bool>,
}

/// `6.0.1 (abc1234)`, or `main (abc1234)` for a pack that does not number its releases as one.
pub fn version(entry: &PackEntry, survey: Option<&Survey>) -> String {
    if entry.is_link() {
        return "(linked)".into();
    }
    let reference = Some(entry.reference.as_str()).filter(|reference| !is_commit(reference));
    match survey.and_then(Survey::version).or(reference) {
        Some(name) => format!("{name:.24} ({})", entry.commit.short()),
        None => entry.commit.short().to_owned(),
    }
}

fn in_one_line<S: Serializer>(blurb: &Blurb, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(blurb.summary())
}

/// Where a harness reads the skill `name` of the plugin in `dir`.
pub(super) fn skill_file(dir: &Utf8Path, name: &str) -> Utf8PathBuf {
    [dir.as_str(), "skills", name, SKILL_FILE].join("/").into()
}

/// What a row comes with.
#[derive(Clone, Copy)]
pub(super) enum Owner<'a> {
    Native,
    Pack(&'a PackRow),
    Installed(&'a InstalledRow),
}

impl<'a> Owner<'a> {
    /// Its kind and its name.
    pub fn id(self) -> (&'static str, &'a str) {
        match self {
            Self::Native => ("native", "native skills"),
            Self::Pack(pack) => ("pack", &pack.id),
            Self::Installed(plugin) => ("installed", &plugin.name),
        }
    }
}

impl Rows {
    /// In the order in which a harness comes across them.
    pub fn iter(&self) -> impl Iterator<Item = &Row> {
        self.with_owners().map(|(row, _)| row)
    }

    /// `name: state`, for each row with a finer switch: manual, for some harnesses, or off in a pack that is on.
    pub fn switches(&self) -> impl Iterator<Item = String> {
        let native = self.native.iter().filter(|row| row.state.elsewhere().is_some());
        self.packs
            .iter()
            .flat_map(PackRow::switches)
            .chain(native.map(|row| format!("{}: {}", row.name, row.state)))
    }

    pub(super) fn with_owners(&self) -> impl Iterator<Item = (&Row, Owner<'_>)> {
        let native = self.native.iter().map(|row| (row, Owner::Native));
        let of_packs =
            self.packs.iter().flat_map(|pack| pack.skills.iter().map(|row| (row, Owner::Pack(pack))));
        let installed =
            self.installed.iter().flat_map(|it| it.skills.iter().map(|row| (row, Owner::Installed(it))));
        native.chain(of_packs).chain(installed)
    }

    /// In the same order.
    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Row> {
        let of_packs = self.packs.iter_mut().flat_map(|pack| &mut pack.skills);
        let installed = self.installed.iter_mut().flat_map(|plugin| &mut plugin.skills);
        self.native.iter_mut().chain(of_packs).chain(installed)
    }
}

impl Row {
    /// Without its pack's or plugin's.
    pub(super) fn short_name(&self) -> &str {
        self.listed_as.split_once(':').map_or(&self.listed_as, |(_, name)| name)
    }

    /// The names that a toggle may have for it, the most exact first.
    pub fn spellings(&self) -> Vec<String> {
        let Some(pack) = &self.pack else { return vec![self.name.clone()] };
        let named = Item::named(&self.key);
        let item =
            Item { plugin: named.plugin.or(self.plugin.as_deref()), alias: self.alias.as_deref(), ..named };
        item.spellings().map(|name| format!("{pack}/{name}")).collect()
    }

    /// The name of the plugin that mounts it.
    pub(super) fn owner(&self) -> &str {
        self.listed_as.split(':').next().unwrap_or_default()
    }

    pub fn reaches(&self, harness: Harness) -> bool {
        self.file_for(harness).is_some() && self.state.is_on_in(harness)
    }

    pub(super) fn file_for(&self, harness: Harness) -> Option<&Utf8Path> {
        self.files.iter().find_map(|(reader, file)| (*reader == harness).then_some(file.as_path()))
    }

    /// Whether it costs tokens here, and is of a kind whose use would have been recorded, and was not.
    pub fn is_unused(&self) -> bool {
        let is_recorded = matches!(self.kind, PartKind::Skill | PartKind::Command);
        is_recorded && self.state.is_on() && self.tokens > 0 && !self.core && self.last_used.is_none()
    }
}

impl Display for EditRow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = match self.merge.outcome {
            Outcome::Applied => "",
            Outcome::Absorbed => ", which the author has taken up",
            Outcome::Conflict | Outcome::Gone => ", not applied",
        };
        write!(f, "{} ({}){state}", self.merge.file, self.level.name())
    }
}

impl InstalledRow {
    /// With no more of its skills than their names.
    pub fn in_short(&self) -> InstalledRow<&str> {
        InstalledRow {
            name: self.name.clone(),
            target: self.target.clone(),
            harness: self.harness,
            description: self.description.clone(),
            has_hooks: self.has_hooks,
            has_code: self.has_code,
            stored: self.stored,
            state: self.state.clone(),
            skills: self.skills.iter().map(|skill| skill.name.as_str()).collect(),
            dir: self.dir.clone(),
        }
    }
}
