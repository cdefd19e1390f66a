//! The user's own instruction files that a harness reads beside the layers.

use anyhow::Result;
use camino::Utf8PathBuf;

use super::region;
use crate::harness::Harness;
use crate::harness::instructions::{Loaded, Reader, Roots, has_content};
use crate::home::Home;
use crate::scope::Scope;
use crate::text::estimate_tokens;

pub struct OwnFile {
    pub path: Utf8PathBuf,
    /// Of the text outside our region. `None` behind a link that we do not follow.
    pub tokens: Option<usize>,
}

/// The global files first. A file that holds nothing but our region is not among them.
pub fn read_by(harness: Harness, home: &Home, scope: &Scope) -> Result<Vec<OwnFile>> {
    let config_dir = harness.config_dir(home);
    let roots = Roots::everywhere(scope);
    let mut loaded =
        harness.with_imports(home, &roots, Vec::from_iter(harness.global_file(home, &config_dir)?))?;
    loaded.extend(harness.project_files(&Reader { home, scope, roots: &roots, config_dir: &config_dir })?);

    let mut own: Vec<OwnFile> = Vec::new();
    for Loaded { path, text, is_refused } in loaded {
        let notes = region::without(&text).unwrap_or(text);
        let has_notes = if harness.facts().context.drops_comments {
            has_content(&notes)
        } else {
            !notes.trim().is_empty()
        };
        if has_notes && own.iter().all(|file| file.path != path) {
            own.push(OwnFile { path, tokens: (!is_refused).then(|| estimate_tokens(&notes)) });
        }
    }
    Ok(own)
}
