//! Holding the stored consents against the code that a commit has.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::Serialize;

use super::{Cached, format_1};
use crate::error::is_io;
use crate::home::Home;
use crate::model::Index;
use crate::names::PluginId;
use crate::settings::{Consents, PackEntry, Settings};
use crate::state::Registry;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum CodeState {
    None,
    Withheld,
    /// Withheld, because it has changed since the user allowed it.
    Lapsed,
    Allowed,
}

/// The state of each plugin of a commit that has code.
#[derive(Clone, Debug, Default)]
pub struct CodeStates {
    by_plugin: BTreeMap<String, CodeState>,
    /// Allowed, but for what they declare in a harness's own format.
    without_own: BTreeSet<String>,
}

impl CodeStates {
    /// Those of a pack as the user has it.
    pub fn of(settings: &Settings, entry: &PackEntry) -> Result<Self> {
        let cached = Cached::open(&settings.home, entry)?;
        cached.code_states(&cached.index()?)?.with_lapses(settings, entry)
    }

    /// `consents` are by plugin.
    pub(crate) fn given(index: &Index, consents: &Consents) -> Self {
        let mut states = Self::default();
        for (plugin, digest) in index.code_digests() {
            // Trusting a runtime pack ran its code.
            let state = if index.adapter.is_runtime() || consents.covers(plugin, &digest.all) {
                CodeState::Allowed
            } else if digest.without_own.as_ref().is_some_and(|digest| consents.covers(plugin, digest)) {
                states.without_own.insert(plugin.clone());
                CodeState::Allowed
            } else if consents.by_plugin.contains_key(plugin) {
                CodeState::Lapsed
            } else {
                CodeState::Withheld
            };
            states.by_plugin.insert(plugin.clone(), state);
        }
        states
    }

    /// A consent lapses too where a pin goes to a trusted commit that never had it.
    pub(crate) fn with_lapses(mut self, settings: &Settings, entry: &PackEntry) -> Result<Self> {
        if self.with(CodeState::Withheld).is_empty() {
            return Ok(self);
        }
        for other in Registry::trust(settings, &entry.id)?.approved {
            for plugin in consents_of(&settings.home, &other)?.by_plugin.keys() {
                if self.get(plugin) == CodeState::Withheld {
                    self.by_plugin.insert(plugin.clone(), CodeState::Lapsed);
                }
            }
        }
        Ok(self)
    }

    pub fn get(&self, plugin: &str) -> CodeState {
        self.by_plugin.get(plugin).copied().unwrap_or(CodeState::None)
    }

    pub fn allows(&self, plugin: &str) -> bool {
        self.get(plugin) == CodeState::Allowed
    }

    /// Whether that covers what the plugin declares in a harness's own format.
    pub fn allows_own(&self, plugin: &str) -> bool {
        self.allows(plugin) && !self.without_own.contains(plugin)
    }

    pub fn plugins(&self) -> impl Iterator<Item = &String> {
        self.by_plugin.keys()
    }

    pub fn with(&self, state: CodeState) -> Vec<String> {
        self.plugins().filter(|plugin| self.get(plugin) == state).cloned().collect()
    }

    /// Those of the `picked` plugins whose code does not run. None picked means all.
    pub fn withheld_among(&self, picked: &[String]) -> Vec<String> {
        let is_picked = |plugin: &&String| picked.is_empty() || picked.contains(plugin);
        self.plugins().filter(is_picked).filter(|plugin| !self.allows(plugin)).cloned().collect()
    }

    /// Never [`CodeState::Lapsed`]: programs know three states of a pack.
    pub fn of_pack(&self) -> CodeState {
        if self.by_plugin.is_empty() {
            CodeState::None
        } else if self.plugins().all(|plugin| self.allows(plugin)) {
            CodeState::Allowed
        } else {
            CodeState::Withheld
        }
    }

    /// The shortest thing to type after `pan allow` that means these `plugins` of `pack`, and no others.
    pub fn targets(&self, pack: &str, plugins: &[String]) -> String {
        if plugins.len() == self.by_plugin.len() {
            return pack.to_owned();
        }
        plugins.iter().map(|plugin| PluginId { plugin, pack }.to_string()).collect::<Vec<_>>().join(" ")
    }
}

/// What launches and reports say of consents that have lapsed, and the way out. `targets` are for `pan allow`.
pub fn lapse(targets: &str) -> anyhow::Error {
    crate::error::problem(
        format_args!("the code of {} is off, since it is not what you allowed", targets.replace(' ', ", ")),
        format_args!("to review it, run pan allow {targets}"),
    )
}

/// Those of `entry`, by plugin. A digest of a whole pack says nothing once its commit has left the cache.
pub(crate) fn consents_of(home: &Home, entry: &PackEntry) -> Result<Consents> {
    if entry.consents.of_pack.is_none() {
        return Ok(entry.consents.clone());
    }
    match Cached::open(home, entry).and_then(|cached| cached.by_plugin(&entry.consents, &cached.index()?)) {
        Err(error) if !is_io(&error) => Ok(Consents { of_pack: None, ..entry.consents.clone() }),
        consents => consents,
    }
}

impl Cached<'_> {
    /// Going by its own consents alone.
    pub fn code_states(&self, index: &Index) -> Result<CodeStates> {
        let mut states = CodeStates::given(index, &self.by_plugin(&self.entry.consents, index)?);
        let lapsed = states.with(CodeState::Lapsed);
        if lapsed.is_empty() || !self.entry.edits.iter().any(|edit| edit.is_own) {
            return Ok(states);
        }

        // The user has agreed to their own edits, so a consent to all the rest will do.
        let mut rest = self.entry.clone();
        rest.edits.retain(|edit| !edit.is_own);
        let rest = self.with(&rest)?;
        let of_rest = rest.code_states(&rest.index()?)?;
        for plugin in lapsed.into_iter().filter(|plugin| of_rest.allows(plugin)) {
            states.without_own.extend(of_rest.without_own.get(&plugin).cloned());
            states.by_plugin.insert(plugin, CodeState::Allowed);
        }
        Ok(states)
    }

    /// `consents` of this commit, with a digest of the whole pack turned into those that mean the same.
    pub(crate) fn by_plugin(&self, consents: &Consents, index: &Index) -> Result<Consents> {
        let Some(of_pack) = &consents.of_pack else { return Ok(consents.clone()) };
        if !self.entry.edits.is_empty() {
            let unedited = self.entry.unedited();
            let unedited = self.with(&unedited)?;
            return unedited.by_plugin(consents, &unedited.index()?);
        }
        let holds = self.had_digest(of_pack, index)?;

        let mut converted = Consents::default();
        for (plugin, digest) in index.code_digests() {
            if let Some(digest) = &digest.without_own {
                converted.add(plugin, holds.then_some(digest));
            }
        }
        consents.by_plugin.iter().for_each(|(plugin, digests)| converted.add(plugin, digests));
        Ok(converted)
    }

    /// Whether format 1 or 2 made `digest` of this commit.
    fn had_digest(&self, digest: &str, index: &Index) -> Result<bool> {
        if index.format_2_digest.as_deref() == Some(digest) {
            return Ok(true);
        }
        if self.entry.read_options.whole || index.adapter.is_runtime() {
            return Ok(false);
        }
        match self.remembered("format-1", format_1::digest) {
            Ok(earlier) => Ok(earlier == digest),
            Err(error) if is_io(&error) => Err(error),
            // Format 1 would have refused the commit.
            Err(_) => Ok(false),
        }
    }
}
