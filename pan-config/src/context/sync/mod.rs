//! Rendering layers into files. A sync is planned in full first, which is also its diff.

mod detach;
mod project;
mod record;

use anyhow::{Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;
use std::collections::HashSet;

use super::blocks::{Fault, Template};
use super::layers::{Kind, Layer, with_rules, with_rules_as_in};
use super::region::{self, BEADS, PANOPTICON};
use super::repeats;
use crate::error::{one_line, problem};
use crate::harness::Harness;
use crate::home::Home;
use crate::scope::Scope;
use crate::settings::{Config, ContextSettings, Delivery, Projects};
use crate::sys::files;
use crate::sys::lock::Lock;
use crate::sys::observe::Observe;
use crate::text::{Digest, without_bom};
use crate::yaml::Invalid;
pub(super) use record::Backups;
use record::Manifest;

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
    needs_backup: bool,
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
    home: &'a Home,
    settings: ContextSettings,
    manifest: Manifest,
    /// Of every layer that was read.
    inputs: Digest,
    /// Those layers.
    layers: Vec<Layer>,
    /// The real path of each file whose region has been planned, changed or not.
    claimed: HashSet<Utf8PathBuf>,
    pub outcome: Outcome,
}

/// A file's text without the blocks of other tools that a sync takes out.
struct Tidied {
    text: String,
    beads_removed: usize,
}

/// Renders the global layer and every project's, or only those of one kind.
pub fn sync(home: &Home, scope: &Scope, only: Option<Kind>) -> Result<Outcome> {
    let _lock = lock(home)?;
    Plan::render(home, scope, only)?.apply()
}

/// Takes our regions out of every file again.
pub fn detach(home: &Home, scope: &Scope) -> Result<Outcome> {
    let _lock = lock(home)?;
    Plan::detach(home, scope)?.apply()
}

/// Takes out the regions of one layer alone: the global one, or that of the project in `scope`.
pub fn detach_layer(home: &Home, scope: &Scope, kind: Kind) -> Result<Outcome> {
    let _lock = lock(home)?;
    Plan::detach_layer(home, scope, kind)?.apply()
}

fn lock(home: &Home) -> Result<Lock> {
    Lock::file(&home.lock_file("context"), "another context sync")
}

pub(super) fn refusal(path: &Utf8Path, invalid: &Invalid) -> anyhow::Error {
    problem(format_args!("{path}:{}: {}", invalid.line, invalid.reason), "correct or delete that line")
}

pub fn unregistered_note(home: &Home, scope: &Scope) -> String {
    let hint = Projects::load(home).unwrap_or_default().add_hint();
    format!("{} has a project layer but is not registered; {hint}.", scope.root())
}

/// Every registered project, and the worktree that we are in.
pub(crate) fn project_dirs(home: &Home, scope: &Scope) -> Result<Vec<Utf8PathBuf>> {
    let registered = Projects::load(home)?.0.into_iter().map(|project| project.path);
    let dirs = registered.chain(scope.project_dir()).filter_map(|dir| dir.real());
    Ok(dirs.collect::<indexmap::IndexSet<_>>().into_iter().collect())
}

impl<'a> Plan<'a> {
    fn new(home: &'a Home) -> Result<Self> {
        let (settings, manifest) = (Config::load(home)?.context, Manifest::load(home));
        Ok(Self {
            home,
            settings,
            manifest,
            inputs: Digest::default(),
            layers: Vec::new(),
            claimed: HashSet::new(),
            outcome: Outcome::default(),
        })
    }

    pub fn sync(home: &'a Home, scope: &Scope, only: Option<Kind>) -> Result<Self> {
        let mut plan = Self::render(home, scope, only)?;
        plan.note_repeats();
        Ok(plan)
    }

    /// Like [`Self::sync`], without the notes on text that arrives twice.
    pub fn render(home: &'a Home, scope: &Scope, only: Option<Kind>) -> Result<Self> {
        let mut plan = Self::new(home)?;
        if only.is_none_or(|kind| kind == Kind::Global) {
            plan.attempt(Self::global);
        }
        let mut dirs = if only.is_none_or(|kind| kind == Kind::Project) {
            project_dirs(home, scope)?
        } else {
            Vec::new()
        };
        if only != Some(Kind::Global) && Layer::unregistered(scope).is_some() {
            // Asking for the project layer alone works without registering, as in CI.
            match only {
                Some(Kind::Project) => dirs.push(scope.root().to_owned()),
                _ => plan.note(unregistered_note(home, scope)),
            }
        }
        if only == Some(Kind::Project) && scope.project.is_none() && Layer::unregistered(scope).is_none() {
            plan.note_orphans(scope.root(), "is gone");
        }
        dirs.iter().for_each(|dir| plan.attempt(|plan| plan.project(dir)));
        Ok(plan)
    }

    fn attempt(&mut self, step: impl FnOnce(&mut Self) -> Result<()>) {
        if let Err(error) = step(self) {
            self.outcome.errors.push(one_line(&error));
        }
    }

    fn note(&mut self, note: String) {
        self.outcome.notes.push(note);
    }

    fn warn(&mut self, file: &Utf8Path, fault: &Fault) {
        self.note(format!("{file}:{}: warning: {}", fault.line, fault.message));
    }

    fn note_repeats(&mut self) {
        for layer in std::mem::take(&mut self.layers) {
            for repeat in repeats::of(self.home, &layer, layer.root.as_deref()) {
                self.warn(&repeat.file, &repeat.fault);
            }
        }
    }

    /// The text of `layer` to render. Its doubtful tags become notes.
    fn source_of(&mut self, layer: &Layer) -> Result<Option<String>> {
        let Some(text) = layer.read()? else { return Ok(None) };
        for fault in Template::parse(&text).faults.iter().filter(|fault| !fault.error) {
            self.warn(&layer.file, fault);
        }
        self.layers.push(layer.clone());
        layer.source_in(&text).map(Some)
    }

    fn global(&mut self) -> Result<()> {
        let (home, layer) = (self.home, Layer::global(self.home));
        let source = self.source_of(&layer)?.unwrap_or_default();
        if !layer.exists() {
            self.own_file(layer.file, layer.kind.starter().into())?;
        }
        for harness in Harness::synced() {
            let text = with_rules(&source, &self.settings, &[harness]).render(&[harness]);
            self.inputs.add(&text);
            let path = home.rendered_global(harness.name());
            let synced = files::read_text(&path)?.unwrap_or_default();
            let as_synced = with_rules_as_in(&synced, &source, &self.settings, &[harness]).render(&[harness]);
            if synced != as_synced + "\n" || text.is_empty() {
                self.own_file(path, if text.is_empty() { text } else { text + "\n" })?;
            }
        }
        Harness::all().try_for_each(|harness| self.global_region(harness, &source))
    }

    fn global_region(&mut self, owner: Harness, source: &str) -> Result<()> {
        let Some(named) = owner.synced_global(self.home) else { return Ok(()) };
        let target = files::destination(&named)?;
        if self.settings.delivery == Delivery::Launch {
            self.note_leftover(&target);
            return Ok(());
        }
        // People link one instructions file into every harness's directory.
        let reads_it = |harness: &Harness| {
            let dir = harness.config_dir(self.home);
            let usual = || dir.join(harness.facts().context.usual_global);
            let file = harness.global_file(self.home, &dir).map_or_else(usual, |loaded| loaded.path);
            *harness == owner || files::destination(&file).is_ok_and(|file| file == target)
        };
        let readers: Vec<_> = Harness::synced().filter(reads_it).collect();
        let synced = files::peek(&target).unwrap_or_default();
        let synced = region::content(&synced).ok().flatten().unwrap_or_default();
        let as_synced = with_rules_as_in(synced, source, &self.settings, &readers).render(&readers);
        // A rule's new wording is no reason to rewrite a file, but comes along with any other.
        if self.region_change(&target, &as_synced)?.is_none() {
            return self.claim(&target);
        }
        self.put_region(&target, &with_rules(source, &self.settings, &readers).render(&readers))
    }

    fn note_leftover(&mut self, path: &Utf8Path) {
        let note = format!("{path} still has a region, which is no longer updated; run pan context detach.");
        if region::is_in(path) && !self.outcome.notes.contains(&note) {
            self.note(note);
        }
    }

    fn own_file(&mut self, path: Utf8PathBuf, after: String) -> Result<()> {
        let before = files::read_text(&path)?;
        if before.as_ref() != Some(&after) {
            self.outcome.changes.push(Change {
                path,
                before: before.unwrap_or_default(),
                after: Some(after),
                ..Change::default()
            });
        }
        Ok(())
    }

    fn tidy(&self, text: &str) -> Tidied {
        let (text, _) = region::strip(text, PANOPTICON);
        let (text, beads_removed) =
            if self.settings.keep_beads { (text, 0) } else { region::strip(&text, BEADS) };
        Tidied { text, beads_removed }
    }

    /// Plans `content` as the region of the file at the real path `path`.
    fn put_region(&mut self, path: &Utf8Path, content: &str) -> Result<()> {
        self.claim(path)?;
        let change = self.region_change(path, content)?;
        self.outcome.changes.extend(change);
        Ok(())
    }

    fn claim(&mut self, path: &Utf8Path) -> Result<()> {
        if self.claimed.contains(path) {
            bail!(problem(
                format_args!("two layers would be rendered into {path}"),
                "replace the link that leads there with a file"
            ));
        }
        self.claimed.insert(path.to_owned());
        Ok(())
    }

    fn region_change(&self, path: &Utf8Path, content: &str) -> Result<Option<Change>> {
        let before = files::read_text(path)?.unwrap_or_default();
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

    fn apply(mut self) -> Result<Outcome> {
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
