//! `cache/updates.json`: what the remotes last said, so that reports can repeat it without the network.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{PackEntry, Settings};
use crate::names::Commit;

/// What a pin could move to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Update {
    pub commit: Commit,
    /// Its tag, if it has one.
    pub release: Option<String>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Known {
    updates: Vec<(PackEntry, Update)>,
}

impl Update {
    pub fn version(&self) -> &str {
        self.release.as_deref().unwrap_or(self.commit.short())
    }
}

impl Settings {
    pub(crate) fn known_update(&self, entry: &PackEntry) -> Result<Option<Update>> {
        let known = self.record::<Known>(&self.home.updates())?;
        Ok(known.updates.iter().find(|(pin, _)| is_about(pin, entry)).map(|(_, update)| update.clone()))
    }

    /// Replaces what was known about these pins.
    pub(crate) fn note_updates(&self, answers: &[(&PackEntry, Option<&Update>)]) -> Result<()> {
        self.edit_record(&self.home.updates(), |known: &mut Known| {
            for (entry, update) in answers {
                known.updates.retain(|(pin, _)| !is_about(pin, entry));
                known.updates.extend(update.map(|update| (entry.as_pin(), update.clone())));
            }
            Ok(())
        })
    }
}

fn is_about(pin: &PackEntry, entry: &PackEntry) -> bool {
    pin.id == entry.id && pin.reference == entry.reference && pin.is_same_as(entry)
}
