//! Taking the regions out again.

use anyhow::{Result, bail};
use camino::{Utf8Path, Utf8PathBuf};

use super::{Change, Plan, project_dirs, refusal};
use crate::context::layers::{Kind, Layer};
use crate::context::region;
use crate::error::problem;
use crate::git::links;
use crate::harness::Harness;
use crate::harness::instructions::{AGENTS_MD, CLAUDE_MD};
use crate::home::Home;
use crate::scope::Scope;
use crate::sys::files;
use crate::sys::observe::Observe;

impl<'a> Plan<'a> {
    pub fn detach(home: &'a Home, scope: &Scope) -> Result<Self> {
        let mut plan = Self::new(home)?;
        let mut targets = plan.global_targets();
        // Recorded paths were real ones. If one is a link now, it is no longer the file that we wrote.
        targets.extend(plan.manifest.regions.keys().filter(|path| files::real_path(path) == **path).cloned());
        let unregistered = Layer::unregistered(scope).and_then(|layer| layer.root);
        for dir in project_dirs(home, scope)?.into_iter().chain(unregistered) {
            targets.extend(
                [CLAUDE_MD, AGENTS_MD].iter().filter_map(|name| links::confine(&dir.join(name), &dir).ok()),
            );
        }
        targets.iter().for_each(|path| plan.attempt(|plan| plan.remove_region(path)));
        plan.remove_renders();
        Ok(plan)
    }

    /// Like [`Self::detach`], for the global layer alone, or for the project in `scope` alone.
    pub fn detach_layer(home: &'a Home, scope: &Scope, kind: Kind) -> Result<Self> {
        let mut plan = Self::new(home)?;
        match kind {
            Kind::Global => {
                for path in plan.global_targets() {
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

    pub(super) fn global_targets(&self) -> Vec<Utf8PathBuf> {
        let of = |harness: Harness| {
            harness.synced_global(self.home).into_iter().chain(harness.traces(self.home).instruction_files)
        };
        Harness::all().flat_map(of).collect()
    }

    fn remove_renders(&mut self) {
        for path in Harness::synced().map(|harness| self.home.rendered_global(harness.name())) {
            let render = files::peek(&path).map(|before| Change { path, before, ..Change::default() });
            self.outcome.changes.extend(render);
        }
    }

    fn remove_project_region(&mut self, dir: &Utf8Path, name: &str) -> Result<()> {
        let path = links::confine(&dir.join(name), dir)?;
        if self.holds_global_layer(&path) { Ok(()) } else { self.remove_region(&path) }
    }

    fn remove_region(&mut self, named: &Utf8Path) -> Result<()> {
        let path = files::destination(named)?;
        if self.claimed.contains(&path)
            || !files::peek(&path).is_some_and(|it| it.contains("OVERDECK CONTEXT"))
        {
            return Ok(());
        }
        self.claimed.insert(path.clone());
        let before = files::read_text(&path)?.unwrap_or_default();
        let after = region::without(&before).map_err(|invalid| refusal(&path, &invalid))?;
        if after == before {
            return Ok(());
        }
        // A file that held only our region goes, unless that would leave a link dangling.
        let leads_here = |link: &Utf8Path| link.link_status().is_symlink() && files::real_path(link) == path;
        let in_homes: Vec<_> = Harness::all().map(|harness| harness.config_dir(self.home)).collect();
        let dirs = path.ancestors().skip(1).chain(in_homes.iter().map(AsRef::as_ref));
        let mut links = dirs.flat_map(|dir| [CLAUDE_MD, AGENTS_MD].map(|name| dir.join(name)));
        let stays = !after.is_empty() || leads_here(named) || links.any(|link| leads_here(&link));
        let after = stays.then_some(after);
        self.outcome.changes.push(Change { path, before, after, needs_backup: true, ..Change::default() });
        Ok(())
    }
}

/// The project that we are in. One that is not registered may have been synced too.
fn project_dir(scope: &Scope) -> Result<Utf8PathBuf> {
    if let Some(dir) = scope.project_dir() {
        return Ok(dir);
    }
    let has_region = [CLAUDE_MD, AGENTS_MD].iter().any(|name| region::is_in(&scope.root().join(name)));
    if scope.checkout.is_none() && !has_region {
        bail!(problem(
            format_args!("{} is not in a project", scope.dir),
            "run this in the project's directory"
        ));
    }
    Ok(scope.root().to_owned())
}
