//! Choosing among what is trusted. The narrowest pin that is trusted wins, and no pin can do more.

use anyhow::Result;
use camino::Utf8Path;

use super::{Level, Registry};
use crate::error::one_line;
use crate::scope::Scope;
use crate::settings::{PackEntry, Project, Settings, TeamFile, Worktree};
use crate::sys::log::debug;
use crate::sys::{disk, files};

impl Registry {
    /// For all that happens in a place: launches, lists, and the team file.
    pub fn at(settings: &Settings, scope: &Scope) -> Result<Self> {
        let mut registry = Self::pinned_in(settings, scope.project.as_ref())?;
        if let Err(error) = registry.follow_team_file(settings, scope) {
            registry.warnings.push(format!("the team's pins are not applied: {}", one_line(&error)));
        }
        registry.add_edits(
            settings,
            scope.project.as_ref().map(|project| &*project.key),
            Some(&scope.team_root()),
        );
        for PackEntry { id, commit, .. } in registry.iter() {
            debug!(
                "pin: {id} is at {} in {}, by the {} pin",
                commit.short(),
                scope.dir,
                registry.pinned_at(id)
            );
        }
        Ok(registry)
    }

    /// As in a checkout of `project` that has no team file.
    pub(crate) fn of_project(settings: &Settings, project: Option<&Project>) -> Result<Self> {
        let mut registry = Self::pinned_in(settings, project)?;
        registry.add_edits(settings, project.map(|project| &*project.key), None);
        Ok(registry)
    }

    fn pinned_in(settings: &Settings, project: Option<&Project>) -> Result<Self> {
        let mut registry = Self::global(settings)?;
        let Some(Project { key, pins, .. }) = project else { return Ok(registry) };
        for pin in pins {
            if registry.has(&pin.id) && !registry.choose(settings, pin, Level::Project) {
                let (id, commit) = (&pin.id, pin.commit.short());
                let hint = format!("run pan skills pack unpin {id} --project {key}");
                registry
                    .warnings
                    .push(format!("project {key} pins {id} at {commit}, which is not trusted; {hint}"));
            }
        }
        Ok(registry)
    }

    fn follow_team_file(&mut self, settings: &Settings, scope: &Scope) -> Result<()> {
        let root = scope.team_root();
        if !disk::exists(&TeamFile::path(&root))? {
            return Ok(());
        }
        let worktree = settings.worktree(&files::real_path(&root));
        let worktree = worktree.inspect_err(|error| self.warnings.push(one_line(error))).unwrap_or_default();

        if !scope.project.as_ref().is_some_and(Project::follows_team_file) {
            return self.ask_for_import(settings, &root, &worktree, "has skill packs for this project");
        }

        self.team_file = settings.team_file(&root)?.unwrap_or_default();
        let untrusted = self.follow_team_pins(settings, &worktree);
        if untrusted.is_empty() {
            return Ok(());
        }
        let why = format!("pins what you have not trusted in that form: {}", untrusted.join(", "));
        self.ask_for_import(settings, &root, &worktree, &why)
    }

    /// Returns the pins that are not trusted.
    fn follow_team_pins(&mut self, settings: &Settings, worktree: &Worktree) -> Vec<String> {
        let mut untrusted = Vec::new();
        for pin in &self.team_file.packs.clone() {
            let moved =
                worktree.moves.iter().find(|moved| moved.from.id == pin.id && moved.from.is_same_as(pin));
            let has_moved = moved.is_some_and(|moved| self.choose(settings, &moved.to, Level::Worktree));
            if !has_moved && !self.choose(settings, pin, Level::Team) {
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
        untrusted
    }

    fn ask_for_import(
        &mut self,
        settings: &Settings,
        root: &Utf8Path,
        worktree: &Worktree,
        why: &str,
    ) -> Result<()> {
        let line = format!("{} {why}; run pan import (--dismiss only hides this line)", TeamFile::path(root));
        match &worktree.dismissed {
            Some(dismissed) if *dismissed == settings.team_fingerprint(root)? => self.dismissed.push(line),
            _ => self.warnings.push(line),
        }
        Ok(())
    }

    /// Makes `pin` the pack's entry, if it is trusted.
    fn choose(&mut self, settings: &Settings, pin: &PackEntry, level: Level) -> bool {
        match Self::trusted(settings, pin) {
            Ok(Some(entry)) => {
                self.pinned_at.insert(entry.id.clone(), level);
                self.packs.insert(entry.id.clone(), entry);
                true
            }
            Ok(None) => false,
            Err(error) => {
                self.warnings.push(one_line(&error));
                false
            }
        }
    }

    /// What this checkout's team file asks for, trusted or not, in a project that follows it.
    pub(crate) fn team_pin(&self, id: &str) -> Option<&PackEntry> {
        self.team_file.packs.iter().find(|pin| pin.id == *id)
    }
}
