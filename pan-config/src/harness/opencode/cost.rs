//! OpenCode lists every skill in XML, with its description and its path, and never cuts. Commands are free.

use crate::harness::cost::{Bill, Entry, Route, length};
use crate::model::PartKind;

const MARKUP: usize = 97;
const AGENT_MARKUP: usize = 5;

pub fn bill(entries: &[Entry<'_>]) -> Bill {
    let line = |Entry { name, kind, route, blurb, file }: &Entry<'_>| {
        let text = length(name) + length(&blurb.description);
        let is_listed = if *route == Route::Mounted { !blurb.is_manual_only } else { blurb.is_own };
        match kind {
            PartKind::Skill if is_listed => MARKUP + text + length(file.as_str()),
            PartKind::Agent => AGENT_MARKUP + text,
            _ => 0,
        }
    };
    Bill { lines: entries.iter().map(line).collect(), shared: 0, limit: None }
}
