//! `trials/<key>/`: a home of its own for each source that is tried.
//!
//! Its trust and consents are in its own `config.yaml`, where no other launch or command looks.

use anyhow::Result;
use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use super::Registry;
use crate::home::Home;
use crate::names::{PackId, plain_name};
use crate::settings::{PackEntry, record};
use crate::sys::files;
use crate::sys::lock::Lock;

pub struct Trial {
    pub home: Home,
}

/// Written last, so that a trial that was declined half-way is none.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Agreed {
    packs: Vec<PackId>,
}

impl Trial {
    pub fn named(home: &Home, key: &str) -> Self {
        Self { home: home.at(home.trials().join(plain_name(key))) }
    }

    pub fn all(home: &Home) -> Vec<Self> {
        files::children(&home.trials()).into_iter().map(|dir| Self { home: home.at(dir) }).collect()
    }

    pub fn key(&self) -> &str {
        files::name(self.home.root())
    }

    /// Keeps `gc` and other tries out, and marks it as used now.
    pub fn lock(&self) -> Result<Lock> {
        let lock = Lock::directory(self.home.root(), "another try of this source")?;
        // In a read-only home nothing is collected either.
        files::touch(self.home.root());
        Ok(lock)
    }

    /// None until the user has agreed to them all.
    pub fn packs(&self) -> Result<Vec<PackEntry>> {
        let (Agreed { packs }, registry) =
            (record::load(&self.record())?, Registry::load_global(&self.home)?);
        packs.iter().map(|id| registry.pack(id).cloned()).collect()
    }

    pub fn agree_to(&self, packs: Vec<PackId>) -> Result<()> {
        record::update(&self.home, &self.record(), |agreed| {
            *agreed = Agreed { packs };
            Ok(())
        })
    }

    fn record(&self) -> Utf8PathBuf {
        self.home.root().join("trial.json")
    }
}
