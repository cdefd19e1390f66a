//! One pack of a workspace, and what the toggles make of it.

use std::cell::OnceCell;
use std::rc::Rc;

use anyhow::{Result, ensure};
use camino::Utf8Path;

use crate::harness::Harness;
use crate::home::Home;
use crate::model::{Index, Skipped, Survey};
use crate::names::PackId;
use crate::settings::{Consents, Overrides, PackEntry, ReadOptions};
use crate::state::{Decision, Level, Levels};
use crate::store::consent::CodeStates;
use crate::store::{Cached, Contents};
use crate::text::Digest;

/// Its files are read only when they are asked for, and then once.
pub struct Pack {
    pub id: PackId,
    pub origin: Origin,
    /// A pack of one launch is on whatever the stored toggles say, and so has levels of its own.
    pub levels: Rc<Levels>,
    /// Whether a `--dev-pack` has its id.
    pub is_replaced: bool,
    /// The one that has its cache.
    home: Home,
    choice: OnceCell<Choice>,
    mountable: OnceCell<Contents>,
}

#[allow(clippy::large_enum_variant, reason = "a workspace has few packs, and they never move")]
pub enum Origin {
    /// With the level whose pin chose the commit.
    Pinned(PackEntry, Level),
    Tried(PackEntry),
    Folder(Box<Contents>),
}

/// What a pack offers to the toggles, whichever the harness.
pub struct Choice {
    pub index: Index,
    /// Names the pack's files as they are read.
    pub key: String,
    /// Going by the consents of its own commit. [`super::Workspace::code_of`] knows more of what has lapsed.
    pub code: CodeStates,
    /// Each skill, command, agent and style that can be turned on, in name order.
    pub documents: Vec<String>,
}

impl Pack {
    fn new(home: &Home, id: PackId, origin: Origin, levels: Rc<Levels>) -> Self {
        Self {
            id,
            origin,
            levels,
            is_replaced: false,
            home: home.clone(),
            choice: OnceCell::new(),
            mountable: OnceCell::new(),
        }
    }

    pub(super) fn pinned(home: &Home, entry: &PackEntry, level: Level, levels: Rc<Levels>) -> Self {
        Self::new(home, entry.id.clone(), Origin::Pinned(entry.clone(), level), levels)
    }

    pub(super) fn tried(home: &Home, entry: PackEntry) -> Self {
        let levels = on_for_this_launch(&entry.id, Overrides::default());
        Self::new(home, entry.id.clone(), Origin::Tried(entry), levels)
    }

    /// An author's working directory with all of its skills, but for those that the `launch` turns off.
    pub(super) fn folder(
        home: &Home,
        dir: &Utf8Path,
        whole: bool,
        launch: &Overrides,
        warnings: &mut Vec<String>,
    ) -> Result<Self> {
        let contents = Contents::of_directory(dir, &ReadOptions { whole, ..ReadOptions::default() })?;
        let (id, survey) = (contents.id.clone(), &contents.survey);
        ensure!(!survey.is_empty(), "it has no skills; pan skills pack check {dir} says why");

        if let Some(Skipped { path, reason, .. }) = survey.skipped.first() {
            warnings
                .push(format!("{path} of {id} is skipped: {reason}; pan skills pack check {dir} lists all"));
        }
        if survey.has_code() {
            warnings.push(format!(
                "the hooks and commands of {id} are withheld; to run them, use pan add {dir} --link"
            ));
        }

        let levels = on_for_this_launch(&id, launch.clone());
        Ok(Self::new(home, id, Origin::Folder(contents.into()), levels))
    }

    pub fn entry(&self) -> Option<&PackEntry> {
        match &self.origin {
            Origin::Pinned(entry, _) | Origin::Tried(entry) => Some(entry),
            Origin::Folder(_) => None,
        }
    }

    pub fn is_link(&self) -> bool {
        self.entry().is_some_and(PackEntry::is_link)
    }

    pub fn toggle_in(&self, harness: Harness) -> Decision {
        self.levels.in_harness(harness.name()).pack(&self.id)
    }

    /// Whether anything of it could be on there. If not, a launch need not look at its files.
    pub fn is_wanted_in(&self, harness: Harness) -> bool {
        !self.is_replaced && self.levels.in_harness(harness.name()).wants(&self.id)
    }

    /// `None` for a folder.
    pub fn cached(&self) -> Result<Option<Cached<'_>>> {
        self.entry().map(|entry| Cached::open(&self.home, entry)).transpose()
    }

    pub fn survey(&self) -> Result<Survey> {
        match &self.origin {
            Origin::Pinned(entry, _) | Origin::Tried(entry) => Cached::open(&self.home, entry)?.survey(),
            Origin::Folder(contents) => Ok(contents.survey.clone()),
        }
    }

    pub fn license(&self) -> Result<Option<String>> {
        self.cached()?.map_or(Ok(None), |cached| cached.license())
    }

    /// The files that its units are made from.
    pub fn mountable(&self) -> Result<&Contents> {
        match &self.origin {
            Origin::Pinned(entry, _) | Origin::Tried(entry) => {
                once(&self.mountable, || Cached::open(&self.home, entry)?.mountable())
            }
            Origin::Folder(contents) => Ok(contents),
        }
    }

    pub fn choice(&self) -> Result<&Choice> {
        once(&self.choice, || match &self.origin {
            Origin::Pinned(entry, _) | Origin::Tried(entry) => {
                let cached = Cached::open(&self.home, entry)?;
                let index = cached.index()?;
                Ok(Choice {
                    key: cached.key.clone(),
                    code: cached.code_states(&index)?,
                    documents: cached.offered(&index).cloned().collect(),
                    index,
                })
            }
            Origin::Folder(contents) => {
                let survey = &contents.survey;
                let index = Index::from(survey);
                Ok(Choice {
                    key: Digest::default().add(crate::FORMAT).add(serde_json::to_vec(survey)?).full(),
                    code: CodeStates::given(&index, &Consents::default()),
                    documents: index.skills.clone(),
                    index,
                })
            }
        })
    }
}

fn on_for_this_launch(id: &PackId, mut launch: Overrides) -> Rc<Levels> {
    launch.packs.insert(id.to_string(), true);
    Rc::new(Levels { launch, ..Levels::default() })
}

fn once<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    if let Some(known) = cell.get() {
        return Ok(known);
    }
    let made = make()?;
    Ok(cell.get_or_init(|| made))
}
