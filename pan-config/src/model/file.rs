//! One file of a mount: a copy from the repository, or text of ours.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, Read, Write};

use anyhow::{Context, Result};
use camino::Utf8Path;

use super::Tree;
use crate::sys::files;

/// By path below the plugin's directory.
pub type Files = BTreeMap<String, File>;

#[derive(Default)]
pub struct File {
    /// The file of the repository that it comes from.
    pub source: Option<String>,
    /// Its content, where that is not the source's.
    pub text: Option<String>,
}

impl File {
    pub(crate) fn copy_of(source: &str) -> Self {
        Self { source: Some(source.to_owned()), text: None }
    }

    pub(crate) fn generated(text: String) -> Self {
        Self { source: None, text: Some(text) }
    }

    /// Its content, and whether it is executable.
    pub fn read(&self, tree: &Tree) -> Result<(Cow<'_, [u8]>, bool)> {
        if let Some(text) = &self.text {
            return Ok((text.as_bytes().into(), false));
        }
        let (mut source, executable) =
            tree.open(self.source.as_deref().context("a file without content")?)?;
        let mut bytes = Vec::new();
        source.read_to_end(&mut bytes)?;
        Ok((bytes.into(), executable))
    }

    pub fn write(&self, tree: &Tree, to: &Utf8Path) -> Result<()> {
        let written = match (&self.text, &self.source) {
            (None, Some(source)) => {
                let (mut source, executable) = tree.open(source)?;
                io::copy(&mut source, &mut files::create(to, executable)?).map(drop)
            }
            (text, _) => files::create(to, false)?.write_all(text.as_deref().unwrap_or_default().as_bytes()),
        };
        written.with_context(|| format!("cannot write {to}"))
    }
}
