//! One file of a mount: a copy from the repository, or text of ours.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read};

use anyhow::{Context, Result, ensure};
use camino::Utf8Path;
use sha2::{Digest, Sha256};

use super::Tree;
use crate::sys::files;
use crate::text::{Replacement, replaced};

/// By path below the plugin's directory.
pub type Files = BTreeMap<String, File>;

pub type Fingerprint = ([u8; 32], bool);

#[derive(Default)]
pub struct File {
    /// The file of the repository that it comes from.
    pub source: Option<String>,
    /// Its content, where that is not the source's.
    pub text: Option<String>,
    /// Changes to the source. Kept apart from it, so that no pack has to fit in memory.
    pub respellings: Vec<Replacement>,
}

impl File {
    pub(crate) fn copy_of(source: &str) -> Self {
        Self { source: Some(source.to_owned()), ..Self::default() }
    }

    pub(crate) fn generated(text: String) -> Self {
        Self { text: Some(text), ..Self::default() }
    }

    /// Its content, and whether it is executable.
    fn open(&self, tree: &Tree) -> Result<(Box<dyn Read + '_>, bool)> {
        if let Some(text) = &self.text {
            return Ok((Box::new(text.as_bytes()), false));
        }
        let source = self.source.as_deref().context("a file without content")?;
        let (file, executable) = tree.open(source)?;
        if self.respellings.is_empty() {
            return Ok((Box::new(file), executable));
        }
        let text = io::read_to_string(file)?;
        let still_fits = self.respellings.iter().all(|(range, _)| text.get(range.clone()).is_some());
        ensure!(still_fits, "{source} changed while it was read");
        Ok((Box::new(io::Cursor::new(replaced(&text, &self.respellings))), false))
    }

    /// Its content, if that is UTF-8. Of any size, so that padding hides nothing from a review.
    pub fn text_in(&self, tree: &Tree) -> Result<Option<String>> {
        let ((mut content, _), mut bytes) = (self.open(tree)?, Vec::new());
        content.by_ref().take(1 << 16).read_to_end(&mut bytes)?;
        if str::from_utf8(&bytes).is_err_and(|error| error.error_len().is_some()) {
            return Ok(None);
        }
        content.read_to_end(&mut bytes)?;
        Ok(String::from_utf8(bytes).ok())
    }

    /// Before any respelling.
    pub(crate) fn size(&self, tree: &Tree) -> Result<u64> {
        match (&self.text, &self.source) {
            (None, Some(source)) => tree.size(source),
            (text, _) => Ok(text.as_ref().map_or(0, String::len) as u64),
        }
    }

    /// The SHA-256 of its content, and whether it is executable.
    pub fn fingerprint(&self, tree: &Tree) -> Result<Fingerprint> {
        let ((content, executable), mut hash) = (self.open(tree)?, Sha256::new());
        let mut content = BufReader::with_capacity(1 << 16, content);
        while let chunk @ [_, ..] = content.fill_buf()? {
            hash.update(chunk);
            let length = chunk.len();
            content.consume(length);
        }
        Ok((hash.finalize().into(), executable))
    }

    /// The file of the repository that it is an exact copy of.
    pub fn original(&self) -> Option<&str> {
        self.source.as_deref().filter(|_| self.text.is_none() && self.respellings.is_empty())
    }

    pub fn write(&self, tree: &Tree, to: &Utf8Path) -> Result<()> {
        let written = match self.original() {
            // From file to file, the kernel does the copying.
            Some(source) => {
                let (mut source, executable) = tree.open(source)?;
                io::copy(&mut source, &mut files::create(to, executable)?)
            }
            None => io::copy(&mut self.open(tree)?.0, &mut files::create(to, false)?),
        };
        written.map(drop).with_context(|| format!("cannot write {to}"))
    }
}
