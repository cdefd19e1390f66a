//! The commits that are trusted, and going back: `log`, `rollback`, `unpin` and `distrust`.

use anyhow::Result;
use clap::Args;
use pan_config::manage::{Proposal, pins};
use pan_config::settings::{PackEntry, ReadOptions, Trust};
use serde_json::{Value, json};

use super::review::{Next, Review, review};
use crate::app::{App, Previewing};
use crate::complete;
use crate::terminal::{Cell, DIM, listed};

pub fn log(app: &App, id: &str) -> Result<()> {
    let trust = Trust::load(&app.home, app.registry()?.pack(id)?)?;
    let users = pins::users(&app.home)?;
    let users_of = |entry: &PackEntry| -> Vec<_> {
        let its_own = users.iter().filter(|user| user.entry.id == entry.id && user.entry.is_same_as(entry));
        its_own.map(|user| &user.name).collect()
    };
    let row = |entry: &PackEntry| {
        vec![
            Cell::plain(entry.commit.short()),
            Cell::plain(&entry.reference),
            Cell::plain(reading(&entry.read_options)),
            Cell::plain(if entry.allow_code.is_some() { "allowed" } else { "" }),
            Cell::plain(listed(&users_of(entry))),
            Cell::new(DIM, &entry.url),
        ]
    };
    app.out.table(
        &["COMMIT", "REF", "READ AS", "CODE", "USED BY", "SOURCE"],
        trust.approved.iter().rev().map(row),
    );
    let describe = |entry: &PackEntry| {
        let ReadOptions { adapter, path, plugins, whole, .. } = &entry.read_options;
        json!({
            "commit": entry.commit, "ref": entry.reference, "url": entry.url, "whole": whole, "path": path,
            "plugins": plugins, "adapter": adapter, "codeAllowed": entry.allow_code.is_some(), "usedBy": users_of(entry),
        })
    };
    app.out.json(&trust.approved.iter().rev().map(describe).collect::<Value>())
}

fn reading(options: &ReadOptions) -> String {
    let ReadOptions { adapter, path, plugins, .. } = options;
    let narrowed =
        path.iter().chain(plugins).map(String::as_str).chain(adapter.map(|adapter| adapter.name()));
    [options.depth()]
        .into_iter()
        .chain(narrowed.filter(|word| !word.is_empty()))
        .collect::<Vec<_>>()
        .join(", ")
}

#[derive(Args)]
pub struct Rollback {
    #[arg(add = complete::packs())]
    id: String,
    /// For this project only; . is the one around the working directory
    #[arg(long, value_name = "KEY", add = complete::projects())]
    project: Option<String>,
    /// Also withdraw your trust in the commit that is left
    #[arg(long)]
    distrust: bool,
    #[command(flatten)]
    flags: Previewing,
}

impl Rollback {
    pub fn run(self, app: &App) -> Result<()> {
        let id = &self.id;
        let proposal = Proposal::rollback(&app.home, id, &app.whereabouts(self.project.as_deref())?)?;
        let report = review(app, &proposal, Review::new(self.flags, Next::Nothing))?;
        let left = proposal
            .trusted
            .iter()
            .map(|left| left.commit.clone())
            .find(|left| *left != proposal.entry.commit);
        drop(proposal);
        match left {
            Some(left) if self.distrust => withdraw(app, id, &left).map(drop)?,
            Some(left) => app.out.say(format_args!(
                "{0} is still trusted. To withdraw that: pan skills pack distrust {id} {0}",
                left.short()
            )),
            None => {}
        }
        app.out.json(&report)
    }
}

pub fn unpin(app: &App, id: &str, project: &str) -> Result<()> {
    let project = app.project(Some(project))?;
    pins::unpin(&app.home, &app.here()?, &project, id)?;
    let but = if project.follows_team_file() { ", where no team file chooses another" } else { "" };
    app.out.say(format_args!("Project {} follows the global pin of {id}{but}.", project.key));
    app.out.json(&json!({"id": id, "project": project.key}))
}

pub fn distrust(app: &App, id: &str, commit: &str) -> Result<()> {
    let entry = withdraw(app, id, commit)?;
    app.out.json(&json!({"id": id, "commit": entry.commit}))
}

fn withdraw(app: &App, id: &str, commit: &str) -> Result<PackEntry> {
    let entry = pins::distrust(&app.home, id, commit)?;
    app.out.say(format_args!(
        "{id} @ {} is no longer trusted. pan skills pack gc deletes its files.",
        entry.commit.short()
    ));
    Ok(entry)
}
