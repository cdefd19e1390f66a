//! Skills that are switched off, though a mounted one tells the model to use them.

use std::collections::{BTreeMap, HashSet};
use std::fmt::{self, Display};

use anyhow::Result;
use serde::Serialize;

use super::{Row, Rows};
use crate::state::Source;
use crate::text::first_few;
use crate::workspace::Workspace;

#[derive(Debug, Serialize)]
pub struct Call {
    pub skill: String,
    pub callers: Vec<String>,
}

impl Call {
    pub fn unanswered(workspace: &Workspace<'_>, rows: &Rows) -> Result<Vec<Self>> {
        let is_switched_off =
            |row: &&Row| !row.state.toggle.enabled && matches!(row.state.toggle.source, Source::Own(_));
        let off: Vec<_> = rows.packs.iter().flat_map(|pack| &pack.skills).filter(is_switched_off).collect();
        let mut calls: Vec<_> =
            off.iter().map(|row| Self { skill: row.name.clone(), callers: Vec::new() }).collect();
        for (pack_row, pack) in rows.packs.iter().zip(&workspace.packs) {
            if off.is_empty() || pack_row.enabled().next().is_none() {
                continue;
            }
            let contents = pack.mountable()?;
            let by_name: BTreeMap<_, _> =
                contents.survey.skills.iter().map(|it| ((&it.name, it.kind), it)).collect();
            for caller in pack_row.enabled() {
                let Some(skill) = by_name.get(&(&caller.key, caller.kind)) else { continue };
                let text = contents.original(skill)?;
                let names = names_in(&text);
                for (row, call) in off.iter().zip(&mut calls) {
                    let is_sibling = row.pack == caller.pack && row.plugin == caller.plugin;
                    if names.contains(&*row.listed_as) || names.contains(row.short_name()) && is_sibling {
                        call.callers.push(caller.name.clone());
                    }
                }
            }
        }
        calls.retain(|call| !call.callers.is_empty());
        Ok(calls)
    }
}

impl Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} is off, and is called by name in {}", self.skill, first_few(&self.callers))
    }
}

/// The words that read as the name of a skill, and not as prose. `plugin:name` also counts as `name`.
fn names_in(text: &str) -> HashSet<&str> {
    let words: Vec<_> = text
        .split(|c: char| !c.is_alphanumeric() && !"-_:/$`".contains(c))
        .filter(|it| !it.is_empty())
        .collect();
    let mut names = HashSet::new();
    for (position, word) in words.iter().enumerate() {
        let name = word.trim_start_matches(['`', '/', '$']).trim_end_matches(['`', ':']);
        let is_marked = word.starts_with(['`', '/', '$']) || name.contains(['-', ':']);
        if is_marked || words.get(position + 1) == Some(&"skill") {
            names.extend([name, name.rsplit(':').next().unwrap_or(name)]);
        }
    }
    names
}

#[cfg(test)]
mod tests {
    use super::names_in;

    #[test]
    fn a_plain_word_is_a_name_only_where_it_is_marked_as_one() {
        let names = names_in(
            "Plan first. Run /lint, `fmt`, the **tdd** skill, kit:ship or write-plans. See docs/review.",
        );
        assert!(
            ["lint", "fmt", "tdd", "kit:ship", "ship", "write-plans"].iter().all(|it| names.contains(it))
        );
        assert!(["Plan", "first", "review"].iter().all(|it| !names.contains(it)));
    }
}
