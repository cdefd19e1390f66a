//! `pan skills pack sageox`.

use anyhow::Result;
use clap::Subcommand;
use pan_config::settings::Project;
use pan_config::special::sageox::{self, DISCLOSURE, PACK};
use pan_config::state::{Decision, Levels, Source, on_or_off};
use serde::Serialize;

use crate::app::{App, Switch};
use crate::complete;
use crate::terminal::{Cell, YELLOW, wrapped};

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

#[derive(Serialize)]
struct Uploads<'a> {
    project: &'a str,
    upload: bool,
}

#[derive(Serialize)]
struct Status<'a> {
    registered: bool,
    projects: Vec<ProjectStatus<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ProjectStatus<'a> {
    project: &'a str,
    pack: &'static str,
    pack_source: Source,
    upload: bool,
}

impl Command {
    pub fn run(self, app: &App) -> Result<()> {
        match self {
            Self::Upload { state, project } => {
                upload(app, &app.project(Some(&project))?, state == Switch::On)
            }
            Self::Status { project: None } => status(app, &app.settings.projects()?.0),
            Self::Status { project } => status(app, &[app.project(project.as_deref())?]),
        }
    }
}

fn upload(app: &App, project: &Project, enabled: bool) -> Result<()> {
    sageox::set_uploads(&app.settings, project, enabled)?;
    app.out.say(format_args!("sageox uploads: {} at project {}", on_or_off(enabled), project.key));
    app.out.fields("Disclosure", enabled.then_some(DISCLOSURE).into_iter().flat_map(wrapped));
    app.out.json(&Uploads { project: &project.key, upload: enabled })
}

fn status(app: &App, projects: &[Project]) -> Result<()> {
    let (out, config) = (&app.out, app.settings.config()?);
    let registered = app.registry()?.has(PACK);
    let (mut rows, mut entries) = (Vec::new(), Vec::new());
    for Project { key, overrides, sageox_upload, .. } in projects {
        let levels =
            Levels { project: overrides.clone(), global: config.overrides.clone(), ..Levels::default() };
        let Decision { enabled, source, .. } = levels.pack(PACK);
        let records_anyway = !enabled && levels.wants(PACK);
        rows.push(vec![
            Cell::plain(key),
            Cell::state(enabled),
            Cell::plain(source),
            Cell::state(*sageox_upload),
            Cell::new(
                YELLOW,
                if records_anyway { "(a single skill is on, so sessions are recorded)" } else { "" },
            ),
        ]);
        entries.push(ProjectStatus {
            project: key,
            pack: on_or_off(enabled),
            pack_source: source,
            upload: *sageox_upload,
        });
    }
    if rows.is_empty() {
        out.say("No projects yet. Register one with: pan project add");
    } else {
        out.table(&["PROJECT", "PACK", "SOURCE", "UPLOADS"], rows);
    }
    if !registered {
        out.say(format_args!("The {PACK} pack is not registered. Add it with: pan skills pack add {PACK}"));
    }
    out.json(&Status { registered, projects: entries })
}
