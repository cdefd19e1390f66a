//! Holding directories against the files that they should have.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;

use crate::model::{File, Files, Fingerprint, Kind, Tree};
use crate::names::path::{leaf, parent};
use crate::skill::SKILL_FILE;
use crate::store::added::Reserved;

#[derive(Debug, Serialize)]
pub struct Difference {
    pub path: Utf8PathBuf,
    pub problem: &'static str,
}

/// Reads each file of the truth once, however many units hold a copy of it.
#[derive(Default)]
pub struct Comparer {
    known: HashMap<Utf8PathBuf, Fingerprint>,
}

impl Comparer {
    fn fingerprint(&mut self, tree: &Tree, file: &File) -> Result<Fingerprint> {
        let Some(source) = file.original() else { return file.fingerprint(tree) };
        Ok(match self.known.entry(tree.root().join(source)) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(unknown) => *unknown.insert(file.fingerprint(tree)?),
        })
    }

    pub fn compare(&mut self, tree: &Tree, expected: &Files, dir: &Utf8Path) -> Result<Vec<Difference>> {
        self.compare_but_added(tree, expected, None, dir)
    }

    /// With `reserved`, a file that was added anywhere else is no difference.
    pub fn compare_but_added(
        &mut self,
        tree: &Tree,
        expected: &Files,
        reserved: Option<&Reserved>,
        dir: &Utf8Path,
    ) -> Result<Vec<Difference>> {
        let actual = Tree::new(dir, Vec::new());
        let mut present: BTreeMap<_, _> = actual.walk("")?.into_iter().collect();
        let mut found = Vec::new();
        let mut report = |path: &str, problem| found.push(Difference { path: dir.join(path), problem });
        for (path, file) in expected {
            match present.remove(path) {
                None => report(path, "missing"),
                Some(Kind::File)
                    if File::copy_of(path).fingerprint(&actual)? == self.fingerprint(tree, file)? => {}
                Some(_) => report(path, "modified"),
            }
        }
        present.retain(|path, kind| !reserved.is_some_and(|it| it.allows(path, *kind == Kind::Other)));
        let is_foreign = |path: &&String| !is_tool_cache(path) && tree.kind(path) != Some(Kind::Other);
        present.keys().filter(is_foreign).for_each(|path| report(path, "not in the commit"));
        Ok(found)
    }
}

/// What running a skill's scripts, or looking at its directory, leaves behind.
pub fn is_tool_cache(path: &str) -> bool {
    let is_bytecode = leaf(parent(path)) == "__pycache__" && path.ends_with(".pyc");
    let in_cache = path.split('/').any(|dir| [".pytest_cache", ".mypy_cache", ".ruff_cache"].contains(&dir));
    is_bytecode || leaf(path) == ".DS_Store" || (in_cache && !unicase::eq(leaf(path), SKILL_FILE))
}
