//! Rendering layers into files. A sync is planned in full first, which is also its diff.

mod project;
mod record;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;

use super::layers::{Kind, Layer, with_rules};
use super::readers::{self, AGENTS_MD, CLAUDE_MD};
use super::region::{self, BEADS, PANOPTICON};
use crate::error::{one_line, problem};
use crate::harness::Harness;
use crate::home::Home;
use crate::mount::CodexHome;
use crate::scope::Scope;
use crate::settings::{Config, ContextSettings, Delivery, Projects};
use crate::sys::files;
use crate::sys::lock::Lock;
use crate::text::{Digest, without_bom};
use crate::yaml::Invalid;
use record::{Backups, Manifest};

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
    pub outcome: Outcome,
}

/// Renders the global layer and every project's, or only those of one kind.
pub fn sync(home: &Home, scope: &Scope, only: Option<Kind>) -> Result<Outcome> {
    let _lock = lock(home)?;
    Plan::sync(home, scope, only)?.apply()
}

/// Takes our regions out of every file again.
pub fn detach(home: &Home, scope: &Scope) -> Result<Outcome> {
    let _lock = lock(home)?;
    Plan::detach(home, scope)?.apply()
}

fn lock(home: &Home) -> Result<Lock> {
    Lock::file(&home.lock_file("context"), "another context sync")
}

pub(super) fn refusal(path: &Utf8Path, invalid: &Invalid) -> anyhow::Error {
    problem(format_args!("{path}:{}: {}", invalid.line, invalid.reason), "correct or delete that line")
}

/// Every registered project, and the worktree that we are in.
pub fn project_dirs(home: &Home, scope: &Scope) -> Result<Vec<Utf8PathBuf>> {
    let registered = Projects::load(home)?.0.into_iter().map(|project| project.path);
    let dirs = registered.chain(scope.project_dir()).filter_map(|dir| dir.canonicalize_utf8().ok());
    Ok(dirs.collect::<indexmap::IndexSet<_>>().into_iter().collect())
}

impl<'a> Plan<'a> {
    fn new(home: &'a Home) -> Result<Self> {
        let (settings, manifest) = (Config::load(home)?.context, Manifest::load(home));
        Ok(Self { home, settings, manifest, inputs: Digest::default(), outcome: Outcome::default() })
    }

    pub fn sync(home: &'a Home, scope: &Scope, only: Option<Kind>) -> Result<Self> {
        let mut plan = Self::new(home)?;
        if only.is_none_or(|kind| kind == Kind::Global) {
            plan.attempt(Self::global);
        }
        let mut dirs = if only.is_none_or(|kind| kind == Kind::Project) {
            project_dirs(home, scope)?
        } else {
            Vec::new()
        };
        if scope.project.is_none()
            && Layer::in_dir(Kind::Project, scope.root()).exists()
            && scope.root() != home.user()
        {
            // Asking for the project layer alone works without registering, as in CI.
            match only {
                Some(Kind::Project) => dirs.push(scope.root().to_owned()),
                _ => plan.note(format!(
                    "{} has a project layer but is not registered; run pan project add",
                    scope.root()
                )),
            }
        }
        dirs.iter().for_each(|dir| plan.attempt(|plan| plan.project(dir)));
        Ok(plan)
    }

    pub fn detach(home: &'a Home, scope: &Scope) -> Result<Self> {
        let mut plan = Self::new(home)?;
        let mut targets = vec![Harness::Claude.config_dir(home).join(CLAUDE_MD)];
        targets.extend(CodexHome::recorded(home).iter().map(|codex| codex.dir.join(AGENTS_MD)));
        // Recorded paths were real ones. If one is a link now, it is no longer the file that we wrote.
        targets.extend(plan.manifest.regions.keys().filter(|path| files::real_path(path) == **path).cloned());
        for dir in project_dirs(home, scope)? {
            targets.extend(
                [CLAUDE_MD, AGENTS_MD].iter().filter_map(|name| files::confine(&dir.join(name), &dir).ok()),
            );
        }
        targets.iter().for_each(|path| plan.attempt(|plan| plan.remove_region(path)));
        for path in Harness::ALL
            .map(|harness| home.rendered_global(harness.name()))
            .into_iter()
            .filter(|it| it.exists())
        {
            plan.outcome.changes.push(Change { path, ..Change::default() });
        }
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

    fn global(&mut self) -> Result<()> {
        let (home, layer) = (self.home, Layer::global(self.home));
        let source = layer.source()?.unwrap_or_default();
        if !layer.exists() {
            self.own_file(layer.file, layer.kind.starter().into())?;
        }
        for harness in Harness::ALL {
            let text = with_rules(&source, &self.settings, &[harness]).render(&[harness]);
            self.inputs.add(&text);
            self.own_file(
                home.rendered_global(harness.name()),
                if text.is_empty() { text } else { text + "\n" },
            )?;
        }
        // People link one instructions file into every harness's directory.
        let file_of =
            |harness: Harness| files::destination(&readers::global_file(harness, &harness.config_dir(home)));
        let target = file_of(Harness::Claude)?;
        let readers: Vec<_> =
            Harness::ALL.into_iter().filter(|it| file_of(*it).is_ok_and(|file| file == target)).collect();
        self.put_region(&target, &with_rules(&source, &self.settings, &readers).render(&readers))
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

    /// Plans `content` as the region of the file at the real path `path`.
    fn put_region(&mut self, path: &Utf8Path, content: &str) -> Result<()> {
        let before = files::read_text(path)?.unwrap_or_default();
        let refuse = |invalid| refusal(path, &invalid);
        if self.settings.delivery == Delivery::Launch {
            if matches!(region::content(&before), Ok(Some(_))) {
                self.note(format!(
                    "{path} still has a region, which is no longer updated; run pan context detach"
                ));
            }
            return Ok(());
        }
        let current = region::content(&before).map_err(refuse)?;
        if content.is_empty() && current.is_none() {
            return Ok(());
        }
        let (text, former_regions) = region::strip(&before, PANOPTICON);
        let (text, beads_removed) =
            if self.settings.keep_beads { (text, 0) } else { region::strip(&text, BEADS) };
        let after = region::with(&text, content).map_err(refuse)?;
        let is_ours = current.is_some_and(|current| self.manifest.has_written(path, current));
        let needs_backup =
            !without_bom(&before).trim().is_empty() && (!is_ours || former_regions + beads_removed > 0);
        if after != before {
            self.outcome.changes.push(Change {
                path: path.to_owned(),
                before,
                after: Some(after),
                beads_removed,
                needs_backup,
                backup: None,
            });
        }
        Ok(())
    }

    fn remove_region(&mut self, named: &Utf8Path) -> Result<()> {
        let path = files::destination(named)?;
        if !files::peek(&path).is_some_and(|text| text.contains("OVERDECK CONTEXT"))
            || self.outcome.changes.iter().any(|it| it.path == path)
        {
            return Ok(());
        }
        let before = files::read_text(&path)?.unwrap_or_default();
        let after = region::without(&before).map_err(|invalid| refusal(&path, &invalid))?;
        if after != before {
            // A file that held only our region goes, unless that would leave a link dangling.
            let leads_here = |link: &Utf8Path| link.is_symlink() && files::real_path(link) == path;
            let is_linked = leads_here(named)
                || [CLAUDE_MD, AGENTS_MD].iter().any(|name| leads_here(&path.with_file_name(name)));
            let after = Some(after).filter(|after| !after.is_empty() || is_linked);
            self.outcome.changes.push(Change {
                path,
                before,
                after,
                needs_backup: true,
                ..Change::default()
            });
        }
        Ok(())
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
        Ok(self.outcome)
    }
}
