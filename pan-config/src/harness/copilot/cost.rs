//! Copilot lists skills in XML until its room is used up, and the rest by name alone. Agents take no room.

use super::skill::MAX_DESCRIPTION;
use crate::harness::cost::{Bill, Entry, Limit, Route, length};
use crate::model::PartKind;
use crate::sys::env;

const BUDGET: &str = "SKILL_CHAR_BUDGET";
const DEFAULT_ROOM: usize = 15_000;
const MARKUP: usize = 93;
const AGENT_MARKUP: usize = 10;

pub fn bill(entries: &[Entry<'_>]) -> Bill {
    let room = env::variable(BUDGET).and_then(|text| text.parse().ok()).unwrap_or(DEFAULT_ROOM);
    let (mut lines, mut wanted, mut cut) = (Vec::new(), 0, Vec::new());
    for (position, Entry { name, kind, route, blurb, .. }) in entries.iter().enumerate() {
        let (name, description) = (length(name), length(&blurb.description).min(MAX_DESCRIPTION));
        let is_listed = !blurb.is_manual_only && (blurb.is_own || *route == Route::Mounted);
        lines.push(match kind {
            PartKind::Agent => AGENT_MARKUP + 2 * name + description,
            PartKind::Skill | PartKind::Command if is_listed => {
                let line = MARKUP
                    + name
                    + description
                    + blurb.description.matches(['&', '<', '>', '"', '\'']).count() * 4;
                wanted += line;
                if wanted > room {
                    cut.push((position, line - (name + 2)));
                }
                if wanted > room { name + 2 } else { line }
            }
            _ => 0,
        });
    }
    let remedy = format!("set {BUDGET}={}", wanted.next_multiple_of(1000) + 1000);
    Bill { lines, shared: 0, limit: Some(Limit { room, wanted, cut, remedy }) }
}
