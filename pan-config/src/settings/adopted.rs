//! `adopted.json`: the copies of other installers that packs have taken over from.

use std::collections::BTreeSet;
use std::rc::Rc;

use anyhow::Result;
use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use super::Settings;
use crate::names::PackId;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Adopted {
    /// Each as `name@marketplace`.
    pub plugins: BTreeSet<String>,
    pub skills: Vec<AdoptedSkill>,
    /// An earlier release wrote the two above without these.
    pub adoptions: Vec<Adoption>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AdoptedSkill {
    /// A real path.
    pub copy: Utf8PathBuf,
    pub pack: PackId,
    pub skill: String,
    pub has_code: bool,
}

/// One installation, and the pack that takes its place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Adoption {
    pub original: Original,
    pub pack: PackId,
    /// The toggles that are yet to be stored. `None` once it is finished.
    pub pending: Option<Vec<Toggle>>,
}

/// What it takes to install a plugin or a skill again.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Original {
    pub installer: String,
    /// What the installer calls it.
    pub key: String,
    /// `None` for the whole machine.
    pub project: Option<Utf8PathBuf>,
    /// The installer's word for where in the project it is recorded.
    pub scope: Option<String>,
    /// Of the skill, or of the plugin's marketplace. It has no credentials.
    pub source: Option<String>,
    pub reference: Option<String>,
    pub was_on: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Toggle {
    /// `None` for the whole machine.
    pub project: Option<Utf8PathBuf>,
    pub is_on: bool,
}

impl Original {
    /// Whether the two are one installation, wherever each came from.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.installer == other.installer && self.key == other.key && self.project == other.project
    }
}

impl Settings {
    pub(crate) fn adopted(&self) -> Result<Rc<Adopted>> {
        self.record(&self.home.adopted())
    }

    pub(crate) fn edit_adopted(&self, change: impl FnOnce(&mut Adopted)) -> Result<()> {
        self.edit_record(&self.home.adopted(), |adopted| {
            change(adopted);
            Ok(())
        })
    }
}
impl Adopted {
    pub fn find(&self, original: &Original, pack: &PackId) -> Option<&Adoption> {
        self.adoptions.iter().find(|known| known.original.is_same_as(original) && known.pack == *pack)
    }

    /// Takes the place of an earlier adoption of the same installation.
    pub fn insert(&mut self, adoption: Adoption) {
        match self.adoptions.iter_mut().find(|known| known.original.is_same_as(&adoption.original)) {
            Some(known) => *known = adoption,
            None => self.adoptions.push(adoption),
        }
    }

    /// Takes the place of an earlier record of the same copy.
    pub fn insert_skill(&mut self, skill: AdoptedSkill) {
        match self.skills.iter_mut().find(|known| known.copy == skill.copy) {
            Some(known) => *known = skill,
            None => self.skills.push(skill),
        }
    }
}
