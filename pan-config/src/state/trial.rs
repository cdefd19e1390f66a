//! `trials/<key>/`: a home of its own for each source that is tried.
//!
//! Its trust and consents are in its own `config.yaml`, which no launch but its own reads.

use anyhow::Result;
use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use super::Registry;
use crate::home::Home;
use crate::names::{PackId, plain_name};
use crate::settings::{PackEntry, Settings};
use crate::sys::lock::Lock;
use crate::sys::{disk, files};

pub struct Trial {
    pub settings: Settings,
}

/// Written last, so that a trial that was declined half-way is none.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Agreed {
    packs: Vec<PackId>,
}

impl Trial {
    pub fn named(home: &Home, key: &str) -> Self {
        Self { settings: Settings::of(home.at(home.trials().join(plain_name(key)))) }
    }

    pub fn all(home: &Home) -> Result<Vec<Self>> {
        let entries = disk::entries(&home.trials())?.into_iter();
        let keys = entries.filter(|(key, kind)| kind.is_dir() && !key.starts_with(files::TEMPORARY));
        Ok(keys.map(|(key, _)| Self::named(home, &key)).collect())
    }

    /// Those with a pack that has the id `id`, or a source that the registered pack `id` has had.
    pub fn of_pack(settings: &Settings, id: &str) -> Result<Vec<(Self, PackEntry)>> {
        let approved = Registry::trust(settings, id)?.approved;
        let is_it = |tried: &&PackEntry| {
            tried.id == *id || approved.iter().any(|it| it.url.is_same_repository(&tried.url))
        };

        let mut found = Vec::new();
        for trial in Self::all(&settings.home)? {
            for entry in Registry::global(&trial.settings)?.iter().filter(is_it) {
                found.push((Self::named(&settings.home, trial.key()), entry.clone()));
            }
        }
        Ok(found)
    }

    pub fn home(&self) -> &Home {
        &self.settings.home
    }

    pub fn key(&self) -> &str {
        files::name(self.home().root())
    }

    /// Keeps `gc` and other tries out, and marks it as used now.
    pub fn lock(&self) -> Result<Lock> {
        let lock = Lock::directory(self.home().root(), "another try of this source")?;
        self.settings.forget();
        // In a read-only home nothing is collected either.
        files::touch(self.home().root());
        Ok(lock)
    }

    /// None until the user has agreed to them all.
    pub fn packs(&self) -> Result<Vec<PackEntry>> {
        let agreed = self.settings.record::<Agreed>(&self.record())?;
        let registry = Registry::global(&self.settings)?;
        agreed.packs.iter().map(|id| registry.pack(id).cloned()).collect()
    }

    pub fn agree_to(&self, packs: Vec<PackId>) -> Result<()> {
        self.settings.edit_record(&self.record(), |agreed| {
            *agreed = Agreed { packs };
            Ok(())
        })
    }

    /// Ends it, with all its trust and consents.
    pub(crate) fn discard(&self) -> Result<()> {
        let _lock = self.lock()?;
        files::remove(self.home().root())
    }

    fn record(&self) -> Utf8PathBuf {
        self.home().root().join("trial.json")
    }
}
