//! The patches that OpenAI's models write, as the calls that Claude would have made.

use anyhow::{Result, ensure};
use serde_json::json;

use super::tools::Call;

const ADD: &str = "*** Add File:";
const UPDATE: &str = "*** Update File:";
const DELETE: &str = "*** Delete File:";
const MOVE: &str = "*** Move to:";

#[derive(Default)]
struct Change<'a> {
    path: &'a str,
    is_new: bool,
    is_update: bool,
    moved_to: Option<&'a str>,
    old: Vec<&'a str>,
    new: Vec<&'a str>,
}

/// A `Write` for each file that it adds or moves to, and an `Edit` for each that it changes or deletes.
pub fn calls(patch: &str) -> Result<Vec<Call>> {
    let mut calls = Vec::new();
    for Change { path, is_new, moved_to, old, new, .. } in changes(patch) {
        let write = |path| Call::part("Write", json!({"file_path": path, "content": new.join("\n") + "\n"}));
        if is_new {
            calls.push(write(path));
        } else {
            calls.push(Call::edit(path.into(), old.join("\n").into(), new.join("\n").into()));
            calls.extend(moved_to.map(write));
        }
    }
    ensure!(!calls.is_empty(), "the patch names no file; start each with {ADD}, {UPDATE} or {DELETE}");
    Ok(calls)
}

fn changes(patch: &str) -> Vec<Change<'_>> {
    let mut changes = Vec::<Change<'_>>::new();
    for line in patch.lines() {
        // A header may be indented, except where a space starts a line of context.
        let is_in_update = changes.last().is_some_and(|change| change.is_update);
        let header = if is_in_update { line } else { line.trim_start() };
        let path_after = |marker| header.strip_prefix(marker).map(str::trim);

        if let Some(path) = path_after(ADD) {
            changes.push(Change { path, is_new: true, ..Change::default() });
        } else if let Some(path) = path_after(UPDATE) {
            changes.push(Change { path, is_update: true, ..Change::default() });
        } else if let Some(path) = path_after(DELETE) {
            changes.push(Change { path, ..Change::default() });
        } else if let Some(change) = changes.last_mut() {
            change.moved_to = path_after(MOVE).or(change.moved_to);
            change.take_in(line);
        }
    }
    changes
}

impl<'a> Change<'a> {
    fn take_in(&mut self, line: &'a str) {
        match line.split_at_checked(1) {
            Some(("+", added)) => self.new.push(added),
            Some(("-", removed)) => self.old.push(removed),
            Some((" ", kept)) => {
                self.old.push(kept);
                self.new.push(kept);
            }
            _ => {}
        }
    }
}
