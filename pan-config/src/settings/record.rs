//! The files of our home that only we write: JSON, with a version.

use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use camino::Utf8Path;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Settings;
use crate::error::Hint;
use crate::sys::lock::Lock;
use crate::sys::{disk, files};
use crate::text::without_bom;

const VERSION: u64 = 1;

pub(crate) trait Record: Serialize + DeserializeOwned + Default + Clone + PartialEq + 'static {}

impl<T: Serialize + DeserializeOwned + Default + Clone + PartialEq + 'static> Record for T {}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u64,
    #[serde(flatten)]
    content: T,
}

impl Settings {
    /// A missing file is an empty record.
    pub(crate) fn record<T: Record>(&self, path: &Utf8Path) -> Result<Rc<T>> {
        self.once(path, || read(path))
    }

    pub(crate) fn edit_record<T: Record>(
        &self,
        path: &Utf8Path,
        change: impl FnOnce(&mut T) -> Result<()>,
    ) -> Result<()> {
        let _lock = Lock::file(&self.home.lock_file("records"), path.as_str())?;
        let before: T = read(path)?;
        let mut content = before.clone();
        change(&mut content)?;

        if content != before {
            let text = serde_json::to_string_pretty(&Versioned { version: VERSION, content: &content })?;
            files::write(path, text + "\n", files::PRIVATE)?;
        }
        self.keep(path, content);
        Ok(())
    }
}

fn read<T: Record>(path: &Utf8Path) -> Result<T> {
    let Some(text) = disk::read_text(path)? else { return Ok(T::default()) };
    let parse = || {
        let Versioned::<Value> { version, content } = serde_json::from_str(without_bom(&text))?;
        ensure!(version == VERSION, "version {version} needs a newer pan");
        Ok(T::deserialize(content)?)
    };
    parse().with_context(|| format!("cannot read {path}")).hint("correct or delete that file")
}
