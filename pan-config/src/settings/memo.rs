//! Sparing a launch the parsing of a long settings file.
//!
//! The file is still read every time. What it meant is reused only for exactly the same bytes.

use anyhow::Result;
use camino::Utf8Path;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::home::Home;
use crate::sys::files;
use crate::text::Digest;
use crate::yaml::Node;

/// Below this, parsing is as quick as reading a second file.
const WORTH_IT_BYTES: usize = 4 << 10;

pub fn load<T: Serialize + DeserializeOwned>(
    home: &Home,
    path: &Utf8Path,
    interpret: impl FnOnce(&Node) -> Result<T>,
) -> Result<T> {
    let text = files::read_text(path)?.unwrap_or_default();
    if text.len() < WORTH_IT_BYTES {
        return super::parse(path, &text, interpret);
    }
    // What `~` stands for is an input too.
    let inputs = Digest::default().add(crate::FORMAT).add(home.user().as_str()).add(&text).full();
    let memo = home.memos().join(files::name(path)).with_extension("memo");
    if let Some(meaning) =
        files::peek(&memo).and_then(|it| serde_json::from_str(it.strip_prefix(&inputs)?).ok())
    {
        return Ok(meaning);
    }
    let meaning = super::parse(path, &text, interpret)?;
    let _ = files::write_cache(&memo, inputs + &serde_json::to_string(&meaning)?);
    Ok(meaning)
}

pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
