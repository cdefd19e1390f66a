//! Telling what a sync or a detach did, or would do.

use anyhow::{Result, bail, ensure};
use camino::Utf8Path;
use pan_config::context::layers::{Kind, Layer};
use pan_config::context::sync::{self, Outcome};
use pan_config::error::problem;
use pan_config::scope::Scope;
use pan_config::settings::Delivery;
use pan_config::store::changes;
use pan_config::text::counted;
use serde::Serialize;

use crate::app::App;
use crate::terminal::{self, DIM};

pub fn detach(app: &App, scope: &Scope, only: Option<Kind>) -> Result<()> {
    let outcome = match only {
        Some(kind) => sync::detach_layer(&app.settings, scope, kind)?,
        None => sync::detach(&app.settings, scope)?,
    };
    let would_return = only != Some(Kind::Project) || has_project_text(scope);
    print_changes(app, &outcome);
    if outcome.changes.is_empty() && outcome.errors.is_empty() {
        app.out.say(if only.is_some() {
            "No file has a region of that layer."
        } else {
            "No file has a region."
        });
    } else if would_return && app.settings.config()?.context.delivery == Delivery::Files {
        app.out
            .say("The next sync writes the regions again, unless config.yaml has context.delivery: launch.");
    }
    app.out.json(&outcome)?;
    conclude(app, &outcome)
}

/// A layer that cannot be read may have some.
fn has_project_text(scope: &Scope) -> bool {
    let Some(layer) = Layer::project(scope) else { return false };
    layer.source().map_or(true, |source| source.is_some_and(|source| !source.trim().is_empty()))
}

pub fn print_changes(app: &App, outcome: &Outcome) {
    for change in &outcome.changes {
        app.out.say(format_args!(
            "{} {}",
            if change.after.is_some() { "Wrote" } else { "Deleted" },
            change.path
        ));
        if change.beads_removed > 0 {
            let blocks = counted(change.beads_removed, "Beads integration block");
            app.out
                .say(format_args!("  removed {blocks}; context.keep_beads: true in config.yaml keeps them"));
        }
        change.backup.iter().for_each(|backup| app.out.styled(DIM, format_args!("  backup: {backup}")));
    }
}

pub fn report(app: &App, outcome: &Outcome) -> Result<()> {
    print_changes(app, outcome);
    if outcome.changes.is_empty() && outcome.errors.is_empty() {
        app.out.say("Context files are up to date.");
    }
    app.out.json(outcome)?;
    conclude(app, outcome)
}

pub fn report_stale(app: &App, outcome: &Outcome) -> Result<()> {
    outcome.changes.iter().for_each(|change| app.out.say(format_args!("Stale: {}", change.path)));
    app.out.json(outcome)?;
    conclude(app, outcome)?;
    let stale = outcome.changes.len();
    ensure!(stale == 0, problem(counted(stale, "stale file"), "run pan sync"));
    app.out.say("Context files are up to date.");
    Ok(())
}

pub fn conclude(app: &App, outcome: &Outcome) -> Result<()> {
    outcome.notes.iter().for_each(|note| app.out.say(note));
    let Some((last, others)) = outcome.errors.split_last() else { return Ok(()) };
    others.iter().for_each(|error| terminal::complain(&anyhow::anyhow!("{error}")));
    bail!("{last}")
}

#[derive(Serialize)]
struct Diffs<'a> {
    changes: Vec<Diff<'a>>,
    errors: &'a [String],
    notes: &'a [String],
}

#[derive(Serialize)]
struct Diff<'a> {
    path: &'a Utf8Path,
    diff: String,
}

pub fn diff(app: &App, outcome: &Outcome) -> Result<()> {
    let mut files = Vec::new();
    for change in &outcome.changes {
        let diff = changes::unified(
            change.path.as_str(),
            &change.before,
            change.after.as_deref().unwrap_or_default(),
        );
        app.out.diff(&diff);
        files.push(Diff { path: &change.path, diff });
    }
    if files.is_empty() && outcome.errors.is_empty() {
        app.out.say("Nothing would change.");
    }
    app.out.json(&Diffs { changes: files, errors: &outcome.errors, notes: &outcome.notes })?;
    conclude(app, outcome)
}
