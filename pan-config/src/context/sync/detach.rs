//! Taking the regions out again.

use anyhow::{Result, bail};
use camino::{Utf8Path, Utf8PathBuf};

use super::plan::{Change, Plan, own_path, project_dirs};
use crate::context::layers::{Kind, Layer};
use crate::context::region::{self, refusal};
use crate::error::problem;
use crate::git::links;
use crate::harness::Harness;
use crate::harness::instructions::{AGENTS_MD, CLAUDE_MD};
use crate::scope::Scope;
use crate::settings::Settings;
use crate::sys::{disk, files};

impl<'a> Plan<'a> {
    pub fn detach(settings: &'a Settings, scope: &Scope) -> Result<Self> {
        let mut plan = Self::new(settings)?;
        let mut targets = plan.global_targets()?;
        // Recorded paths were real ones. If one is a link now, it is no longer the file that we wrote.
        targets.extend(plan.manifest.regions.keys().filter(|path| files::real_path(path) == **path).cloned());
        targets.iter().for_each(|path| plan.attempt(|plan| plan.remove_region(path)));

        let unregistered = Layer::unregistered(scope).and_then(|layer| layer.root);
        for dir in project_dirs(settings, scope)?.into_iter().chain(unregistered) {
            for name in [CLAUDE_MD, AGENTS_MD] {
                plan.attempt(|plan| own_path(&dir, name)?.map_or(Ok(()), |path| plan.remove_region(&path)));
            }
        }
        plan.remove_renders();
        Ok(plan)
    }

    /// Like [`Self::detach`], for the global layer alone, or for the project in `scope` alone.
    pub fn detach_layer(settings: &'a Settings, scope: &Scope, kind: Kind) -> Result<Self> {
        let mut plan = Self::new(settings)?;
        match kind {
            Kind::Global => {
                for path in plan.global_targets()? {
                    plan.attempt(|plan| plan.remove_region(&path));
                }
                plan.remove_renders();
            }
            Kind::Project => {
                let dir = project_dir(scope)?;
                for name in [CLAUDE_MD, AGENTS_MD] {
                    plan.attempt(|plan| plan.remove_project_region(&dir, name));
                }
            }
            Kind::Workspace => {
                bail!(problem("the workspace layer has no region", "detach global or project"))
            }
        }
        Ok(plan)
    }

    fn remove_renders(&mut self) {
        for path in Harness::synced().map(|harness| self.home.rendered_global(harness.name())) {
            self.attempt(|plan| {
                if let Some(before) = disk::read_lossy(&path)? {
                    plan.outcome.changes.push(Change { path, before, ..Change::default() });
                }
                Ok(())
            });
        }
    }

    fn remove_project_region(&mut self, dir: &Utf8Path, name: &str) -> Result<()> {
        let path = links::confine(&dir.join(name), dir)?;
        if self.holds_global_layer(&path)? { Ok(()) } else { self.remove_region(&path) }
    }

    fn remove_region(&mut self, named: &Utf8Path) -> Result<()> {
        let path = files::destination(named)?;
        if self.claimed.contains(&path) || !region::text_at(&path)?.contains("OVERDECK CONTEXT") {
            return Ok(());
        }
        self.claimed.insert(path.clone());
        let before = disk::read_text(&path)?.unwrap_or_default();
        let after = region::without(&before).map_err(|invalid| refusal(&path, &invalid))?;
        if after == before {
            return Ok(());
        }
        // A file that held only our region goes, unless that would leave a link dangling.
        let stays = !after.is_empty() || self.is_linked_to(&path, named)?;
        let after = stays.then_some(after);
        self.outcome.changes.push(Change { path, before, after, needs_backup: true, ..Change::default() });
        Ok(())
    }

    /// Whether `named`, or an instructions file above `real` or in a harness's home, is a link to it.
    fn is_linked_to(&self, real: &Utf8Path, named: &Utf8Path) -> Result<bool> {
        let in_homes = Harness::all().map(|harness| harness.config_dir(self.home));
        let dirs = real.ancestors().skip(1).map(Utf8Path::to_owned).chain(in_homes);
        let files = dirs.flat_map(|dir| [CLAUDE_MD, AGENTS_MD].map(|name| dir.join(name)));
        for link in files.chain([named.to_owned()]) {
            if disk::link_status(&link)?.is_symlink() && files::real_path(&link) == real {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// The project that we are in. One that is not registered may have been synced too.
fn project_dir(scope: &Scope) -> Result<Utf8PathBuf> {
    if let Some(dir) = scope.project_dir() {
        return Ok(dir);
    }
    let has_region = |name| region::is_in(&scope.root().join(name));
    if scope.checkout.is_none() && !has_region(CLAUDE_MD)? && !has_region(AGENTS_MD)? {
        bail!(problem(
            format_args!("{} is not in a project", scope.dir),
            "run this in the project's directory"
        ));
    }
    Ok(scope.root().to_owned())
}
