//! Taking the regions out again.

use anyhow::Result;
use camino::Utf8Path;

use super::{Change, Plan, project_dirs, refusal};
use crate::context::layers::Layer;
use crate::context::readers::{AGENTS_MD, CLAUDE_MD};
use crate::context::region;
use crate::harness::Harness;
use crate::home::Home;
use crate::mount::CodexHome;
use crate::scope::Scope;
use crate::sys::files;

impl<'a> Plan<'a> {
    pub fn detach(home: &'a Home, scope: &Scope) -> Result<Self> {
        let mut plan = Self::new(home)?;
        let mut targets = vec![Harness::Claude.config_dir(home).join(CLAUDE_MD)];
        targets.extend(CodexHome::recorded(home).iter().map(|codex| codex.dir.join(AGENTS_MD)));
        // Recorded paths were real ones. If one is a link now, it is no longer the file that we wrote.
        targets.extend(plan.manifest.regions.keys().filter(|path| files::real_path(path) == **path).cloned());
        let unregistered = Layer::unregistered(scope).and_then(|layer| layer.root);
        for dir in project_dirs(home, scope)?.into_iter().chain(unregistered) {
            targets.extend(
                [CLAUDE_MD, AGENTS_MD].iter().filter_map(|name| files::confine(&dir.join(name), &dir).ok()),
            );
        }
        targets.iter().for_each(|path| plan.attempt(|plan| plan.remove_region(path)));
        for path in Harness::ALL.map(|harness| home.rendered_global(harness.name())) {
            let render = files::peek(&path).map(|before| Change { path, before, ..Change::default() });
            plan.outcome.changes.extend(render);
        }
        Ok(plan)
    }

    fn remove_region(&mut self, named: &Utf8Path) -> Result<()> {
        let path = files::destination(named)?;
        if self.claimed.contains(&path)
            || !files::peek(&path).is_some_and(|it| it.contains("OVERDECK CONTEXT"))
        {
            return Ok(());
        }
        self.claimed.push(path.clone());
        let before = files::read_text(&path)?.unwrap_or_default();
        let after = region::without(&before).map_err(|invalid| refusal(&path, &invalid))?;
        if after == before {
            return Ok(());
        }
        // A file that held only our region goes, unless that would leave a link dangling.
        let leads_here = |link: &Utf8Path| link.is_symlink() && files::real_path(link) == path;
        let in_homes = Harness::ALL.map(|harness| harness.config_dir(self.home));
        let dirs = path.ancestors().skip(1).chain(in_homes.iter().map(AsRef::as_ref));
        let mut links = dirs.flat_map(|dir| [CLAUDE_MD, AGENTS_MD].map(|name| dir.join(name)));
        let stays = !after.is_empty() || leads_here(named) || links.any(|link| leads_here(&link));
        let after = stays.then_some(after);
        self.outcome.changes.push(Change { path, before, after, needs_backup: true, ..Change::default() });
        Ok(())
    }
}
