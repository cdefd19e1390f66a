//! The symlinks of a tree, resolved by their text so that none can lead out of it.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use camino::Utf8Path;

use super::directory::{Directory, Kind, has_controls};
use crate::git::Omitted;
use crate::names::path::{below, join, leaf, normalize, parent};

const MAX_HOPS: usize = 40;

pub struct Links {
    directory: Rc<Directory>,
    /// An extraction has no symlinks on disk. These are the commit's: by directory, each name with its target.
    recorded: HashMap<String, HashMap<String, String>>,
    /// The directories above those. One that holds only links is not on disk either.
    directories: HashSet<String>,
    /// The real path of each link that has been listed.
    resolved: RefCell<HashMap<String, String>>,
}

impl Links {
    pub fn of(directory: Rc<Directory>, omitted: &[Omitted]) -> Self {
        let mut recorded: HashMap<_, HashMap<_, _>> = HashMap::new();
        for Omitted { path, target, .. } in omitted {
            if let Some(target) = target {
                recorded
                    .entry(parent(path).to_owned())
                    .or_default()
                    .insert(leaf(path).to_owned(), target.clone());
            }
        }
        let above = recorded.keys().flat_map(|dir: &String| Utf8Path::new(dir).ancestors());
        let directories = above.map(Utf8Path::to_string).filter(|dir| !dir.is_empty()).collect();
        Self { directory, recorded, directories, resolved: RefCell::default() }
    }

    /// `path` without links, given that its directory has been listed.
    pub fn real(&self, path: &str) -> String {
        let resolved = self.resolved.borrow();
        let through = |link: &Utf8Path| Some(join(resolved.get(link.as_str())?, below(path, link.as_str())?));
        Utf8Path::new(path).ancestors().find_map(through).unwrap_or_else(|| path.to_owned())
    }

    /// Gives each link in the listing of `dir` the kind of its target.
    pub fn resolve_in(&self, dir: &str, ignored: &[&str], children: &mut Vec<(String, Kind)>) {
        let real_dir = self.real(dir);
        for (path, kind) in children.iter_mut().filter(|(_, kind)| *kind == Kind::Other) {
            *kind = self.resolve(path, &real_dir, ignored).unwrap_or(Kind::Other);
        }
        for inner in self.directories.iter().filter(|inner| parent(inner) == real_dir && !has_controls(inner))
        {
            let path = join(dir, leaf(inner));
            if children.iter().all(|(listed, _)| *listed != path) {
                children.push((path, Kind::Directory));
            }
        }
        for name in self.recorded.get(&real_dir).into_iter().flat_map(HashMap::keys) {
            let path = join(dir, name);
            children.extend(self.resolve(&path, &real_dir, ignored).map(|kind| (path, kind)));
        }
    }

    fn resolve(&self, path: &str, real_dir: &str, ignored: &[&str]) -> Option<Kind> {
        let real = self.follow(real_dir.to_owned(), leaf(path), &mut 0)?;
        let mut above = Utf8Path::new(parent(path)).ancestors();
        let is_loop = above.any(|dir| below(&self.real(dir.as_str()), &real).is_some());
        if is_loop || has_controls(path) || real.split('/').any(|name| ignored.contains(&name)) {
            return None;
        }
        let on_disk = self.directory.kind(&real);
        let kind = on_disk.or(self.directories.contains(&real).then_some(Kind::Directory))?;
        self.resolved.borrow_mut().insert(path.to_owned(), real);
        Some(kind)
    }

    /// Where `relative` leads from the real directory `at`.
    fn follow(&self, mut at: String, relative: &str, hops: &mut usize) -> Option<String> {
        *hops += 1;
        if relative.starts_with('/') || relative.contains('\0') || *hops > MAX_HOPS {
            return None;
        }
        for name in relative.split('/') {
            let next = normalize(&at, name)?;
            let recorded = self.recorded.get(&at).and_then(|links| links.get(name)).cloned();
            let on_disk = || self.directory.link_target(&next);
            at = match recorded.or_else(on_disk).filter(|_| !matches!(name, "" | "." | "..")) {
                Some(target) => self.follow(at, &target, hops)?,
                None => next,
            };
        }
        Some(at)
    }
}
