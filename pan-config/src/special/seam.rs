//! What general code may ask of a special pack.

use anyhow::Result;
use camino::Utf8Path;

use super::runtime::{Leftovers, Runtime};
use crate::harness::{Feature, Harness};
use crate::model::{Contribution, Discovery, Extracted, Journal, Known, Survey, Tree};
use crate::scope::Scope;
use crate::settings::{Adapter, PackEntry, Projects};
use crate::state::{Levels, Registry};

pub struct Facts {
    /// What its makers call it.
    pub title: &'static str,
    pub known: Known,
    /// Every pack with this adapter is its. Without one, only the pack with its id is.
    pub own_adapter: Option<Adapter>,
    /// "Not applied" labels that hold whatever its files show.
    pub carries: &'static [&'static str],
    /// The program that its skills call.
    pub requires: Option<&'static str>,
    /// What a harness has to take, or else gets none of its skills.
    pub needs: &'static [Feature],
    /// Variables that only a launch sets to these values, and that hold for that launch alone.
    pub own_variables: &'static [(&'static str, &'static str)],
    /// The files that it keeps in an agent's directory.
    pub agent_files: &'static [&'static str],
    pub is_in_status: bool,
}

impl Facts {
    pub(crate) const NONE: Self = Self {
        title: "",
        known: Known::CUSTOM,
        own_adapter: None,
        carries: &[],
        requires: None,
        needs: &[],
        own_variables: &[],
        agent_files: &[],
        is_in_status: false,
    };

    pub fn owns(&self, id: &str, adapter: Option<Adapter>) -> bool {
        if self.own_adapter.is_some() { self.own_adapter == adapter } else { self.known.id == id }
    }
}

/// A launch, as a special pack sees it.
pub struct LaunchView<'a> {
    pub scope: &'a Scope,
    pub registry: &'a Registry,
    pub levels: &'a Levels,
    pub harness: Harness,
    /// Its pack, if the launch has that.
    pub pack: Option<&'a PackEntry>,
    pub agent_dir: Option<&'a Utf8Path>,
    pub private_home: Option<&'a Utf8Path>,
}

pub trait Integration: Sync {
    fn facts(&self) -> &'static Facts;

    /// Finds the skills of a pack with its own adapter.
    fn discover(&self, _tree: &Tree, _found: &mut Discovery) {}

    /// Changes the body of each such skill.
    fn rewrite(&self, _body: &mut String) {}

    /// Corrects what the survey of such a pack says.
    fn amend(&self, _tree: &Tree, _survey: &mut Survey) -> Result<()> {
        Ok(())
    }

    /// For a pack that has to be prepared by running its code.
    fn runtime<'a>(&self, _pack: &'a Extracted<'a>) -> Option<Box<dyn Runtime + 'a>> {
        None
    }

    /// Asked at every launch. If it fails, the launch goes without its pack.
    fn contribute(&self, _launch: &LaunchView<'_>, _journal: &mut Journal) -> Result<Option<Contribution>> {
        Ok(None)
    }

    /// For `pan doctor`: the name of a check, and how it went.
    fn check(&self, _entry: &PackEntry) -> Option<(&'static str, Result<String>)> {
        None
    }

    /// What its skills have left in the user's projects.
    fn leftovers(&self, _projects: &Projects) -> Leftovers {
        Leftovers::default()
    }
}
