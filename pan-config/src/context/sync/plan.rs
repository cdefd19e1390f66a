//! The changes that a sync or a detach would make, and making them.

use std::collections::HashSet;

use anyhow::{Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use indexmap::IndexSet;
use serde::Serialize;

use super::manifest::Manifest;
use crate::context::backups::Backups;
use crate::context::blocks::{Fault, Template};
use crate::context::layers::Layer;
use crate::context::region::{self, BEADS, PANOPTICON, refusal};
use crate::context::repeats;
use crate::error::{is_io, one_line, problem};
use crate::git::links;
use crate::harness::Harness;
use crate::home::Home;
use crate::scope::Scope;
use crate::settings::{ContextSettings, Settings};
use crate::sys::{disk, files};
use crate::text::{Digest, without_bom};

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Change {
    pub path: Utf8PathBuf,
    #[serde(skip)]
    pub before: String,
    /// `None` deletes the file.
    #[serde(skip)]
    pub after: Option<String>,
    pub beads_removed: usize,
    #[serde(skip)]
    pub(super) needs_backup: bool,
    /// Set once the backup is made.
    pub backup: Option<Utf8PathBuf>,
}

#[derive(Debug, Default, Serialize)]
pub struct Outcome {
    pub changes: Vec<Change>,
    /// Each stopped one layer or file, and nothing else.
    pub errors: Vec<String>,
    pub notes: Vec<String>,
}

pub struct Plan<'a> {
    pub(super) home: &'a Home,
    pub(super) settings: ContextSettings,
    pub(super) manifest: Manifest,
    /// Of every layer that was read.
    pub(super) inputs: Digest,
    /// Those layers.
    layers: Vec<Layer>,
    /// The real path of each file whose region has been planned, changed or not.
    pub(super) claimed: HashSet<Utf8PathBuf>,
    pub outcome: Outcome,
}

/// A file's text without the blocks of other tools that a sync takes out.
pub(super) struct Tidied {
    pub(super) text: String,
    beads_removed: usize,
}

/// Every registered project, and the worktree that we are in.
pub(super) fn project_dirs(settings: &Settings, scope: &Scope) -> Result<Vec<Utf8PathBuf>> {
    let projects = settings.projects()?;
    let registered = projects.0.iter().map(|project| project.path.clone());
    let mut dirs = IndexSet::new();
    for dir in registered.chain(scope.project_dir()) {
        // One that cannot be reached stays in, and fails in its own turn.
        dirs.extend(disk::real(&dir).unwrap_or(Some(dir)));
    }
    Ok(dirs.into_iter().collect())
}

/// The real path of the file `name` in `dir`. `None` behind a link that we do not follow.
pub(super) fn own_path(dir: &Utf8Path, name: &str) -> Result<Option<Utf8PathBuf>> {
    match links::confine(&dir.join(name), dir) {
        Err(error) if is_io(&error) => Err(error),
        confined => Ok(confined.ok()),
    }
}

impl<'a> Plan<'a> {
    pub(super) fn new(settings: &'a Settings) -> Result<Self> {
        let home = &settings.home;
        Ok(Self {
            home,
            settings: settings.config()?.context.clone(),
            manifest: Manifest::load(home)?,
            inputs: Digest::default(),
            layers: Vec::new(),
            claimed: HashSet::new(),
            outcome: Outcome::default(),
        })
    }

    pub(super) fn attempt(&mut self, step: impl FnOnce(&mut Self) -> Result<()>) {
        if let Err(error) = step(self) {
            // Several steps may meet the same file.
            let error = one_line(&error);
            if !self.outcome.errors.contains(&error) {
                self.outcome.errors.push(error);
            }
        }
    }

    pub(super) fn note(&mut self, note: String) {
        self.outcome.notes.push(note);
    }

    fn warn(&mut self, file: &Utf8Path, fault: &Fault) {
        self.note(format!("{file}:{}: warning: {}", fault.line, fault.message));
    }

    pub(super) fn note_repeats(&mut self) {
        for layer in std::mem::take(&mut self.layers) {
            self.attempt(|plan| {
                for repeat in repeats::of(plan.home, &layer, layer.root.as_deref())? {
                    plan.warn(&repeat.file, &repeat.fault);
                }
                Ok(())
            });
        }
    }

    /// The text of `layer` to render. Its doubtful tags become notes.
    pub(super) fn source_of(&mut self, layer: &Layer) -> Result<Option<String>> {
        let Some(text) = layer.read()? else {
            // Its target may be on a disk that is not mounted just now, and the regions would lose its text.
            if disk::link_status(&layer.file)?.is_symlink() {
                let message = format!("{} is a link to nothing", layer.file);
                bail!(problem(message, "restore its target, or delete the link"));
            }
            return Ok(None);
        };
        for fault in Template::parse(&text).faults.iter().filter(|fault| !fault.error) {
            self.warn(&layer.file, fault);
        }
        self.layers.push(layer.clone());
        layer.source_in(&text).map(Some)
    }

    pub(super) fn note_leftover(&mut self, path: &Utf8Path) -> Result<()> {
        let note = format!("{path} still has a region, which is no longer updated; run pan context detach.");
        if region::is_in(path)? && !self.outcome.notes.contains(&note) {
            self.note(note);
        }
        Ok(())
    }

    pub(super) fn global_targets(&self) -> Result<Vec<Utf8PathBuf>> {
        let synced = Harness::all().filter_map(|harness| harness.synced_global(self.home));
        Ok(synced.chain(Harness::traces(self.home)?.instruction_files).collect())
    }

    /// A project can be a harness's own directory, or hold the file that it links to.
    pub(super) fn holds_global_layer(&self, real: &Utf8Path) -> Result<bool> {
        Ok(self.global_targets()?.iter().any(|target| files::real_path(target) == real))
    }

    pub(super) fn tidy(&self, text: &str) -> Tidied {
        let (text, _) = region::strip(text, PANOPTICON);
        let (text, beads_removed) =
            if self.settings.keep_beads { (text, 0) } else { region::strip(&text, BEADS) };
        Tidied { text, beads_removed }
    }

    /// Plans `content` as the region of the file at the real path `path`.
    pub(super) fn put_region(&mut self, path: &Utf8Path, content: &str) -> Result<()> {
        self.claim(path)?;
        let change = self.region_change(path, content)?;
        self.outcome.changes.extend(change);
        Ok(())
    }

    pub(super) fn claim(&mut self, path: &Utf8Path) -> Result<()> {
        if self.claimed.contains(path) {
            bail!(problem(
                format_args!("two layers would be rendered into {path}"),
                "replace the link that leads there with a file"
            ));
        }
        self.claimed.insert(path.to_owned());
        Ok(())
    }

    pub(super) fn region_change(&self, path: &Utf8Path, content: &str) -> Result<Option<Change>> {
        let before = disk::read_text(path)?.unwrap_or_default();
        let refuse = |invalid| refusal(path, &invalid);
        let current = region::content(&before).map_err(refuse)?;
        let Tidied { text, beads_removed } = self.tidy(&before);
        let is_as_written = current.is_some_and(|current| self.manifest.has_written(path, current));
        let is_ours = text == before && is_as_written;
        let needs_backup = !is_ours && !without_bom(&before).trim().is_empty();
        let is_settled = match current {
            None => content.is_empty(),
            // Nobody has a say in its layout, so it follows the layer to the letter.
            Some(current) if is_as_written && region::is_padded(current) => false,
            Some(current) => region::is_in_step(current, content),
        };
        let after = if is_settled { text } else { region::with(&text, content).map_err(refuse)? };
        if after == before {
            return Ok(None);
        }
        let (path, after) = (path.to_owned(), Some(after));
        Ok(Some(Change { path, before, after, beads_removed, needs_backup, backup: None }))
    }

    pub(super) fn apply(mut self) -> Result<Outcome> {
        let backups = Backups::now(self.home);
        for mut change in std::mem::take(&mut self.outcome.changes) {
            self.attempt(|plan| {
                if change.needs_backup {
                    change.backup = Some(backups.save(&change.path, &change.before)?);
                }
                match &change.after {
                    Some(after) => files::write(&change.path, after, files::ORDINARY)?,
                    None => files::remove(&change.path)?,
                }
                plan.manifest.note_written(&change.path, change.after.as_deref());
                plan.outcome.changes.push(change);
                Ok(())
            });
        }
        if !self.outcome.changes.is_empty() {
            self.manifest.save(self.home, &self.inputs)?;
        }
        // Only now, since a region that grew has moved the lines below it.
        self.note_repeats();
        Ok(self.outcome)
    }
}
