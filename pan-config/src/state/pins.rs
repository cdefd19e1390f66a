//! Choosing among what is trusted. The narrowest pin that is trusted wins, and no pin can do more.

use std::fmt::{self, Display};

use serde::Serialize;

use super::Registry;
use crate::error::one_line;
use crate::home::Home;
use crate::names::PackId;
use crate::scope::Scope;
use crate::settings::{PackEntry, Project, TeamFile, Trust, Worktree};
use crate::sys::files;
use crate::sys::observe::Observe;

/// What chose the commit of a pack.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Chooser {
    /// An update or rollback in this checkout, which its team file does not have yet.
    Worktree,
    TeamFile,
    Project,
    #[default]
    Global,
}

impl Chooser {
    /// For the end of a line about a pack. The global pin goes without saying.
    pub fn remark(self) -> String {
        if self == Self::Global { String::new() } else { format!("; pinned by {self}") }
    }
}

impl Display for Chooser {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Worktree => "this checkout",
            Self::TeamFile => "the team file",
            Self::Project => "the project",
            Self::Global => "the global pin",
        })
    }
}

impl Registry {
    pub(super) fn follow_project(&mut self, home: &Home, project: &Project) {
        for pin in project.pins.iter().filter(|pin| self.has(&pin.id)).collect::<Vec<_>>() {
            if !self.choose(home, pin, Chooser::Project) {
                let (id, key, commit) = (&pin.id, &project.key, pin.commit.short());
                let hint = format!("run pan skills pack unpin {id} --project {key}");
                self.warnings
                    .push(format!("project {key} pins {id} at {commit}, which is not trusted; {hint}"));
            }
        }
    }

    pub(super) fn follow_team_file(&mut self, home: &Home, scope: &Scope) {
        let root = scope.team_root();
        let path = TeamFile::path(&root);
        if !path.status().exists() {
            return;
        }
        let worktree = Worktree::load(home, &files::real_path(&root));
        let worktree = worktree.inspect_err(|error| self.warnings.push(one_line(error))).unwrap_or_default();
        let unmet = if scope.project.as_ref().is_some_and(Project::follows_team_file) {
            match TeamFile::load(&root) {
                Ok(file) => self.follow_pins(home, file.unwrap_or_default(), &worktree),
                Err(error) => {
                    return self
                        .warnings
                        .push(format!("the team's pins are not applied: {}", one_line(&error)));
                }
            }
        } else {
            Some("has skill packs for this project".into())
        };
        if let Some(unmet) = unmet {
            let line = format!("{path} {unmet}; run pan skills import (--dismiss only hides this line)");
            let is_dismissed = worktree
                .dismissed
                .is_some_and(|dismissed| TeamFile::fingerprint(&root).is_ok_and(|it| it == dismissed));
            if is_dismissed { &mut self.dismissed } else { &mut self.warnings }.push(line);
        }
    }

    /// Says which pins of `file` are not trusted, if any.
    fn follow_pins(&mut self, home: &Home, file: TeamFile, worktree: &Worktree) -> Option<String> {
        let mut untrusted = Vec::new();
        for pin in &file.packs {
            let moved =
                worktree.moves.iter().find(|moved| moved.from.id == pin.id && moved.from.is_same_as(pin));
            let has_moved = moved.is_some_and(|moved| self.choose(home, &moved.to, Chooser::Worktree));
            if !has_moved && !self.choose(home, pin, Chooser::TeamFile) {
                let instead =
                    self.get(&pin.id).map(|entry| format!(" (here it is at {})", entry.commit.short()));
                untrusted.push(format!(
                    "{} at {}{}",
                    pin.id,
                    pin.commit.short(),
                    instead.unwrap_or_default()
                ));
            }
        }
        self.team_file = file;
        (!untrusted.is_empty())
            .then(|| format!("pins what you have not trusted in that form: {}", untrusted.join(", ")))
    }

    /// Makes `pin` the pack's entry, if it is trusted.
    fn choose(&mut self, home: &Home, pin: &PackEntry, chooser: Chooser) -> bool {
        let Some(current) = self.packs.get_mut(&pin.id) else { return false };
        let (chosen_by, global) =
            self.chosen.entry(pin.id.clone()).or_insert_with(|| (Chooser::Global, current.clone()));
        // Most pins are the global one, and then no other file is read.
        let trusted = match global.is_same_as(pin) {
            true => Ok(Some(PackEntry { reference: pin.reference.clone(), ..global.clone() })),
            false => Trust::load(home, global).map(|trust| trust.find(pin)),
        };
        let trusted = trusted.inspect_err(|error| self.warnings.push(one_line(error)));
        trusted.ok().flatten().map(|entry| (*current, *chosen_by) = (entry, chooser)).is_some()
    }

    pub fn chooser(&self, id: &PackId) -> Chooser {
        self.chosen.get(id).map(|(chooser, _)| *chooser).unwrap_or_default()
    }

    /// What this checkout's team file asks for, trusted or not, in a project that follows it.
    pub(crate) fn team_pin(&self, id: &str) -> Option<&PackEntry> {
        self.team_file.packs.iter().find(|pin| pin.id == *id)
    }
}
