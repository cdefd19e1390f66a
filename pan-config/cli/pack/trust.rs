//! Trusting a commit: `add`, `update` and `diff`.

use anyhow::{Context, Result, bail};
use clap::Args;
use pan_config::acquire::{self, Pin, Request, Wanted};
use pan_config::error::problem;
use pan_config::names::{Commit, SkillId};
use pan_config::settings::{PackEntry, ReadOptions};
use pan_config::store::changes::FileChange;
use pan_config::sys::process;
use pan_config::text::counted;
use serde::Serialize;

use super::browser;
use super::review::{self, Next, Review};
use super::selection::Selection;
use crate::app::{App, Previewing};
use crate::dialogue::{Dialogue, Report};
use crate::terminal::{self, Cell, GREEN, RED};
use crate::{advice, complete};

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
        let dialogue =
            Dialogue { next: Next::Toggle, wants_browser: browser, ..Dialogue::about_trust(app, flags) };
        let added = dialogue.acquire_one(&Request::New(Wanted {
            first,
            source,
            reference,
            read_options: selection.into(),
            listed_in: None,
        }))?;

        let id = added.entry.id.clone();
        if browser {
            browser::build_browser(app, &id, flags.yes)
                .with_context(|| format!("{id} is added, but has no browser runtime"))?;
        }
        app.out.json(&Report::of(app, added)?)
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
        let pinned = registry.iter().filter(|entry| !entry.is_link());
        for PackEntry { id, .. } in pinned.take_while(|_| !process::was_interrupted()) {
            match self.update(app, id) {
                Ok(report) => reports.push(report),
                Err(error) => {
                    terminal::complain(&error);
                    left.push(id);
                }
            }
        }
        if registry.iter().next().is_none() {
            app.out.say(advice::NO_PACKS_YET);
        }
        app.out.json(&reports)?;
        if !left.is_empty() {
            let message = format!("{} not updated: {}", counted(left.len(), "pack"), terminal::listed(&left));
            bail!(problem(message, "they stay at their trusted commits"));
        }
        Ok(())
    }

    fn update(&self, app: &App, id: &str) -> Result<Report> {
        let change = |options: &mut ReadOptions| {
            options.plugins.retain(|_| !self.all_plugins);
            self.selection.apply_to(options);
        };
        let project = app.project_key(self.project.as_deref())?;
        let request = Request::Update {
            id,
            pin: Pin::of(project.as_deref()),
            source: self.source.as_deref(),
            reference: self.reference.as_deref(),
            change: &change,
        };
        let mut updated = Dialogue { shows_diff: self.diff, ..Dialogue::about_trust(app, self.flags) }
            .acquire_one(&request)?;

        if updated.review.is_none() {
            let entry = &updated.entry;
            review::mention_uncommitted_work(entry);
            app.out.say(format_args!(
                "{id} is up to date at {} ({}).",
                entry.reference,
                entry.commit.short()
            ));
            updated.review = Some(Review::of_no_change(entry.commit.clone()));
        }
        Report::of(app, updated)
    }
}

#[derive(Serialize)]
struct Differences<'a> {
    id: &'a str,
    previous: Option<&'a Commit>,
    commit: &'a Commit,
    diff: &'a str,
    files: &'a [FileChange],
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
        let project = app.project_key(self.project.as_deref())?;
        let request = Request::Update {
            id,
            pin: Pin::of(project.as_deref()),
            source: None,
            reference: self.reference.as_deref(),
            change: &|_| {},
        };
        let proposal = acquire::propose(&app.settings, &app.here_or_global(), &request)?;

        let (files, entry) = (review::file_changes(&proposal, skill)?, &proposal.entry);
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
        let previous = proposal.current().map(|current| &current.commit);
        app.out.json(&Differences { id, previous, commit: &entry.commit, diff: &diff, files: &files })
    }
}
