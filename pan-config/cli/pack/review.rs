//! Showing a proposal, and asking for the user's trust.

use anyhow::Result;
use pan_config::error::problem;
use pan_config::launch::namesakes;
use pan_config::manage::Proposal;
use pan_config::model::{Index, Survey};
use pan_config::state::{on_or_off, stored_for, toggle_label};
use pan_config::store::changes::{self, Changes, FileChange};
use serde_json::{Value, json};

use super::preview::{self, Preview};
use crate::app::{App, Yes};
use crate::terminal::{DIM, YELLOW, listed};

pub struct Review {
    pub yes: Yes,
    pub with_diff: bool,
    pub suggests_toggle: bool,
}

/// Shows the proposal, asks, and records the trust.
pub fn review(app: &App, proposal: &Proposal, how: Review) -> Result<Value> {
    proposal.check_requirements(&app.home)?;
    let (out, entry, cached) = (&app.out, &proposal.entry, proposal.cached(&app.home)?);
    let (id, commit) = (&entry.id, entry.commit.short());
    let preview = Preview::of(&cached, &proposal.survey);
    let mut report = preview.json();
    if how.with_diff {
        let diff: String = file_changes(app, proposal, None)?.into_iter().map(|file| file.text).collect();
        out.diff(&diff);
        report["diff"] = diff.into();
    }
    preview.print(out);
    if let Some(trusted) = &proposal.trusted {
        let depth = (trusted.read_options.whole != entry.read_options.whole)
            .then(|| format!(", {}", trusted.read_options.depth()));
        out.field(
            "Previous",
            format_args!("{} ({}){}", trusted.reference, trusted.commit.short(), depth.unwrap_or_default()),
        );
        let previous = proposal.previous(&app.home).and_then(|previous| previous.survey().ok());
        let changes = previous.as_ref().map(|previous| Changes::between(previous, &proposal.survey));
        match &changes {
            Some(changes) => preview::print_changes(out, changes),
            None => out.field("Changed", "unknown: the previous commit cannot be fetched any more"),
        }
        let orphans = previous
            .map(|previous| orphaned_toggles(app, id, &previous, &proposal.survey))
            .transpose()?
            .unwrap_or_default();
        out.fields("Left over", &orphans);
        (report["orphanedToggles"], report["places"]) = (json!(orphans), json!(proposal.places()));
        out.fields(
            "Moves",
            Some(proposal.places())
                .filter(|places| *places != ["global"] && !places.is_empty())
                .map(|places| listed(&places)),
        );
        (report["previous"], report["changes"]) = (json!(trusted.commit), json!(changes));
    } else {
        introduce(app, id, how.suggests_toggle && !proposal.survey.is_empty())?;
    }
    let installed = namesakes::foreseen(
        &app.home,
        &app.here().unwrap_or_default(),
        id,
        &proposal.survey,
        entry.allow_code.is_some(),
    );
    out.fields("Installed", &installed);
    report["installed"] = json!(installed);
    if proposal.revokes_code() {
        let again = format!("pan skills pack allow-code {id} on");
        out.styled(
            YELLOW,
            format_args!("The code that you allowed has changed, so it is withheld again until: {again}"),
        );
    }
    if proposal.survey.adapter.is_runtime() {
        out.say(
            "Trusting runs the command above once now; skills run the listed scripts when you invoke them.",
        );
    }
    let (question, action, done) = match proposal.is_rollback {
        true => ("Go back to this commit?", "go back to", "Went back to"),
        false => ("Trust this commit?", "trust", "Trusted"),
    };
    out.confirm(how.yes, question, format_args!("{action} {commit}"))?;
    proposal.accept(&app.home)?;
    out.say(format_args!("{done} {id} @ {commit}."));
    let here = app.registry_here()?;
    if let Some(kept) = here.get(id).filter(|kept| !kept.is_same_as(entry) && proposal.places() == ["global"])
    {
        out.styled(
            DIM,
            format_args!(
                "In this directory it is still at {}{}.",
                kept.commit.short(),
                here.chooser(id).remark()
            ),
        );
    }
    Ok(report)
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

/// Values that outlived an earlier pack with this id would come alive with the new one.
fn introduce(app: &App, id: &str, suggests_toggle: bool) -> Result<()> {
    let stored = stored_for(&app.home, &app.config()?, &app.projects().unwrap_or_default(), id);
    app.out.fields("Old toggles", stored.iter().map(describe));
    if stored.iter().any(|(_, on, _)| *on) {
        app.out.styled(YELLOW, "These toggles are already stored, and apply as soon as you trust the pack.");
    } else if suggests_toggle {
        let command = format!("pan skills set --pack {id} on");
        app.out.say(format_args!(
            "Adding a pack trusts this commit and enables nothing. Turn it on with: {command}"
        ));
        if app.project(None).is_ok() {
            app.out.say(format_args!("Or for this project alone: {command} --project ."));
        }
    }
    Ok(())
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
