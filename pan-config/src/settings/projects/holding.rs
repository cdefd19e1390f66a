//! Which project a directory is in, without a system call for every project.

use std::collections::HashMap;

use camino::{Utf8Path, Utf8PathBuf};

use super::{Project, Projects};
use crate::sys::files;
use crate::sys::observe::Observe;

/// With this many projects side by side, listing their parent is quicker than looking at each.
const WORTH_A_LISTING: usize = 12;

impl Projects {
    /// The innermost project at or above the real path `dir`. Inodes are compared, so symlinks play no part.
    pub(crate) fn holding(&self, dir: &Utf8Path) -> Option<(&Project, Utf8PathBuf)> {
        let (unlikely, others) = self.split_by_listing(dir);
        // Only a bind mount is one of these directories under another name, and without being a link.
        innermost(others, dir).or_else(|| innermost(unlikely, dir))
    }

    /// Those that a listing shows to be plain directories with a name that is not in `dir`, and the others.
    fn split_by_listing(&self, dir: &Utf8Path) -> (Vec<&Project>, Vec<&Project>) {
        let mut siblings = HashMap::<_, usize>::new();
        for parent in self.0.iter().filter_map(|project| project.path.parent()) {
            *siblings.entry(parent).or_default() += 1;
        }
        siblings.retain(|_, count| *count >= WORTH_A_LISTING);
        let listings: HashMap<_, _> = siblings.into_keys().map(|parent| (parent, parent.entries())).collect();
        let is_elsewhere = |path: &Utf8Path| {
            let (listing, name) = (listings.get(path.parent()?)?, path.file_name()?);
            let (_, kind) = &listing[listing.binary_search_by(|(other, _)| other.as_str().cmp(name)).ok()?];
            Some(kind.is_dir() && dir.iter().all(|part| !unicase::eq(part, name)))
        };
        self.0.iter().partition(|project| is_elsewhere(&project.path) == Some(true))
    }
}

fn innermost<'a>(projects: Vec<&'a Project>, dir: &Utf8Path) -> Option<(&'a Project, Utf8PathBuf)> {
    let roots: Vec<_> =
        projects.into_iter().filter_map(|project| Some((files::identity(&project.path)?, project))).collect();
    dir.ancestors().take_while(|_| !roots.is_empty()).find_map(|ancestor| {
        let identity = files::identity(ancestor)?;
        roots.iter().find(|(root, _)| *root == identity).map(|(_, project)| (*project, ancestor.to_owned()))
    })
}
