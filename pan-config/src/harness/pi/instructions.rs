//! Pi reads one file in each directory, from the working one up to `/`.

use anyhow::Result;

use crate::harness::instructions::{AGENTS_MD, CLAUDE_MD, Loaded, OVERRIDE_MD, Reader, all_of};
use crate::scope::Checkout;
use crate::sys::files;

pub const NAMES: [&str; 3] = [OVERRIDE_MD, AGENTS_MD, CLAUDE_MD];

pub fn project_files(&Reader { scope, roots, .. }: &Reader<'_>) -> Result<Vec<Loaded>> {
    // No file further up can hold this project's region.
    let dirs = scope.dir.ancestors().filter(|dir| roots.holding(dir).is_some());
    let mut loaded = all_of(dirs, |dir| roots.load_first(dir, &NAMES))?;
    // A worktree's file stands in for the main checkout's file of the same name.
    let own = loaded.iter().find(|file| file.path.parent() == Some(scope.root()));
    let shadowed = own
        .filter(|_| loaded.len() > 1)
        .and_then(|own| Some(scope.checkout.as_ref().and_then(Checkout::main)?.join(files::name(&own.path))));
    loaded.retain(|file| Some(&file.path) != shadowed.as_ref());
    Ok(loaded)
}
