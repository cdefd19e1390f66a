//! `adopted.json`: the copies of other installers that packs have taken over from.

use std::collections::BTreeSet;

use anyhow::Result;
use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use super::record;
use crate::home::Home;
use crate::names::PackId;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Adopted {
    /// Each as `name@marketplace`.
    pub plugins: BTreeSet<String>,
    pub skills: Vec<AdoptedSkill>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AdoptedSkill {
    /// A real path.
    pub copy: Utf8PathBuf,
    pub pack: PackId,
    pub skill: String,
    pub has_code: bool,
}

impl Adopted {
    pub fn load(home: &Home) -> Result<Self> {
        record::load(&home.adopted())
    }

    pub fn update(home: &Home, change: impl FnOnce(&mut Self)) -> Result<()> {
        record::update(home, &home.adopted(), |adopted| {
            change(adopted);
            Ok(())
        })
    }
}
