//! What the page needs in order to offer commands about the commit that it shows.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use pan_config::acquire;
use pan_config::listing::PackRow;
use pan_config::names::Commit;
use pan_config::scope::Scope;
use pan_config::settings::{PackEntry, Settings};
use pan_config::state::{Level, Registry};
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
    /// `entry` is the one that applies in `scope`.
    pub fn of(settings: &Settings, scope: &Scope, pack: &PackRow, entry: &PackEntry) -> Self {
        // The listing names a record of trust that cannot be read.
        let trusted = Registry::trust(settings, &entry.id).unwrap_or_default().approved;
        let newest_first = trusted.iter().rev().map(|other| other.commit.clone());

        let project = scope.project.as_ref().filter(|_| pack.pinned_by != Some(Level::Global));
        let earlier = acquire::earlier(
            settings,
            scope,
            &entry.id,
            acquire::Pin::of(project.map(|project| &*project.key)),
        );
        let is_of_checkout = matches!(pack.pinned_by, Some(Level::Team | Level::Worktree));
        Self {
            others: newest_first.filter(|commit| *commit != entry.commit).collect(),
            flag: project
                .map(|project| format!(" --project {}", shell_word(&project.key)))
                .unwrap_or_default(),
            code: pack.code_kinds.clone(),
            has_earlier: matches!(earlier, Ok(Some(_))),
            varies_by_place: trusted.len() > 1 || is_of_checkout,
        }
    }
}
