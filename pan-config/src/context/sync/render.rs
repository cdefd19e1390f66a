//! Planning a sync: which layers, and the files of the global one.

use anyhow::Result;
use camino::Utf8PathBuf;

use super::plan::{Change, Plan, project_dirs};
use crate::context::layers::{Kind, Layer, with_rules, with_rules_as_in};
use crate::context::region;
use crate::harness::Harness;
use crate::scope::Scope;
use crate::settings::{Delivery, Settings};
use crate::sys::{disk, files};

pub fn unregistered_note(settings: &Settings, scope: &Scope) -> String {
    // `scope` was made from this file, so it has been read, and it only words the hint here.
    let hint = settings.projects().unwrap_or_default().add_hint();
    format!("{} has a project layer but is not registered; {hint}.", scope.root())
}

impl<'a> Plan<'a> {
    pub fn sync(settings: &'a Settings, scope: &Scope, only: Option<Kind>) -> Result<Self> {
        let mut plan = Self::render(settings, scope, only)?;
        plan.note_repeats();
        Ok(plan)
    }

    /// Like [`Self::sync`], without the notes on text that arrives twice.
    pub fn render(settings: &'a Settings, scope: &Scope, only: Option<Kind>) -> Result<Self> {
        let mut plan = Self::new(settings)?;
        if only.is_none_or(|kind| kind == Kind::Global) {
            plan.attempt(Self::global);
        }
        let mut dirs = if only.is_none_or(|kind| kind == Kind::Project) {
            project_dirs(settings, scope)?
        } else {
            Vec::new()
        };
        if only != Some(Kind::Global) && Layer::unregistered(scope).is_some() {
            // Asking for the project layer alone works without registering, as in CI.
            match only {
                Some(Kind::Project) => dirs.push(scope.root().to_owned()),
                _ => plan.note(unregistered_note(settings, scope)),
            }
        }
        if only == Some(Kind::Project) && scope.project.is_none() && Layer::unregistered(scope).is_none() {
            plan.attempt(|plan| plan.note_orphans(scope.root(), "is gone"));
        }
        dirs.iter().for_each(|dir| plan.attempt(|plan| plan.project(dir)));
        Ok(plan)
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
            let synced = disk::read_text(&path)?.unwrap_or_default();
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
            return self.note_leftover(&target);
        }
        // People link one instructions file into every harness's directory.
        let mut readers = Vec::new();
        for harness in Harness::synced() {
            let dir = harness.config_dir(self.home);
            let usual = || dir.join(harness.facts().context.usual_global);
            let file = harness.global_file(self.home, &dir)?.map_or_else(usual, |loaded| loaded.path);
            if harness == owner || files::destination(&file).is_ok_and(|file| file == target) {
                readers.push(harness);
            }
        }
        let synced = region::text_at(&target)?;
        let synced = region::content(&synced).ok().flatten().unwrap_or_default();
        let as_synced = with_rules_as_in(synced, source, &self.settings, &readers).render(&readers);
        // A rule's new wording is no reason to rewrite a file, but comes along with any other.
        if self.region_change(&target, &as_synced)?.is_none() {
            return self.claim(&target);
        }
        self.put_region(&target, &with_rules(source, &self.settings, &readers).render(&readers))
    }

    fn own_file(&mut self, path: Utf8PathBuf, after: String) -> Result<()> {
        let before = disk::read_text(&path)?;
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
}
