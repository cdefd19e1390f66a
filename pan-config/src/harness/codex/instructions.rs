//! Codex reads one file in each directory, from the top of the checkout down to the working one,
//! until it has had its fill.

use anyhow::Result;
use camino::Utf8Path;

use super::settings::{CodexSettings, Invoked};
use crate::harness::instructions::{AGENTS_MD, Loaded, OVERRIDE_MD, Reader, all_of, first_of};

pub const NAMES: [&str; 2] = [OVERRIDE_MD, AGENTS_MD];
const DEFAULT_MAX_BYTES: usize = 32 << 10;

/// An empty override does not count.
pub fn global_file(config_dir: &Utf8Path) -> Result<Option<Loaded>> {
    first_of(NAMES, |name| Ok(Loaded::at(config_dir.join(name))?.filter(|file| !file.text.trim().is_empty())))
}

pub fn project_files(&Reader { scope, roots, config_dir, .. }: &Reader<'_>) -> Result<Vec<Loaded>> {
    let settings = CodexSettings::load(config_dir, scope, Invoked::default())?;
    if settings.distrusts_project() {
        return Ok(Vec::new());
    }
    let fallbacks = settings.texts("project_doc_fallback_filenames").unwrap_or_default();
    let names = [&NAMES[..], &fallbacks].concat();
    let limit =
        settings.get(&["project_doc_max_bytes"]).and_then(|limit| limit.as_integer()?.try_into().ok());
    let mut room = limit.unwrap_or(DEFAULT_MAX_BYTES);
    let cut = |mut file: Loaded| {
        let end = (0..=room.min(file.text.len())).rfind(|end| file.text.is_char_boundary(*end));
        file.text.truncate(end.unwrap_or(0));
        room -= file.text.len();
        file
    };
    let dirs = settings.project_dirs()?.into_iter().rev();
    Ok(all_of(dirs, |dir| roots.load_first(dir, &names))?.into_iter().map(cut).collect())
}
