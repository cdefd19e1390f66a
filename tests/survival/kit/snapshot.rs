//! Directories as values, to compare and to put back.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use camino::Utf8PathBuf;

use crate::support::World;

#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    Directory,
    File { bytes: Vec<u8>, mode: u32 },
    Link(Utf8PathBuf),
}

/// By path from the home directory.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Snapshot(pub BTreeMap<String, Entry>);

impl Snapshot {
    pub fn of(world: &World, roots: &[&str]) -> Self {
        let mut snapshot = Self::default();
        let mut pending: Vec<_> = roots.iter().map(ToString::to_string).collect();
        while let Some(name) = pending.pop() {
            let path = world.path(&name);
            let Ok(metadata) = path.symlink_metadata() else { continue };
            let entry = if metadata.is_symlink() {
                Entry::Link(path.read_link_utf8().unwrap())
            } else if metadata.is_dir() {
                pending.extend(world.list(&name).iter().map(|child| format!("{name}/{child}")));
                Entry::Directory
            } else {
                Entry::File { bytes: fs::read(&path).unwrap(), mode: metadata.permissions().mode() }
            };
            snapshot.0.insert(name, entry);
        }
        snapshot
    }

    pub fn restore(&self, world: &World, roots: &[&str]) {
        for root in roots.iter().filter(|root| world.exists(root)) {
            fs::remove_dir_all(world.path(root)).unwrap();
        }
        for (name, entry) in &self.0 {
            let path = world.path(name);
            match entry {
                Entry::Directory => fs::create_dir(path).unwrap(),
                Entry::Link(target) => symlink(target, path).unwrap(),
                Entry::File { bytes, mode } => {
                    fs::write(&path, bytes).unwrap();
                    fs::set_permissions(path, fs::Permissions::from_mode(*mode)).unwrap();
                }
            }
        }
    }

    /// The files and links whose paths `wanted` accepts.
    pub fn files(&self, wanted: impl Fn(&str) -> bool) -> Self {
        let files = self.0.iter().filter(|(path, entry)| **entry != Entry::Directory && wanted(path));
        Self(files.map(|(path, entry)| (path.clone(), entry.clone())).collect())
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// The paths that have `text` in their name or content.
    pub fn mentions(&self, text: &str) -> Vec<&str> {
        let holds_it = |entry: &Entry| match entry {
            Entry::File { bytes, .. } => String::from_utf8_lossy(bytes).contains(text),
            Entry::Directory | Entry::Link(_) => false,
        };
        self.paths().filter(|path| path.contains(text) || holds_it(&self.0[*path])).collect()
    }

    /// The paths at which the two differ.
    pub fn differences<'a>(&'a self, other: &'a Self) -> BTreeSet<&'a str> {
        self.paths().chain(other.paths()).filter(|path| self.0.get(*path) != other.0.get(*path)).collect()
    }
}
