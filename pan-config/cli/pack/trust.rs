//! Trusting a commit: `add`, `update` and `diff`.

use anyhow::{Context, Result, bail};
use camino::Utf8Path;
use clap::Args;
use pan_config::error::problem;
use pan_config::git::{self, source::Source};
use pan_config::names::short_commit;
use pan_config::pack::changes::{self, Changes};
use pan_config::pack::{AddRequest, Proposal};
use pan_config::sys::process;
use pan_config::text::counted;
use pan_config::toggles::{on_or_off, stored_for};
use serde_json::{Value, json};

use super::preview::{self, Preview};
use super::{Selection, consent};
use crate::app::{App, Yes};
use crate::complete;
use crate::terminal::{self, YELLOW};

#[derive(Args)]
pub struct Add {
    /// The pack's id. A source alone will do, and so will the id of a known pack
    #[arg(value_name = "ID|SOURCE", add = complete::known_packs())]
    first: String,
    /// OWNER/REPO on GitHub, a git or browser URL, or a local path
    source: Option<String>,
    /// A tag, branch or commit [default: the default branch]
    #[arg(long = "ref", value_name = "REF")]
    reference: Option<String>,
    #[command(flatten)]
    selection: Selection,
    /// For gstack: go on to the browser runtime, which asks again
    #[arg(long)]
    browser: bool,
    #[command(flatten)]
    yes: Yes,
}

impl Add {
    pub fn run(self, app: &App) -> Result<()> {
        let Self { first, source, reference, selection, browser, yes } = self;
        let proposal =
            Proposal::add(&app.home, AddRequest { first, source, reference, reading: selection.into() })?;
        mention_uncommitted_work(&proposal);
        let id = proposal.entry.id.clone();
        if browser {
            consent::check_browser(&proposal.cached(&app.home)?)?;
        }
        let report = review(app, &proposal, Review { yes, with_diff: false, suggests_toggle: true })?;
        drop(proposal);
        if browser {
            consent::build_browser(app, &id, yes)
                .with_context(|| format!("{id} is added, but has no browser runtime"))?;
        }
        app.out.json(&report)
    }
}

#[derive(Args)]
pub struct Update {
    #[arg(required_unless_present = "all", add = complete::packs())]
    id: Option<String>,
    /// Go through every pack that has an update
    #[arg(long, conflicts_with_all = ["id", "reference", "source", "all_plugins", "Selection"])]
    all: bool,
    /// Follow this tag, branch or commit from now on
    #[arg(long = "ref", value_name = "REF")]
    reference: Option<String>,
    /// Fetch from this repository from now on, at the ref and path that it names, if any
    #[arg(long)]
    source: Option<String>,
    /// Take every plugin of the marketplace again
    #[arg(long, conflicts_with = "plugin")]
    all_plugins: bool,
    /// Show the changes to the mounted text before asking
    #[arg(long)]
    diff: bool,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    yes: Yes,
}

impl Update {
    pub fn run(self, app: &App) -> Result<()> {
        if let Some(id) = &self.id {
            return app.out.json(&self.update(app, id)?);
        }
        let (mut reports, mut left) = (Vec::new(), Vec::new());
        let packs = app.config()?.packs;
        for id in packs.keys().take_while(|_| !process::was_interrupted()) {
            match self.update(app, id) {
                Ok(report) => reports.push(report),
                Err(error) => {
                    terminal::complain(&error);
                    left.push(id);
                }
            }
        }
        if packs.is_empty() {
            app.out.say(super::NONE_YET);
        }
        app.out.json(&reports)?;
        if !left.is_empty() {
            let message = format!("{} not updated: {}", counted(left.len(), "pack"), terminal::listed(&left));
            bail!(problem(message, "they stay at their trusted commits"));
        }
        Ok(())
    }

    fn update(&self, app: &App, id: &str) -> Result<Value> {
        let source = self.source.as_ref().map(|typed| Source::parse(typed, &app.home)).transpose()?;
        let proposal = Proposal::update_from(&app.home, id, source, self.reference.as_deref(), |entry| {
            entry.reading.plugins.retain(|_| !self.all_plugins);
            self.selection.apply_to(&mut entry.reading);
        })?;
        mention_uncommitted_work(&proposal);
        if !proposal.changes_nothing() {
            return review(
                app,
                &proposal,
                Review { yes: self.yes, with_diff: self.diff, suggests_toggle: false },
            );
        }
        let (entry, cached) = (&proposal.entry, proposal.cached(&app.home)?);
        app.out.say(format_args!(
            "{id} is up to date at {} ({}).",
            entry.reference,
            short_commit(&entry.commit)
        ));
        let mut report = Preview::of(&cached, &proposal.survey).json();
        (report["previous"], report["changes"]) = (entry.commit.as_str().into(), Value::Null);
        Ok(report)
    }
}

fn mention_uncommitted_work(proposal: &Proposal) {
    let dir = Utf8Path::new(&proposal.entry.url);
    // Only an author wonders where their skills are, and asking git takes time.
    let may_wonder = proposal.changes_nothing() || proposal.survey.skills.is_empty();
    if may_wonder && dir.is_absolute() && git::has_uncommitted_files(dir) {
        terminal::warn(format_args!(
            "{dir} has uncommitted files, which a pack leaves out; pan-launch --dev-pack mounts them"
        ));
    }
}

pub struct Review {
    pub yes: Yes,
    pub with_diff: bool,
    pub suggests_toggle: bool,
}

/// Shows the proposal, asks, and records the trust.
pub fn review(app: &App, proposal: &Proposal, how: Review) -> Result<Value> {
    proposal.check_requirements(&app.home)?;
    let (out, entry, cached) = (&app.out, &proposal.entry, proposal.cached(&app.home)?);
    let (id, commit) = (&entry.id, short_commit(&entry.commit));
    let preview = Preview::of(&cached, &proposal.survey);
    let mut report = preview.json();
    if how.with_diff {
        let diff = text_diff(app, proposal)?;
        out.diff(&diff);
        report["diff"] = diff.into();
    }
    preview.print(out);
    if let Some(trusted) = &proposal.trusted {
        out.field("Previous", format_args!("{} ({})", trusted.reference, short_commit(&trusted.commit)));
        let previous = proposal.previous(&app.home).and_then(|previous| previous.survey().ok());
        let changes = previous.map(|previous| Changes::between(&previous, &proposal.survey));
        match &changes {
            Some(changes) => preview::print_changes(out, changes),
            None => out.field("Changed", "unknown: the previous commit cannot be fetched any more"),
        }
        (report["previous"], report["changes"]) = (trusted.commit.as_str().into(), json!(changes));
    } else {
        introduce(app, id, how.suggests_toggle && !proposal.survey.skills.is_empty())?;
    }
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

fn text_diff(app: &App, proposal: &Proposal) -> Result<String> {
    let previous = proposal.previous(&app.home).ok_or_else(|| {
        problem(
            "the trusted commit cannot be fetched any more",
            "update without --diff to see the new preview",
        )
    })?;
    changes::diff(&previous.contents()?, &proposal.cached(&app.home)?.contents()?)
}

pub fn diff(app: &App, id: &str, reference: Option<String>) -> Result<()> {
    let proposal = Proposal::update(&app.home, id, |entry| {
        entry.reference = reference.unwrap_or_else(|| entry.reference.clone());
    })?;
    let (diff, entry) = (text_diff(app, &proposal)?, &proposal.entry);
    if diff.is_empty() {
        app.out.say(format_args!(
            "{id} would mount the same files at {} ({}).",
            entry.reference,
            short_commit(&entry.commit)
        ));
    }
    app.out.diff(&diff);
    let previous = proposal.trusted.as_ref().map(|trusted| &trusted.commit);
    app.out.json(&json!({"id": id, "previous": previous, "commit": entry.commit, "diff": diff}))
}
