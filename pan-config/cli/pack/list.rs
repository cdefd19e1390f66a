//! `pan skills pack list`.

use anyhow::Result;
use pan_config::git::Upstream;
use pan_config::listing::{Listing, PackRow};
use pan_config::names::{Commit, PackId, SourceUrl};
use pan_config::settings::{Adapter, PackEntry};
use pan_config::state::Level;
use pan_config::store::consent::CodeState;
use pan_config::text::shell_word;
use serde::Serialize;

use crate::advice;
use crate::app::App;
use crate::terminal::{self, Cell, DIM, YELLOW};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Listed<'a> {
    id: &'a PackId,
    url: &'a SourceUrl,
    #[serde(rename = "ref")]
    reference: &'a str,
    commit: &'a Commit,
    adapter: Option<Adapter>,
    cached: bool,
    license: Option<&'a str>,
    skills: usize,
    /// With the pack's toggle on.
    tokens: usize,
    #[serde(serialize_with = "Level::serialize_pin")]
    pinned_by: Option<Level>,
    whole: bool,
    not_applied: &'a [String],
    code: CodeState,
    warnings: &'a [String],
    /// `None` if the remote was not asked.
    #[serde(flatten)]
    remote: Option<Remote>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Remote {
    update_available: Option<Commit>,
    /// `None` if the remote did not answer.
    ref_gone: Option<bool>,
    default_branch: Option<String>,
}

pub fn run(app: &App, offline: bool) -> Result<()> {
    let workspace = app.workspace(app.here_or_global())?;
    let listing = Listing::of(&workspace).with_licenses(&workspace);
    listing.warnings.iter().for_each(terminal::warn);

    let entries: Vec<_> = workspace.registry.iter().collect();
    let mut remotes = if offline { Vec::new() } else { ask_remotes(&entries) }.into_iter();
    let packs =
        entries.iter().zip(&listing.rows.packs).map(|(entry, row)| Listed::of(entry, row, remotes.next()));
    let packs: Vec<_> = packs.collect();

    if packs.is_empty() {
        app.out.say(advice::NO_PACKS_YET);
    } else {
        let headings = ["ID", "REF", "COMMIT", "SKILLS", "TOKENS", "LICENSE", "SOURCE", "NOTES"];
        app.out.table(&headings, packs.iter().map(Listed::cells));
    }
    app.out.json(&packs)
}

/// Side by side.
fn ask_remotes(entries: &[&PackEntry]) -> Vec<Remote> {
    std::thread::scope(|scope| {
        let asking: Vec<_> = entries.iter().map(|entry| scope.spawn(|| Remote::of(entry))).collect();
        asking.into_iter().map(|thread| thread.join().unwrap_or_default()).collect()
    })
}

impl Remote {
    fn of(entry: &PackEntry) -> Self {
        let has_ref = Self { ref_gone: Some(false), ..Self::default() };
        if entry.is_link() {
            return has_ref;
        }
        match Upstream::of(&entry.url, &entry.reference, &entry.commit) {
            Upstream::Unchanged => has_ref,
            Upstream::MovedTo(commit) => Self { update_available: Some(commit), ..has_ref },
            Upstream::Gone { default_branch } => Self { ref_gone: Some(true), default_branch, ..has_ref },
            Upstream::NoAnswer => Self::default(),
        }
    }

    fn note(&self, id: &str) -> Option<String> {
        match (self.ref_gone, &self.default_branch) {
            (None, _) => Some("not checked: the remote did not answer".into()),
            (Some(false), _) => {
                Some(format!("update available ({})", self.update_available.as_ref()?.short()))
            }
            (Some(true), None) => Some("the ref is gone".into()),
            (Some(true), Some(branch)) => Some(format!(
                "the ref is gone, and the default branch is {branch}: pan skills pack update {id} --ref {}",
                shell_word(branch)
            )),
        }
    }
}

impl<'a> Listed<'a> {
    fn of(entry: &'a PackEntry, row: &'a PackRow, remote: Option<Remote>) -> Self {
        Self {
            id: &entry.id,
            url: &entry.url,
            reference: &entry.reference,
            commit: &entry.commit,
            adapter: row.adapter,
            cached: row.cached,
            license: row.license.as_deref(),
            skills: row.skills.len(),
            tokens: row.skills.iter().filter(|skill| !skill.opt_in).map(|skill| skill.tokens_in_full).sum(),
            pinned_by: row.pinned_by,
            whole: row.is_whole,
            not_applied: &row.not_applied,
            code: row.code,
            warnings: &row.warnings,
            remote,
        }
    }

    fn cells(&self) -> Vec<Cell> {
        let mut notes = Vec::from_iter(self.whole.then(|| "whole".to_owned()));
        notes.extend(self.pinned_by.and_then(Level::pinned_by).map(Into::into));
        notes.extend(self.remote.as_ref().and_then(|remote| remote.note(self.id)));
        notes.extend((self.code == CodeState::Withheld).then(|| "code withheld".to_owned()));
        notes.extend_from_slice(self.warnings);
        vec![
            Cell::plain(self.id),
            Cell::plain(Commit::parse(self.reference).as_ref().map_or(self.reference, Commit::short)),
            Cell::plain(self.commit.short()),
            Cell::plain(self.skills),
            Cell::plain(format_args!("~{}", self.tokens)),
            Cell::plain(self.license.unwrap_or("unknown")),
            Cell::new(DIM, self.url),
            Cell::new(YELLOW, notes.join("; ")),
        ]
    }
}
