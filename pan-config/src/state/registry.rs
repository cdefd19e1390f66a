//! Which commit of each pack applies. Nothing else reads the registry in `config.yaml`.

use std::collections::BTreeMap;

use anyhow::{Result, bail};

use super::Level;
use crate::error::{problem, unknown};
use crate::names::{PackId, redact};
use crate::settings::{Config, PackEntry, Settings, TeamFile, Trust};
use crate::text::shell_word;

#[derive(Default)]
pub struct Registry {
    pub(super) packs: BTreeMap<PackId, PackEntry>,
    /// For each pack whose entry is not the global one.
    pub(super) pinned_at: BTreeMap<PackId, Level>,
    /// This checkout's, in a project that follows it.
    pub(crate) team_file: TeamFile,
    /// About pins that could not be followed.
    pub warnings: Vec<String>,
    /// The same, where the user has asked not to be told.
    pub dismissed: Vec<String>,
    /// Entries that cannot be used, each with the reason.
    malformed: BTreeMap<String, String>,
}

impl Registry {
    /// For what concerns the whole machine: trusting, repairing and removing.
    pub fn global(settings: &Settings) -> Result<Self> {
        Ok(Self::of(&*settings.config()?))
    }

    pub(crate) fn of(config: &Config) -> Self {
        Self { packs: config.trusted.clone(), malformed: config.malformed.clone(), ..Self::default() }
    }

    /// All that the user has approved of the pack `id`, which need not be registered.
    pub fn trust(settings: &Settings, id: &str) -> Result<Trust> {
        let config = settings.config()?;
        config.trusted.get(id).map_or(Ok(Trust::default()), |global| settings.trust(global))
    }

    /// `pin` with its consents, if the user trusts it.
    pub fn trusted(settings: &Settings, pin: &PackEntry) -> Result<Option<PackEntry>> {
        let config = settings.config()?;
        match config.trusted.get(&pin.id) {
            // Most pins are the global one, and then no other file is read.
            Some(global) if global.is_same_as(pin) => {
                Ok(Some(PackEntry { reference: pin.reference.clone(), ..global.clone() }))
            }
            _ => Ok(Self::trust(settings, &pin.id)?.find(pin)),
        }
    }

    /// The level whose pin chose the pack's commit.
    pub fn pinned_at(&self, id: &str) -> Level {
        self.pinned_at.get(id).copied().unwrap_or(Level::Global)
    }

    /// The usable entries, in the order of their ids.
    pub fn iter(&self) -> impl Iterator<Item = &PackEntry> {
        self.packs.values()
    }

    /// Every id, those of the unusable entries last.
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.packs.keys().map(|id| &**id).chain(self.unusable())
    }

    pub(crate) fn unusable(&self) -> impl Iterator<Item = &str> {
        self.malformed.keys().map(String::as_str)
    }

    pub fn get(&self, id: &str) -> Option<&PackEntry> {
        self.packs.get(id)
    }

    pub fn has(&self, id: &str) -> bool {
        self.packs.contains_key(id)
    }

    /// Whether it has the id at all, usable or not.
    pub(crate) fn mentions(&self, id: &str) -> bool {
        self.has(id) || self.malformed.contains_key(id)
    }

    /// Like [`Self::get`], with the reason if there is none.
    pub fn pack(&self, id: &str) -> Result<&PackEntry> {
        if let Some(reason) = self.malformed.get(id) {
            let message = format!("pack {id} has an unusable entry in config.yaml, {reason}");
            bail!(problem(message, format_args!("correct it, or run pan remove {id}")));
        }
        let hint = "pan list --all shows the packs on this machine, and pan add adds one";
        self.get(id).ok_or_else(|| match self.hint_for_source(id) {
            Some(hint) => problem(format_args!("unknown pack: {}", redact(id)), hint),
            None => unknown("pack", id, self.packs.keys(), hint),
        })
    }

    /// The same, for what only a pack with commits can do.
    pub fn pinned_pack(&self, id: &str) -> Result<&PackEntry> {
        let entry = self.pack(id)?;
        if entry.is_link() {
            let message = format!("{id} is your linked folder {}, which has no commit to pin", entry.url);
            bail!(problem(message, "each launch takes it as it is"));
        }
        Ok(entry)
    }

    /// For a source that was typed where the id of a pack belongs.
    pub fn hint_for_source(&self, typed: &str) -> Option<String> {
        typed.contains('/').then_some(())?;
        let is_from_it = |entry: &&PackEntry| {
            [typed.to_owned(), format!("github.com/{typed}")]
                .iter()
                .any(|url| entry.url.is_same_repository(&url.into()))
        };
        Some(match self.iter().find(is_from_it) {
            Some(entry) => format!("that is the source of the pack {}; use this id", entry.id),
            None => format!(
                "if that is a source, pan try {0} starts it once, and pan add {0} keeps it",
                shell_word(&redact(typed))
            ),
        })
    }
}
