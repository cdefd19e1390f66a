//! The file that the user's editor has open. It outlives any failure, so that no typing is lost.

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use pan_config::home::Home;
use pan_config::names::path::leaf;
use pan_config::sys::{disk, files};

use crate::prompt;

pub struct DraftFile {
    pub path: Utf8PathBuf,
}

impl DraftFile {
    /// It has the name of `file`, by which editors know its language.
    pub fn create(home: &Home, pack: &str, file: &str, text: &str) -> Result<Self> {
        let drafts = home.edits().join("drafts");
        fs_err::create_dir_all(&drafts)?;
        let dir = tempfile::Builder::new().prefix(&format!("{pack}.")).tempdir_in(drafts)?;
        let path = Utf8PathBuf::try_from(dir.path().join(leaf(file)))?;
        fs_err::write(&path, text)?;
        drop(dir.keep());
        Ok(Self { path })
    }

    /// Those of `pack` that were never saved as an edit.
    pub fn left_over(home: &Home, pack: &str) -> Result<Vec<Utf8PathBuf>> {
        let mut left = Vec::new();
        for dir in disk::children(&home.edits().join("drafts"))? {
            if files::name(&dir).split('.').next() == Some(pack) {
                left.extend(disk::children(&dir)?);
            }
        }
        Ok(left)
    }

    /// The text that the editor has left.
    pub fn edit(&self) -> Result<String> {
        prompt::open_in_editor(&self.path)?;
        disk::read_text(&self.path)?.with_context(|| format!("the editor has removed {}", self.path))
    }

    pub fn has(&self, text: &str) -> bool {
        disk::read(&self.path).is_ok_and(|bytes| bytes.is_none_or(|bytes| bytes == text.as_bytes()))
    }

    pub fn discard(self) -> Result<()> {
        self.path.parent().map_or(Ok(()), |dir: &Utf8Path| files::remove(dir))
    }
}
