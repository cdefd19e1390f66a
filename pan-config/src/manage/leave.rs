//! Taking a pack, or one plugin of it, out of one project, and telling what else still uses the pack.

use anyhow::Result;

use super::pins;
use super::set::{self, Setting};
use crate::names::{PluginId, SkillId, ToggleKey};
use crate::scope::Scope;
use crate::settings::Settings;
use crate::state::{Levels, Place, Registry, StoredToggle, StoredToggles, Subject};
use crate::store::group::{self, Group, Origin};

pub struct Leaving {
    /// The values to clear.
    toggles: Vec<StoredToggle>,
    /// The project whose pin goes too.
    unpinned: Option<String>,
    pack: String,
    /// Whether a wider value would keep it on here, so that it has to be turned off.
    pub is_on_anyway: bool,
    /// What goes on using the pack, in words.
    pub other_users: Vec<String>,
    /// Whether the team file here is among those.
    pub is_in_team_file: bool,
}

impl Leaving {
    /// `subject` is a pack or a plugin. With `is_global`, it leaves the global level and all that apply `here`.
    pub fn of(settings: &Settings, here: &Scope, subject: &Subject, is_global: bool) -> Result<Self> {
        let pack = PluginId::pack_of(subject.name());
        let StoredToggles { toggles, unread } = StoredToggles::of(settings, pack);
        let goes = |toggle: &StoredToggle| {
            is_part_of(&toggle.name, subject)
                && toggle.place.applies_to(here)
                && (is_global || toggle.place != Place::Global)
        };
        let (toggles, kept): (Vec<_>, Vec<_>) = toggles.into_iter().partition(goes);

        let mut levels = Levels::at(settings, here)?;
        for StoredToggle { name, place, .. } in &toggles {
            let values = levels.of_place(place);
            values.packs.remove(name);
            values.skills.remove(name);
        }
        let is_on_anyway = match PluginId::parse(subject.name()) {
            Some(id) => levels.views().any(|levels| levels.plugin(id).enabled),
            None => levels.wants(pack),
        };

        let in_words = |place: &Place| match place {
            Place::Global => "it is on globally".to_owned(),
            _ if place.applies_to(here) => "other parts of it are on".into(),
            _ => format!("it is on in {place}"),
        };
        let mut other_users: Vec<_> =
            kept.iter().filter(|it| it.turns_on()).map(|it| in_words(&it.place)).collect();
        other_users.extend(unread.iter().map(|why| format!("some settings cannot be read ({why})")));

        let registry = Registry::at(settings, here)?;
        let is_in_team_file = registry.team_pin(pack).is_some();
        other_users.extend(is_in_team_file.then(|| "you share it with the team".into()));
        for pins::Pin { place, entry } in pins::all(settings)? {
            let is_of_another = entry.id == *pack && !place.applies_to(here);
            other_users.extend(is_of_another.then(|| format!("{} pins it", place.pin_name())));
        }
        for Group { name, origin, members } in Group::all(&*settings.config()?, &registry) {
            let has_it = origin == Origin::Own && members.iter().any(|member| group::is_about(member, pack));
            other_users.extend(has_it.then(|| format!("the group {name} has it")));
        }
        other_users.dedup();

        let project =
            here.project.as_ref().filter(|it| matches!(subject, Subject::Pack(_)) && it.pin(pack).is_some());
        let unpinned = project.map(|project| project.key.clone());
        Ok(Self { toggles, unpinned, pack: pack.to_owned(), is_on_anyway, other_users, is_in_team_file })
    }

    /// Whether anything is stored here for it.
    pub fn has_values(&self) -> bool {
        !self.toggles.is_empty() || self.unpinned.is_some()
    }

    pub fn clear(&self, settings: &Settings) -> Result<()> {
        for toggles in self.toggles.chunk_by(|a, b| a.place == b.place) {
            let cleared = |toggle: &StoredToggle| (Subject::of_pack_toggle(&toggle.name), Setting::Inherit);
            set::store_each(settings, &toggles[0].place, &toggles.iter().map(cleared).collect::<Vec<_>>())?;
        }
        self.unpinned.iter().try_for_each(|key| settings.set_project_pin(key, &self.pack, None))
    }
}

/// `toggle` is of the pack of `subject`.
fn is_part_of(toggle: &str, subject: &Subject) -> bool {
    let Some(PluginId { plugin, .. }) = PluginId::parse(subject.name()) else { return true };
    let of_skill = SkillId::parse(toggle).and_then(|id| id.name.split_once(':'));
    ToggleKey::parse(toggle).name == subject.name() || of_skill.is_some_and(|(owner, _)| owner == plugin)
}
