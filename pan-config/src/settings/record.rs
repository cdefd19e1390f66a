//! The files of our home that only we write: JSON, with a version.

use anyhow::{Context, Result, ensure};
use camino::Utf8Path;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::Hint;
use crate::home::Home;
use crate::sys::files;
use crate::sys::lock::Lock;
use crate::text::without_bom;

const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u64,
    #[serde(flatten)]
    content: T,
}

/// A missing file is an empty record.
pub fn load<T: DeserializeOwned + Default>(path: &Utf8Path) -> Result<T> {
    let Some(text) = files::read_text(path)? else { return Ok(T::default()) };
    let read = || {
        let Versioned::<Value> { version, content } = serde_json::from_str(without_bom(&text))?;
        ensure!(version == VERSION, "version {version} needs a newer pan");
        Ok(T::deserialize(content)?)
    };
    read().with_context(|| format!("cannot read {path}")).hint("correct or delete that file")
}

/// Changes a record under its lock.
pub fn update<T: Serialize + DeserializeOwned + Default + Clone + PartialEq>(
    home: &Home,
    path: &Utf8Path,
    change: impl FnOnce(&mut T) -> Result<()>,
) -> Result<()> {
    let _lock = Lock::file(&home.lock_file("records"), path.as_str())?;
    let before: T = load(path)?;
    let mut content = before.clone();
    change(&mut content)?;
    if content == before {
        return Ok(());
    }
    files::write(
        path,
        serde_json::to_string_pretty(&Versioned { version: VERSION, content })? + "\n",
        files::PRIVATE,
    )
}
