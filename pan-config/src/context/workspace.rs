//! The workspace layer: which issue, branch and directory an agent is working in.

use anyhow::Result;

use super::layers::Layer;
use crate::git;
use crate::launch::Journal;
use crate::scope::Scope;
use crate::text::printable;

/// Tells our file from one that Overdeck assembled, which holds more and is kept.
const SIGNATURE: &str = "<!-- Assembled by pan-launch at every launch. Edits are lost. -->";

/// The layer's text. A file of ours, or a missing one, is brought up to date on the way.
pub fn assemble(layer: &Layer, scope: &Scope, journal: &mut Journal) -> Result<String> {
    let current = layer.read()?;
    if current.as_ref().is_some_and(|text| !text.contains(SIGNATURE)) {
        return Ok(layer.source()?.unwrap_or_default());
    }
    let (Some(issue), Some(root)) = (&scope.issue, &layer.root) else { return Ok(String::new()) };
    let branch =
        scope.checkout.as_ref().filter(|checkout| checkout.root.starts_with(root)).and_then(|it| it.branch());
    let branch = branch.map(|branch| format!("**Branch:** {}\n", printable(&branch))).unwrap_or_default();
    let text = format!(
        "# Workspace: {issue}\n\n**Issue:** {issue}\n{branch}**Path:** {}\n",
        printable(root.as_str())
    );
    let file = format!("{text}\n{SIGNATURE}\n");
    if current.as_ref() != Some(&file)
        && let Err(error) = journal.write(&layer.file, || write_untracked(layer, &file))
    {
        journal.warn_about("workspace layer not saved", &error);
    }
    Ok(text)
}

fn write_untracked(layer: &Layer, text: &str) -> Result<()> {
    if let Some(checkout) = layer.root.as_deref().and_then(crate::scope::Checkout::around) {
        let inside = layer.file.strip_prefix(&checkout.root)?;
        // Through a symlink, the write could land on some other tracked file.
        if crate::sys::files::destination(&layer.file)? != layer.file
            || git::is_tracked(&checkout.root, inside.as_str())?
        {
            return Ok(());
        }
        let own_path = layer.root.as_ref().and_then(|root| layer.file.strip_prefix(root).ok());
        checkout.exclude(&format!("**/{}", own_path.unwrap_or(inside)))?;
    }
    layer.write(text)
}
