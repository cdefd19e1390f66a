//! What the page needs in order to offer commands about the commit that it shows.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use pan_config::manage::listing::PackRow;
use pan_config::names::Commit;
use pan_config::scope::Scope;
use pan_config::settings::PackEntry;
use pan_config::state::Chooser;
use pan_config::text::shell_word;
use serde::Serialize;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Pin {
    /// The other trusted commits, newest first.
    others: IndexSet<Commit>,
    /// With which an update or a rollback means this pin.
    flag: String,
    /// The kinds of code that it has.
    code: BTreeSet<String>,
    /// Whether a rollback has somewhere to go.
    has_earlier: bool,
    /// Whether a command could mean another pin in another directory.
    varies_by_place: bool,
}

impl Pin {
    /// `trusted` is oldest first, and `entry` is the one that applies in `scope`.
    pub fn of(scope: &Scope, pack: &PackRow, entry: &PackEntry, trusted: &[PackEntry]) -> Self {
        let newest_first = trusted.iter().rev().map(|other| other.commit.clone());
        let mut earlier = trusted.iter().take_while(|other| !other.is_same_as(entry));
        let project = scope.project.as_ref().filter(|_| pack.pinned_by != Chooser::Global);
        let is_of_checkout = matches!(pack.pinned_by, Chooser::TeamFile | Chooser::Worktree);
        Self {
            others: newest_first.filter(|commit| *commit != pack.commit).collect(),
            flag: project
                .map(|project| format!(" --project {}", shell_word(&project.key)))
                .unwrap_or_default(),
            code: pack.code_kinds.clone(),
            has_earlier: earlier.any(|other| is_read_like(other, entry)),
            varies_by_place: trusted.len() > 1 || is_of_checkout,
        }
    }
}

/// A rollback changes the commit, and nothing else.
fn is_read_like(one: &PackEntry, other: &PackEntry) -> bool {
    PackEntry { commit: other.commit.clone(), ..one.clone() }.is_same_as(other)
}
