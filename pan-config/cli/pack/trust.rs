//! Trusting a commit: `add`, `update` and `diff`.

use anyhow::{Context, Result, bail};
use camino::Utf8Path;
use clap::Args;
use pan_config::error::problem;
use pan_config::git;
use pan_config::git::source::Source;
use pan_config::manage::{AddRequest, Proposal};
use pan_config::names::SkillId;
use pan_config::settings::PackEntry;
use pan_config::store::changes::FileChange;
use pan_config::sys::process;
use pan_config::text::counted;
use serde_json::{Value, json};

use super::preview::Preview;
use super::review::{Next, Review, file_changes, review};
use super::{Selection, consent};
use crate::app::{App, Previewing};
use crate::complete;
use crate::terminal::{self, Cell, GREEN, RED};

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
    flags: Previewing,
}

impl Add {
    pub fn run(self, app: &App) -> Result<()> {
        let Self { first, source, reference, selection, browser, flags } = self;
        let proposal = Proposal::add(
            &app.home,
            AddRequest { first, source, reference, read_options: selection.into() },
        )?;
        mention_uncommitted_work(&proposal);
        let id = proposal.entry.id.clone();
        if browser {
            consent::check_browser(&proposal.cached(&app.home)?)?;
        }
        let report = review(app, &proposal, Review::new(flags, Next::Toggle))?;
        drop(proposal);
        if browser {
            consent::build_browser(app, &id, flags.yes)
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
    #[arg(long, conflicts_with_all = ["id", "reference", "source", "all_plugins", "project", "Selection"])]
    all: bool,
    /// Follow this tag, branch or commit from now on
    #[arg(long = "ref", value_name = "REF")]
    reference: Option<String>,
    /// Pin this project alone; . is the one around the working directory
    #[arg(long, value_name = "KEY", add = complete::projects())]
    project: Option<String>,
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
    flags: Previewing,
}

impl Update {
    pub fn run(self, app: &App) -> Result<()> {
        if let Some(id) = &self.id {
            return app.out.json(&self.update(app, id)?);
        }
        let (mut reports, mut left) = (Vec::new(), Vec::new());
        let registry = app.registry()?;
        for PackEntry { id, .. } in registry.iter().take_while(|_| !process::was_interrupted()) {
            match self.update(app, id) {
                Ok(report) => reports.push(report),
                Err(error) => {
                    terminal::complain(&error);
                    left.push(id);
                }
            }
        }
        if registry.iter().next().is_none() {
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
        let whereabouts = app.whereabouts(self.project.as_deref())?;
        let proposal =
            Proposal::update(&app.home, id, &whereabouts, source, self.reference.as_deref(), |options| {
                options.plugins.retain(|_| !self.all_plugins);
                self.selection.apply_to(options);
            })?;
        mention_uncommitted_work(&proposal);
        if !proposal.changes_nothing() {
            return review(
                app,
                &proposal,
                Review { flags: self.flags, with_diff: self.diff, next: Next::Nothing },
            );
        }
        let (entry, cached) = (&proposal.entry, proposal.cached(&app.home)?);
        app.out.say(format_args!("{id} is up to date at {} ({}).", entry.reference, entry.commit.short()));
        let mut report = Preview::of(&cached, &proposal.survey).json();
        (report["previous"], report["changes"]) = (json!(entry.commit), Value::Null);
        Ok(report)
    }
}

fn mention_uncommitted_work(proposal: &Proposal) {
    let dir = Utf8Path::new(proposal.entry.url.expose());
    // Only an author wonders where their skills are, and asking git takes time.
    let may_wonder = proposal.changes_nothing() || proposal.survey.is_empty();
    if may_wonder && dir.is_absolute() && git::has_uncommitted_files(dir) {
        terminal::warn(format_args!(
            "{dir} has uncommitted files, which a pack leaves out; pan-launch --dev-pack mounts them"
        ));
    }
}

#[derive(Args)]
pub struct Diff {
    #[arg(value_name = "ID[/SKILL]", add = complete::packs_or_skills())]
    name: String,
    /// Compare with this tag, branch or commit [default: the pack's ref]
    #[arg(long = "ref", value_name = "REF")]
    reference: Option<String>,
    /// Start from this project's pin; . is the one around the working directory
    #[arg(long, value_name = "KEY", add = complete::projects())]
    project: Option<String>,
    /// Show only which files change, and by how many lines
    #[arg(long)]
    stat: bool,
}

impl Diff {
    pub fn run(self, app: &App) -> Result<()> {
        let name = SkillId::as_stored(&self.name);
        let (id, skill) =
            SkillId::parse(&name).map_or((&*name, None), |skill| (skill.pack, Some(skill.name)));
        let whereabouts = app.whereabouts(self.project.as_deref())?;
        let proposal =
            Proposal::update(&app.home, id, &whereabouts, None, self.reference.as_deref(), |_| {})?;
        let (files, entry) = (file_changes(app, &proposal, skill)?, &proposal.entry);
        let diff: String = files.iter().map(|file| file.text.as_str()).collect();
        if files.is_empty() {
            app.out.say(format_args!(
                "{name} would mount the same files at {} ({}).",
                entry.reference,
                entry.commit.short()
            ));
        } else if self.stat {
            let row = |file: &FileChange| {
                vec![
                    Cell::plain(&file.path),
                    Cell::new(GREEN, format_args!("+{}", file.added)),
                    Cell::new(RED, format_args!("-{}", file.removed)),
                ]
            };
            app.out.table(&["FILE", "ADDED", "REMOVED"], files.iter().map(row));
        } else {
            app.out.diff(&diff);
        }
        let previous = proposal.trusted.as_ref().map(|trusted| &trusted.commit);
        app.out.json(
            &json!({"id": id, "previous": previous, "commit": entry.commit, "diff": diff, "files": files}),
        )
    }
}
