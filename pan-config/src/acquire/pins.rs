//! The pins that one acquisition moves.

use anyhow::{Result, bail};

use crate::error::problem;
use crate::scope::Scope;
use crate::settings::{Move, PackEntry, Settings};
use crate::state::{Level, Place, Registry};
use crate::sys::files;

/// The pin that a command is about.
#[derive(Clone, Copy, PartialEq)]
pub enum Pin<'a> {
    /// The one that applies in the working directory, and no other.
    InUse,
    /// This and the next move a checkout's pin along, if it has one.
    Global,
    Project(&'a str),
}

impl<'a> Pin<'a> {
    /// That of a `--project`, or else the global one.
    pub fn of(project: Option<&'a str>) -> Self {
        project.map_or(Self::Global, Self::Project)
    }

    /// The key of the project `here`, if it has a pin of its own.
    pub(super) fn project_with(here: &'a Scope, id: &str) -> Option<&'a str> {
        here.project.as_ref().filter(|project| project.pin(id).is_some()).map(|project| &*project.key)
    }
}

#[derive(Default)]
pub struct Pins {
    /// The entry to move on from. `None` for a new pack.
    pub current: Option<PackEntry>,
    /// Narrowest first.
    pub places: Vec<Place>,
    /// The pack's entry in `config.yaml`, as the user is shown the change.
    global: Option<PackEntry>,
    /// The pin of the team file, which a checkout moves away from.
    of_team: Option<PackEntry>,
}

impl Pins {
    pub(super) fn of_new_pack() -> Self {
        Self { places: vec![Place::Global], ..Self::default() }
    }

    /// For a commit that the team file itself chooses, once it is trusted.
    pub(super) fn staying_at(current: PackEntry) -> Self {
        Self { current: Some(current), ..Self::default() }
    }

    /// Those of a command that is run `here`, with the entry to move on from.
    ///
    /// In a checkout with a team file, the global pin moves along only if `is_in_step` with the entry there.
    pub(super) fn of(
        settings: &Settings,
        here: &Scope,
        pin: Pin<'_>,
        id: &str,
        is_in_step: impl Fn(&PackEntry, &PackEntry) -> bool,
    ) -> Result<(PackEntry, Self)> {
        let project = match pin {
            Pin::Global => None,
            Pin::Project(key) => Some(key),
            Pin::InUse => Pin::project_with(here, id),
        };
        let global = Registry::global(settings)?.pinned_pack(id)?.clone();
        let named = project.map(|key| settings.projects()?.get(key).cloned()).transpose()?;
        let in_checkout = Registry::at(settings, here)?;

        let mut of_team = None;
        if project.is_none_or(|key| Place::Project(key.to_owned()).applies_to(here)) {
            of_team = known_team_pin(settings, here, &in_checkout, id)?;
        }

        let mut places = Vec::new();
        let current = if of_team.is_some() {
            places.push(Place::Worktree(files::real_path(&here.team_root())));
            in_checkout.pack(id)?.unedited()
        } else {
            Registry::of_project(settings, named.as_ref())?.pack(id)?.unedited()
        };
        match project {
            Some(key) => places.push(Place::Project(key.to_owned())),
            None if is_in_step(&current, &global) => places.push(Place::Global),
            None => {}
        }
        if pin == Pin::InUse {
            places.truncate(1);
        }
        Ok((current.clone(), Self { current: Some(current), places, global: Some(global), of_team }))
    }

    /// Pins a project in place of the global pin, which other places go on using.
    pub(super) fn confine_to(&mut self, key: String) {
        if let Some(place) = self.places.iter_mut().find(|place| **place == Place::Global) {
            *place = Place::Project(key);
        }
    }

    pub(super) fn are_at(&self, settings: &Settings, entry: &PackEntry) -> Result<bool> {
        let is_there = |pin: &Option<PackEntry>| pin.as_ref().is_some_and(|pin| pin.is_at(entry));
        let mut are_all_there = is_there(&self.current);
        for place in &self.places {
            are_all_there &= match place {
                Place::Global => is_there(&self.global),
                Place::Project(key) => settings.projects()?.get(key)?.pin(&entry.id) == Some(&entry.as_pin()),
                // A checkout has what the move starts from.
                Place::Worktree(_) | Place::Issue { .. } => true,
            };
        }
        Ok(are_all_there)
    }

    /// Each place, with the entry that it leaves.
    pub(super) fn departures(&self) -> impl Iterator<Item = (&Place, &PackEntry)> {
        self.places.iter().filter_map(|place| {
            let from = if *place == Place::Global { &self.global } else { &self.current };
            Some((place, from.as_ref()?))
        })
    }

    pub(super) fn move_to(&self, settings: &Settings, entry: &PackEntry) -> Result<()> {
        // Widest first: a second try starts from what the narrowest has.
        for place in self.places.iter().rev() {
            match (place, &self.of_team) {
                (Place::Global, _) => self.move_global(settings, entry)?,
                (Place::Project(key), _) => settings.set_project_pin(key, &entry.id, Some(entry))?,
                (Place::Worktree(dir), Some(from)) => settings.edit_worktree(dir, |worktree| {
                    worktree.moves.retain(|moved| moved.from.id != entry.id || !moved.from.is_same_as(from));
                    let is_back = entry.is_same_as(from) && entry.reference == from.reference;
                    worktree
                        .moves
                        .extend((!is_back).then(|| Move { from: from.clone(), to: entry.as_pin() }));
                })?,
                _ => bail!("{place} holds no pins"),
            }
        }
        Ok(())
    }

    fn move_global(&self, settings: &Settings, entry: &PackEntry) -> Result<()> {
        settings.edit_config(|config, edit| {
            if Registry::of(config).get(&entry.id) != self.global.as_ref() {
                bail!(problem(
                    format_args!("pack {} was changed in the meantime", entry.id),
                    "run the command again"
                ));
            }
            entry.register(edit)
        })
    }
}

/// A move from a pin that the user has yet to import would let `export` undo a colleague's update.
fn known_team_pin(
    settings: &Settings,
    here: &Scope,
    in_checkout: &Registry,
    id: &str,
) -> Result<Option<PackEntry>> {
    let Some(pin) = in_checkout.team_pin(id) else { return Ok(None) };
    let is_known = matches!(in_checkout.pinned_at(id), Level::Team | Level::Worktree)
        || settings.team_file(&here.team_root())?.is_some_and(|file| file.was_seen_by(here.project.as_ref()));
    Ok(is_known.then(|| pin.clone()))
}
