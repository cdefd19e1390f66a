//! The coding agents that we launch. All that is particular to one is in its folder.

pub(crate) mod across;
mod arguments;
mod claude;
mod codex;
pub(crate) mod commands;
mod copilot;
pub(crate) mod cost;
mod draft;
mod facts;
mod fit;
pub(crate) mod hooks;
pub(crate) mod installed;
mod installed_flags;
pub(crate) mod instructions;
pub(crate) mod native;
mod opencode;
mod pi;
mod seam;
pub mod servers;
pub mod strays;

use std::collections::BTreeSet;
use std::fmt::{self, Debug, Display};
use std::path::PathBuf;

use anyhow::Result;
use camino::Utf8PathBuf;
use clap::ValueEnum;
use clap::builder::PossibleValue;
pub(crate) use draft::{Draft, NO_OVERRIDES, NO_PACKS};
pub use facts::{Facts, Feature};
use indexmap::IndexMap;
pub use installed::Installation;
pub(crate) use installed::{Extras, Installed};
pub(crate) use installed_flags::InstalledFlags;
pub use seam::Harness;
pub(crate) use seam::{Adapted, MountLink, Traces};
use serde::{Serialize, Serializer};

use crate::home::Home;
use crate::model::{PartKind, Plugin, Survey};
use crate::sys::{disk, env, programs};
use crate::text::enumerated;

impl Harness {
    pub const ALL: &[Self] = &[
        Self(&claude::DRIVER),
        Self(&codex::DRIVER),
        Self(&pi::DRIVER),
        Self(&opencode::DRIVER),
        Self(&copilot::DRIVER),
    ];

    /// The one that a report is about when the user names none.
    pub const DEFAULT: Self = Self::ALL[0];

    pub fn all() -> impl Iterator<Item = Self> + Clone {
        Self::ALL.iter().copied()
    }

    /// The name of its program, and of its context blocks.
    pub fn name(self) -> &'static str {
        self.facts().name
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|harness| harness.name() == name)
    }

    /// `claude, codex, … or copilot`, with `conjunction` before the last.
    pub fn names(conjunction: &str) -> String {
        enumerated(Self::all().map(Self::name), conjunction)
    }

    pub fn takes(self, feature: Feature) -> bool {
        self.facts().takes.contains(&feature)
    }

    /// For each harness that misses any, what does not reach it of the `plugins` of a whole pack.
    pub fn losses_of<'a>(
        survey: &Survey,
        plugins: impl Iterator<Item = &'a Plugin> + Clone,
    ) -> IndexMap<&'static str, Vec<String>> {
        let losses = Self::all().map(|harness| (harness.name(), harness.losses(survey, plugins.clone())));
        losses.filter(|(_, losses)| !losses.is_empty()).collect()
    }

    pub(crate) fn losses<'a>(
        self,
        survey: &Survey,
        plugins: impl Iterator<Item = &'a Plugin> + Clone,
    ) -> Vec<String> {
        let kinds_of = |plugin| survey.documents_of(plugin).map(|it| &it.kind).chain(plugin.parts.keys());
        let lacking = self.facts().lacking_parts();
        let mut kinds = BTreeSet::new();
        if !lacking.is_empty() {
            kinds.extend(plugins.clone().flat_map(kinds_of).filter(|kind| lacking.contains(kind)));
        }

        let mut losses: Vec<_> = kinds.into_iter().map(|kind: &PartKind| kind.plural().to_owned()).collect();
        for plugin in plugins {
            losses.extend(self.untranslated(plugin).iter().map(|part| format!("{part} of {}", plugin.name)));
        }
        losses
    }

    /// The first program of its name on PATH, shims aside, unless that is an unrelated one.
    pub fn program(self, home: &Home) -> Option<PathBuf> {
        let first = programs::find_all(self.name()).find(|file| !programs::is_shim(file))?;
        (!InstalledFlags::new(home, Some(&first), self.facts()).is_namesake()).then_some(first)
    }

    /// The one that reports and advice speak of: the first that is installed.
    pub fn usual(home: &Home) -> Self {
        Self::all().find(|harness| harness.program(home).is_some()).unwrap_or(Self::DEFAULT)
    }

    /// Whether a shim or an alias should stand for its name.
    pub fn is_expected(self, home: &Home) -> bool {
        self.facts().is_assumed || self.program(home).is_some()
    }

    /// Whether reports speak of it: it is expected, or has been run here.
    pub fn is_in_use(self, home: &Home) -> bool {
        // One whose directory cannot be looked at is reported on, which names the failure.
        self.is_expected(home) || disk::is_dir(&self.config_dir(home)).unwrap_or(true)
    }

    pub fn in_use(home: &Home) -> impl Iterator<Item = Self> {
        Self::all().filter(move |harness| harness.is_in_use(home))
    }

    /// Those that are on PATH, or else the default one.
    pub fn installed_here(home: &Home) -> Vec<Self> {
        let on_path: Vec<_> = Self::all().filter(|harness| harness.program(home).is_some()).collect();
        if on_path.is_empty() { vec![Self::DEFAULT] } else { on_path }
    }

    pub fn config_dir(self, home: &Home) -> Utf8PathBuf {
        let moved = env::variable(self.facts().config_variable);
        let moved = moved.and_then(|dir| camino::absolute_utf8(home.expand(&dir)).ok());
        moved.unwrap_or_else(|| self.default_dir(home))
    }
}

impl PartialEq for Harness {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Display for Harness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl Debug for Harness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl Serialize for Harness {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl ValueEnum for Harness {
    fn value_variants<'a>() -> &'a [Self] {
        Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name()).aliases(self.facts().aliases))
    }
}
