//! The pins that one update or rollback moves.

use anyhow::{Result, bail};
use camino::Utf8PathBuf;

use crate::error::problem;
use crate::home::Home;
use crate::scope::Scope;
use crate::settings::{Config, Move, PackEntry, Project, TeamFile, Worktree};
use crate::state::{Chooser, Registry};
use crate::sys::files;

/// Where a command is run, and the project that it names.
pub struct Whereabouts {
    pub here: Scope,
    pub project: Option<Project>,
}

pub enum Place {
    /// With its entry now, unless the pack is new.
    Global(Option<PackEntry>),
    Project(Box<Project>),
    /// A checkout, with the pin of its team file.
    Worktree(Utf8PathBuf, PackEntry),
}

impl Whereabouts {
    /// The entry to move on from, and the places that move, narrowest first.
    ///
    /// In a checkout with a team file, the global pin moves along only if `is_in_step` with the entry there.
    pub(super) fn places(
        &self,
        home: &Home,
        id: &str,
        is_in_step: impl Fn(&PackEntry, &PackEntry) -> bool,
    ) -> Result<(PackEntry, Vec<Place>)> {
        let Self { here, project } = self;
        let config = Config::load(home)?;
        let (global, in_checkout) =
            (Registry::global(&config).pack(id)?.clone(), Registry::at(home, &config, here));
        let is_about_here =
            project.as_ref().is_none_or(|named| here.project.as_ref().is_some_and(|it| it.key == named.key));
        // A move from a pin that the user has yet to import would let `export` undo a colleague's update.
        let is_known = |pin: &&PackEntry| {
            let file = || TeamFile::load(&here.team_root()).ok().flatten();
            matches!(in_checkout.chooser(&pin.id), Chooser::TeamFile | Chooser::Worktree)
                || file().is_some_and(|file| file.was_seen_by(here.project.as_ref()))
        };
        let team_pin = in_checkout.team_pin(id).filter(|_| is_about_here).filter(is_known);
        let current = match team_pin {
            Some(_) => in_checkout.pack(id)?.clone(),
            None => Registry::of_project(home, &config, project.as_ref()).pack(id)?.clone(),
        };
        let mut places = Vec::from_iter(
            team_pin.map(|pin| Place::Worktree(files::real_path(&here.team_root()), pin.clone())),
        );
        match project {
            Some(project) => places.push(Place::Project(project.clone().into())),
            None if is_in_step(&current, &global) => places.push(Place::Global(Some(global))),
            None => {}
        }
        Ok((current, places))
    }
}

impl Place {
    /// Stored as the key of its history, so it must not change.
    pub fn name(&self) -> String {
        match self {
            Self::Global(_) => "global".into(),
            Self::Project(project) => format!("project {}", project.key),
            Self::Worktree(dir, _) => format!("checkout {dir}"),
        }
    }

    /// Whether its own pin is `entry` already. A checkout has what the move starts from.
    pub(super) fn has(&self, entry: &PackEntry) -> bool {
        match self {
            Self::Global(global) => global.as_ref() == Some(entry),
            Self::Project(project) => project.pin(&entry.id) == Some(&entry.as_pin()),
            Self::Worktree(..) => true,
        }
    }

    pub(super) fn pin(&self, home: &Home, entry: &PackEntry) -> Result<()> {
        let id = &entry.id;
        match self {
            Self::Global(shown) => Config::update(home, |config, edit| {
                if Registry::global(config).get(id) != shown.as_ref() {
                    bail!(problem(
                        format_args!("pack {id} was changed in the meantime"),
                        "run the command again"
                    ));
                }
                entry.write(edit, &["skills", "packs"])
            }),
            Self::Project(project) => project.set_pin(home, id, Some(entry)),
            Self::Worktree(dir, from) => Worktree::update(home, dir, |worktree| {
                worktree.moves.retain(|moved| moved.from.id != *id || !moved.from.is_same_as(from));
                let is_back = entry.is_same_as(from) && entry.reference == from.reference;
                worktree.moves.extend((!is_back).then(|| Move { from: from.clone(), to: entry.as_pin() }));
            }),
        }
    }
}
