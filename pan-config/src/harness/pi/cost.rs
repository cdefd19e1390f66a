//! Pi lists every skill in XML, with its description and its path, and never cuts. Prompt templates are free.

use crate::harness::cost::{Bill, Entry, Route, length};
use crate::model::PartKind;

const INTRODUCTION: usize = 323;
const MARKUP: usize = 97;

pub fn bill(entries: &[Entry<'_>]) -> Bill {
    let line = |Entry { name, kind, route, blurb, file }: &Entry<'_>| {
        let is_listed =
            *kind == PartKind::Skill && !blurb.is_manual_only && (blurb.is_own || *route == Route::Mounted);
        let escapes = blurb.description.matches(['&', '<', '>', '"', '\'']).count() * 5;
        usize::from(is_listed)
            * (MARKUP + length(name) + length(&blurb.description) + escapes + length(file.as_str()))
    };
    let lines: Vec<_> = entries.iter().map(line).collect();
    Bill { shared: if lines.iter().any(|line| *line > 0) { INTRODUCTION } else { 0 }, lines, limit: None }
}
