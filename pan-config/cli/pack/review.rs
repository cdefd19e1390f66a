//! Showing a proposal, and asking for the user's trust.

use anyhow::Result;
use pan_config::error::problem;
use pan_config::launch::namesakes;
use pan_config::manage::Proposal;
use pan_config::model::{Index, Survey};
use pan_config::settings::PackEntry;
use pan_config::state::{on_or_off, stored_for, toggle_label};
use pan_config::store::changes::{self, Changes, FileChange};
use serde_json::{Value, json};

use super::preview::{self, Preview};
use super::reading;
use crate::app::{App, Previewing, Yes};
use crate::sheet::Sheet;
use crate::terminal::{DIM, YELLOW, listed};

/// With the lines around it, a preview then fits in 30.
const SHEET_LINES: usize = 22;
#[rustfmt::skip]
const DISPENSABLE: &[&str] = &["Adapter", "Layout", "Depth", "Root", "Also seen", "Unknown keys", "LFS pointers", "Opt-in", "Need --whole"];

#[derive(Clone, Copy)]
pub struct Review {
    pub flags: Previewing,
    pub with_diff: bool,
    pub next: Next,
}

/// What follows the question about trust.
#[derive(Clone, Copy, PartialEq)]
pub enum Next {
    Nothing,
    /// The user turns the pack on, and is told how.
    Toggle,
    /// We ask about its code, and turn it on.
    Code,
}

impl Review {
    pub fn new(flags: Previewing, next: Next) -> Self {
        Self { flags, with_diff: false, next }
    }
}

/// Shows the proposal, asks, and records the trust.
pub fn review(app: &App, proposal: &Proposal, how: Review) -> Result<Value> {
    let report = show(app, proposal, how)?;
    ask(app, proposal, how.flags.yes)?;
    accept(app, proposal).map(|()| report)
}

pub fn show(app: &App, proposal: &Proposal, how: Review) -> Result<Value> {
    proposal.check_requirements(&app.home)?;
    let (out, entry, cached) = (&app.out, &proposal.entry, proposal.cached(&app.home)?);
    let (id, preview) = (&entry.id, Preview::of(&cached, &proposal.survey));
    let (mut report, mut sheet) = (preview.json(), preview.sheet(&app.home, how.next == Next::Code));
    if how.with_diff {
        let diff: String = file_changes(app, proposal, None)?.into_iter().map(|file| file.text).collect();
        out.diff(&diff);
        report["diff"] = diff.into();
    }
    let mut old_toggles = Vec::new();
    match &proposal.trusted {
        Some(trusted) => compare(app, proposal, trusted, &mut sheet, &mut report)?,
        // Values that outlived an earlier pack with this id would come alive with the new one.
        None => old_toggles = stored_for(&app.home, &app.config()?, &app.projects().unwrap_or_default(), id),
    }
    sheet.fields("Old toggles", old_toggles.iter().map(describe));
    let installed = namesakes::foreseen(
        &app.home,
        &app.here().unwrap_or_default(),
        id,
        &proposal.survey,
        entry.allow_code.is_some(),
    );
    sheet.fields("Installed", &installed);
    report["installed"] = json!(installed);

    preview.print_title(out);
    // Trusting a runtime pack is the question about its code.
    if how.flags.full || proposal.survey.adapter.is_runtime() {
        sheet.print(out);
    } else {
        sheet.print_within(
            out,
            SHEET_LINES,
            DISPENSABLE,
            "This is shortened. --full shows it all, and pan show prints any skill.",
        );
    }
    if old_toggles.iter().any(|(_, on, _)| *on) {
        out.styled(YELLOW, "These toggles are already stored, and apply as soon as you trust the pack.");
    } else if how.next == Next::Toggle && !proposal.survey.is_empty() {
        suggest_toggle(app, id);
    }
    if proposal.revokes_code() {
        let until = if how.next == Next::Code {
            "you allow it again".into()
        } else {
            format!("pan skills pack allow-code {id} on")
        };
        out.styled(
            YELLOW,
            format_args!("The code that you allowed has changed, so it is withheld again until: {until}"),
        );
    }
    if proposal.survey.adapter.is_runtime() {
        out.say(
            "Trusting runs the command above once now; skills run the listed scripts when you invoke them.",
        );
    }
    Ok(report)
}

fn compare(
    app: &App,
    proposal: &Proposal,
    trusted: &PackEntry,
    sheet: &mut Sheet,
    report: &mut Value,
) -> Result<()> {
    let entry = &proposal.entry;
    let depth = (trusted.read_options.whole != entry.read_options.whole)
        .then(|| format!(", {}", trusted.read_options.depth()));
    sheet.field(
        "Previous",
        format_args!("{} ({}){}", trusted.reference, trusted.commit.short(), depth.unwrap_or_default()),
    );
    let previous = proposal.previous(&app.home).and_then(|previous| previous.survey().ok());
    let changes = previous.as_ref().map(|previous| Changes::between(previous, &proposal.survey));
    match &changes {
        Some(changes) => preview::add_changes(sheet, changes),
        None => sheet.field("Changed", "unknown: the previous commit cannot be fetched any more"),
    }
    let orphans = previous
        .map(|previous| orphaned_toggles(app, &entry.id, &previous, &proposal.survey))
        .transpose()?
        .unwrap_or_default();
    sheet.fields("Left over", &orphans);
    let places = proposal.places();
    sheet.fields("Moves", (places != ["global"] && !places.is_empty()).then(|| listed(&places)));
    (report["orphanedToggles"], report["places"]) = (json!(orphans), json!(places));
    (report["previous"], report["changes"]) = (json!(trusted.commit), json!(changes));
    Ok(())
}

pub fn ask(app: &App, proposal: &Proposal, yes: Yes) -> Result<()> {
    let (question, action) = match proposal.is_rollback {
        true => ("Go back to this commit?", "go back to"),
        false => ("Trust this commit?", "trust"),
    };
    let text = || reading::everything(&proposal.cached(&app.home)?.contents()?);
    app.out.confirm_after_reading(
        yes,
        question,
        format_args!("{action} {}", proposal.entry.commit.short()),
        Some(&text),
    )
}

pub fn accept(app: &App, proposal: &Proposal) -> Result<()> {
    let (entry, id) = (&proposal.entry, &proposal.entry.id);
    proposal.accept(&app.home)?;
    let done = if proposal.is_rollback { "Went back to" } else { "Trusted" };
    app.out.say(format_args!("{done} {id} @ {}.", entry.commit.short()));
    let here = app.registry_here()?;
    if let Some(kept) = here.get(id).filter(|kept| !kept.is_same_as(entry) && proposal.places() == ["global"])
    {
        app.out.styled(
            DIM,
            format_args!(
                "In this directory it is still at {}{}.",
                kept.commit.short(),
                here.chooser(id).remark()
            ),
        );
    }
    Ok(())
}

/// The stored toggles that are about something in `old`, and about nothing in `new`.
fn orphaned_toggles(app: &App, id: &str, old: &Survey, new: &Survey) -> Result<Vec<String>> {
    let stored = stored_for(&app.home, &app.config()?, &app.projects().unwrap_or_default(), id);
    let (old, new) = (Index::from(old), Index::from(new));
    let orphans = stored.iter().filter(|(name, ..)| changes::is_orphaned(name, &old, &new));
    Ok(orphans.map(|toggle| format!("{}, which would switch nothing", describe(toggle))).collect())
}

fn describe((name, on, level): &(String, bool, String)) -> String {
    format!("{}: {} at {level}", toggle_label(name), on_or_off(*on))
}

fn suggest_toggle(app: &App, id: &str) {
    let command = format!("pan skills set --pack {id} on");
    app.out.say(format_args!(
        "Adding a pack trusts this commit and enables nothing. Turn it on with: {command}"
    ));
    if app.project(None).is_ok() {
        app.out.say(format_args!("Or for this project alone: {command} --project ."));
    }
}

pub fn file_changes(app: &App, proposal: &Proposal, skill: Option<&str>) -> Result<Vec<FileChange>> {
    let previous = proposal.previous(&app.home).ok_or_else(|| {
        problem(
            "the trusted commit cannot be fetched any more",
            "update without --diff to see the new preview",
        )
    })?;
    changes::diff(&previous.contents()?, &proposal.cached(&app.home)?.contents()?, skill)
}
