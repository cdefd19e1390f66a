//! The commits that are trusted, and going back: `log`, `rollback`, `unpin` and `distrust`.

use anyhow::Result;
use clap::Args;
use pan_config::acquire::{Pin, Request};
use pan_config::manage::pins;
use pan_config::names::{Commit, SourceUrl};
use pan_config::settings::{Adapter, PackEntry, ReadOptions};
use serde::Serialize;

use crate::app::{App, Previewing};
use crate::complete;
use crate::dialogue::{Dialogue, Report};
use crate::terminal::{Cell, DIM, listed};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Logged<'a> {
    commit: &'a Commit,
    #[serde(rename = "ref")]
    reference: &'a str,
    url: &'a SourceUrl,
    whole: bool,
    path: Option<&'a str>,
    plugins: &'a [String],
    adapter: Option<Adapter>,
    code_allowed: bool,
    used_by: Vec<String>,
}

#[derive(Serialize)]
struct Unpinned<'a> {
    id: &'a str,
    project: &'a str,
}

#[derive(Serialize)]
struct Distrusted<'a> {
    id: &'a str,
    commit: &'a Commit,
}

pub fn log(app: &App, id: &str) -> Result<()> {
    let trust = app.settings.trust(app.registry()?.pack(id)?)?;
    let pins = pins::all(&app.settings)?;
    let users_of = |entry: &PackEntry| -> Vec<_> {
        let its_own = pins.iter().filter(|pin| pin.entry.id == entry.id && pin.entry.is_same_as(entry));
        its_own.map(|pin| pin.place.pin_name()).collect()
    };

    let row = |entry: &PackEntry| {
        vec![
            Cell::plain(entry.commit.short()),
            Cell::plain(&entry.reference),
            Cell::plain(reading(&entry.read_options)),
            Cell::plain(if entry.consents.allow_something() { "allowed" } else { "" }),
            Cell::plain(listed(&users_of(entry))),
            Cell::new(DIM, &entry.url),
        ]
    };
    app.out.table(
        &["COMMIT", "REF", "READ AS", "CODE", "USED BY", "SOURCE"],
        trust.approved.iter().rev().map(row),
    );

    let logged = trust.approved.iter().rev().map(|entry| Logged {
        commit: &entry.commit,
        reference: &entry.reference,
        url: &entry.url,
        whole: entry.read_options.whole,
        path: entry.read_options.path.as_deref(),
        plugins: &entry.read_options.plugins,
        adapter: entry.read_options.adapter,
        code_allowed: entry.consents.allow_something(),
        used_by: users_of(entry),
    });
    app.out.json(&logged.collect::<Vec<_>>())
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
        let project = app.project_key(self.project.as_deref())?;
        let pack = Dialogue::about_trust(app, self.flags)
            .acquire_one(&Request::Rollback { id, pin: Pin::of(project.as_deref()) })?;
        let left =
            pack.previous.as_ref().map(|left| left.commit.clone()).filter(|left| *left != pack.entry.commit);

        match left {
            Some(left) if self.distrust => withdraw(app, id, &left).map(drop)?,
            Some(left) => app.out.say(format_args!(
                "{0} is still trusted. To withdraw that: pan skills pack distrust {id} {0}",
                left.short()
            )),
            None => {}
        }
        app.out.json(&Report::of(app, pack)?)
    }
}

pub fn unpin(app: &App, id: &str, project: &str) -> Result<()> {
    let project = app.project(Some(project))?;
    pins::unpin(&app.settings, &app.here()?, &project, id)?;
    let but = if project.follows_team_file() { ", where no team file chooses another" } else { "" };
    app.out.say(format_args!("Project {} follows the global pin of {id}{but}.", project.key));
    app.out.json(&Unpinned { id, project: &project.key })
}

pub fn distrust(app: &App, id: &str, commit: &str) -> Result<()> {
    let entry = withdraw(app, id, commit)?;
    app.out.json(&Distrusted { id, commit: &entry.commit })
}

fn withdraw(app: &App, id: &str, commit: &str) -> Result<PackEntry> {
    let entry = pins::distrust(&app.settings, id, commit)?;
    app.out.say(format_args!(
        "{id} @ {} is no longer trusted. pan skills pack gc deletes its files.",
        entry.commit.short()
    ));
    Ok(entry)
}
