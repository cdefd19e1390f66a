//! Which project a directory is in, without a system call for every project.

use std::collections::HashMap;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use super::{Project, Projects};
use crate::sys::disk;

/// With this many projects side by side, listing their parent is quicker than looking at each.
const WORTH_A_LISTING: usize = 12;

impl Projects {
    /// The innermost project at or above the real path `dir`. Inodes are compared, so symlinks play no part.
    pub(crate) fn holding(&self, dir: &Utf8Path) -> Result<Option<(&Project, Utf8PathBuf)>> {
        let (unlikely, others) = self.split_by_listing(dir);
        // Only a bind mount is one of these directories under another name, and without being a link.
        match innermost(others, dir)? {
            None => innermost(unlikely, dir),
            found => Ok(found),
        }
    }

    /// Those that a listing shows to be plain directories with a name that is not in `dir`, and the others.
    fn split_by_listing(&self, dir: &Utf8Path) -> (Vec<&Project>, Vec<&Project>) {
        let mut siblings = HashMap::<_, usize>::new();
        for parent in self.0.iter().filter_map(|project| project.path.parent()) {
            *siblings.entry(parent).or_default() += 1;
        }
        siblings.retain(|_, count| *count >= WORTH_A_LISTING);
        // Without a listing, each project there is looked at by itself.
        let listing_of = |parent| Some((parent, disk::entries(parent).ok()?));
        let listings: HashMap<_, _> = siblings.into_keys().filter_map(listing_of).collect();
        let is_elsewhere = |path: &Utf8Path| {
            let (listing, name) = (listings.get(path.parent()?)?, path.file_name()?);
            let (_, kind) = &listing[listing.binary_search_by(|(other, _)| other.as_str().cmp(name)).ok()?];
            Some(kind.is_dir() && dir.iter().all(|part| !unicase::eq(part, name)))
        };
        self.0.iter().partition(|project| is_elsewhere(&project.path) == Some(true))
    }
}

fn innermost<'a>(projects: Vec<&'a Project>, dir: &Utf8Path) -> Result<Option<(&'a Project, Utf8PathBuf)>> {
    let mut roots = Vec::new();
    for project in projects {
        match disk::status(&project.path) {
            Ok(status) => roots.extend(status.identity.map(|identity| (identity, project))),
            // A project that is out of reach must not stop the work in all others.
            Err(_) if !dir.starts_with(&project.path) => {}
            Err(error) => return Err(error.into()),
        }
    }

    for ancestor in dir.ancestors().take_while(|_| !roots.is_empty()) {
        let identity = disk::status(ancestor)?.identity;
        if let Some((_, project)) = roots.iter().find(|(root, _)| Some(*root) == identity) {
            return Ok(Some((project, ancestor.to_owned())));
        }
    }
    Ok(None)
}
