//! The workspace layer: which issue, branch and directory an agent is working in.

use anyhow::Result;

use super::blocks::Template;
use super::layers::Layer;
use crate::git;
use crate::harness::Harness;
use crate::harness::instructions::CLAUDE_MD;
use crate::model::Journal;
use crate::scope::{Checkout, Scope};
use crate::sys::files;
use crate::text::printable;

/// Tells our file from one that Overdeck assembled, which holds more and is kept.
const SIGNATURE: &str = "<!-- Assembled by pan-launch at every launch. Edits are lost. -->";

/// The layer's text. A file of ours, or a missing one, is brought up to date on the way.
pub fn assemble(layer: &Layer, scope: &Scope, journal: &mut Journal) -> Result<String> {
    let current = layer.read()?;
    if current.as_ref().is_some_and(|text| !text.contains(SIGNATURE)) {
        let source = layer.source()?.unwrap_or_default();
        return Ok(without_project_layer(&source, scope).unwrap_or(source));
    }
    let (Some(issue), Some(root)) = (&scope.issue, &layer.root) else { return Ok(String::new()) };
    let checkout = scope.checkout.as_ref().filter(|checkout| checkout.root.starts_with(root));
    let branch = checkout.map_or(Ok(None), Checkout::branch)?;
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

/// In Overdeck's file, the second section may be a copy of the project layer as a `CLAUDE.md` has it.
/// If that layer cannot be read, it has a warning of its own, and the copy stays.
fn without_project_layer(source: &str, scope: &Scope) -> Option<String> {
    let (header, sections) = source.split_once("\n---\n")?;
    let copy =
        Template::parse(&Layer::project(scope)?.source().ok()??).render(&Harness::preferring(CLAUDE_MD));
    let rest = sections.trim_start().strip_prefix(copy.trim_start()).filter(|_| !copy.is_empty())?;
    Some(format!("{header}{rest}"))
}

/// Writes the file only where `git status` will not show it.
fn write_untracked(layer: &Layer, text: &str) -> Result<()> {
    // Through a symlink, the write could land on some other file.
    if files::destination(&layer.file)? != layer.file {
        return Ok(());
    }
    if let Some(root) = &layer.root
        && let Some(checkout) = Checkout::around(root)?
    {
        let inside = layer.file.strip_prefix(root)?;
        checkout.exclude(&format!("**/{inside}"))?;
        // A tracked file does not count as ignored, and a .gitignore can overrule our pattern.
        if !git::ask(root, &["check-ignore", "-q", "--", inside.as_str()])?.succeeded() {
            return Ok(());
        }
    }
    layer.write(text)
}
