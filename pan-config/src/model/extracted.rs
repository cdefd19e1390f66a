//! A registry entry together with its place in the cache.

use camino::Utf8PathBuf;

use crate::home::PackDir;
use crate::settings::PackEntry;

pub struct Extracted<'a> {
    pub entry: &'a PackEntry,
    pub dir: PackDir,
}

impl Extracted<'_> {
    pub(crate) fn extraction(&self) -> Utf8PathBuf {
        self.dir.extraction(&self.entry.commit)
    }
}
