//! `pan skills pack sageox`.

use anyhow::Result;
use clap::Subcommand;
use pan_config::settings::Project;
use pan_config::special::sageox::{self, DISCLOSURE, PACK};
use pan_config::toggles::{Levels, on_or_off};
use serde_json::{Value, json};

use crate::app::{App, Switch};
use crate::complete;
use crate::terminal::Cell;

#[derive(Subcommand)]
pub enum Command {
    /// Let SageOx send one project's sessions to its cloud ledger, or stop it
    Upload {
        state: Switch,
        /// The project; . is the one around the working directory
        #[arg(long, value_name = "KEY", add = complete::projects())]
        project: String,
    },
    /// Show for each project whether the pack and its uploads are on
    Status {
        /// Only this project
        #[arg(long, value_name = "KEY", add = complete::projects())]
        project: Option<String>,
    },
}

impl Command {
    pub fn run(self, app: &App) -> Result<()> {
        match self {
            Self::Upload { state, project } => {
                upload(app, &app.project(Some(&project))?, state == Switch::On)
            }
            Self::Status { project: None } => status(app, &app.projects()?.0),
            Self::Status { project } => status(app, &[app.project(project.as_deref())?]),
        }
    }
}

fn upload(app: &App, project: &Project, enabled: bool) -> Result<()> {
    sageox::set_uploads(&app.home, project, enabled)?;
    app.out.say(format_args!("sageox uploads: {} at project {}", on_or_off(enabled), project.key));
    if enabled {
        app.out.say(DISCLOSURE);
    }
    app.out.json(&json!({"project": project.key, "upload": enabled}))
}

fn status(app: &App, projects: &[Project]) -> Result<()> {
    let config = app.config()?;
    let registered = config.packs.contains_key(PACK);
    let toggle = |project: &Project| {
        Levels { project: project.overrides.clone(), global: config.overrides.clone(), ..Levels::default() }
            .pack(PACK)
    };
    if !registered {
        app.out
            .say(format_args!("The {PACK} pack is not registered. Add it with: pan skills pack add {PACK}"));
    }
    let row = |project: &Project| {
        let toggle = toggle(project);
        vec![
            Cell::plain(&project.key),
            Cell::state(toggle.enabled),
            Cell::plain(toggle.source),
            Cell::state(project.sageox_upload),
        ]
    };
    app.out.table(&["PROJECT", "PACK", "SOURCE", "UPLOADS"], projects.iter().map(row));
    let entry = |project: &Project| {
        let toggle = toggle(project);
        json!({"project": project.key, "pack": on_or_off(toggle.enabled), "packSource": toggle.source, "upload": project.sageox_upload})
    };
    app.out
        .json(&json!({"registered": registered, "projects": projects.iter().map(entry).collect::<Value>()}))
}
