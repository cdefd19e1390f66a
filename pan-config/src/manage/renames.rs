//! Giving a plugin's new name what the user had set for its old one.
//!
//! The old values stay, for a rollback and for the places whose pins have not moved.

use anyhow::{Result, bail};

use super::set::{self, Setting};
use crate::acquire::Rename;
use crate::names::{PluginId, SkillId, ToggleKey};
use crate::settings::options::Owner;
use crate::settings::{PackEntry, Settings};
use crate::state::{StoredToggle, StoredToggles, Subject};

/// From the pin `old` to `new`. What the new name has already stays.
pub fn carry(settings: &Settings, old: &PackEntry, new: &PackEntry, renames: &[Rename]) -> Result<()> {
    if renames.is_empty() {
        return Ok(());
    }
    let (home, source) = (settings.home.root(), &new.url.essence());
    for Rename { from, to } in renames.iter().filter(|_| old.url.is_same_repository(&new.url)) {
        let owner = |plugin| Owner { home, source, plugin, project: None };
        owner(from).copy_to(&owner(to))?;
    }

    let StoredToggles { toggles, unread } = StoredToggles::of(settings, &new.id);
    for StoredToggle { name, is_on, place } in &toggles {
        let Some(subject) = renames.iter().find_map(|rename| renamed(name, rename)) else { continue };
        // A mark goes only where its toggle does.
        let toggle = ToggleKey { is_mark: false, ..subject.key() }.to_string();
        if !toggles.iter().any(|other| other.name == toggle && other.place == *place) {
            set::store_each(settings, place, &[(subject, if *is_on { Setting::On } else { Setting::Off })])?;
        }
    }
    if let Some(why) = unread.first() {
        bail!("some toggles of the renamed plugins were not carried over: {why}");
    }
    Ok(())
}

/// For `from@pack` and `pack/from:skill`.
fn renamed(toggle: &str, Rename { from, to }: &Rename) -> Option<Subject> {
    if let Some(SkillId { pack, name }) = SkillId::parse(toggle) {
        let (_, skill) = name.split_once(':').filter(|(plugin, _)| plugin == from)?;
        return Some(Subject::of_pack_toggle(&format!("{pack}/{to}:{skill}")));
    }
    let key = ToggleKey::parse(toggle);
    let id = PluginId::parse(key.name).filter(|id| id.plugin == from)?;
    let name = &PluginId { plugin: to, ..id }.to_string();
    Some(Subject::Plugin(ToggleKey { name, ..key }.to_string()))
}
