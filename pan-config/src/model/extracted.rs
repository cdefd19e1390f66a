//! A registry entry together with its place in the cache.

use camino::Utf8PathBuf;

use crate::home::PackDir;
use crate::names::Commit;
use crate::settings::PackEntry;

pub struct Extracted<'a> {
    pub entry: &'a PackEntry,
    pub dir: PackDir,
}

impl Extracted<'_> {
    pub(crate) fn extraction(&self) -> Utf8PathBuf {
        self.dir.extraction(self.state())
    }

    /// Its commit, or what names the copy of its folder.
    pub(crate) fn state(&self) -> &Commit {
        self.entry.folder.as_ref().and_then(|folder| folder.0.get()).unwrap_or(&self.entry.commit)
    }
}
