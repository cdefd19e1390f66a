//! Showing a proposal, and asking for the user's trust.

use anyhow::Result;
use pan_config::error::problem;
use pan_config::launch::namesakes;
use pan_config::manage::Proposal;
use pan_config::state::{on_or_off, stored_for};
use pan_config::store::changes::{self, Changes};
use serde_json::{Value, json};

use super::preview::{self, Preview};
use crate::app::{App, Yes};
use crate::terminal::YELLOW;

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
        let diff = text_diff(app, proposal)?;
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
        let changes = previous.map(|previous| Changes::between(&previous, &proposal.survey));
        match &changes {
            Some(changes) => preview::print_changes(out, changes),
            None => out.field("Changed", "unknown: the previous commit cannot be fetched any more"),
        }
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
    out.confirm(how.yes, "Trust this commit?", format_args!("trust {commit}"))?;
    proposal.accept(&app.home)?;
    out.say(format_args!("Trusted {id} @ {commit}."));
    Ok(report)
}

/// Values that outlived an earlier pack with this id would come alive with the new one.
fn introduce(app: &App, id: &str, suggests_toggle: bool) -> Result<()> {
    let stored = stored_for(&app.config()?, &app.projects().unwrap_or_default(), id);
    let lines = stored.iter().map(|(name, on, level)| format!("{name}: {} at {level}", on_or_off(*on)));
    app.out.fields("Old toggles", lines);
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

pub fn text_diff(app: &App, proposal: &Proposal) -> Result<String> {
    let previous = proposal.previous(&app.home).ok_or_else(|| {
        problem(
            "the trusted commit cannot be fetched any more",
            "update without --diff to see the new preview",
        )
    })?;
    changes::diff(&previous.contents()?, &proposal.cached(&app.home)?.contents()?)
}
