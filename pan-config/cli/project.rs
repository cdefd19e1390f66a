//! `pan project`.

use anyhow::Result;
use camino::Utf8PathBuf;
use clap::{Subcommand, ValueHint};
use pan_config::scope::Checkout;
use pan_config::settings::{Project, Projects};
use serde_json::{Value, json};

use crate::app::App;
use crate::complete;
use crate::terminal::{Cell, YELLOW, listed};

#[derive(Subcommand)]
pub enum Command {
    /// Register a directory as a project
    Add {
        /// [default: the top of this checkout]
        #[arg(value_hint = ValueHint::DirPath)]
        path: Option<String>,
        /// The name that --project takes [default: from the directory's name]
        #[arg(long)]
        key: Option<String>,
        /// What its issue ids start with, such as SH for SH-12 [default: the key]
        #[arg(long, value_name = "PREFIX")]
        issue_prefix: Option<String>,
    },
    /// Show the registered projects
    List,
    /// Unregister a project, with its toggles. Its files stay
    Remove {
        /// A key; . is the project around the working directory
        #[arg(add = complete::projects())]
        key: String,
    },
}

impl Command {
    pub fn run(self, app: &App) -> Result<()> {
        match self {
            Self::Add { path, key, issue_prefix } => {
                let dir = path.map_or_else(|| default_root(app), |path| app.home.expand(&path));
                let (project, is_new) =
                    Projects::add(&app.home, &dir, key.as_deref(), issue_prefix.as_deref())?;
                let state = if is_new { "Registered" } else { "Already registered:" };
                let prefixes = listed(&project.prefixes());
                app.out.say(format_args!(
                    "{state} project {} at {} (issue prefix {prefixes})",
                    project.key, project.path
                ));
                app.out.json(&describe(&project))
            }
            Self::List => list(app),
            Self::Remove { key } => {
                let project = app.project(Some(&key))?;
                Projects::remove(&app.home, &project.key)?;
                app.out.say(format_args!("Removed project {}. Its files are untouched.", project.key));
                app.out.json(&describe(&project))
            }
        }
    }
}

pub fn default_root(app: &App) -> Utf8PathBuf {
    // A home directory that is kept in git is not the project of everything in it.
    let checkout = Checkout::around(&app.dir).filter(|checkout| checkout.root != app.home.user());
    checkout.map_or_else(|| app.dir.clone(), |checkout| checkout.project_root())
}

fn list(app: &App) -> Result<()> {
    let Projects(projects) = app.projects()?;
    let row = |project: &Project| {
        let missing = Cell::new(YELLOW, if project.path.is_dir() { "" } else { "(no such directory)" });
        vec![
            Cell::plain(&project.key),
            Cell::plain(listed(&project.prefixes())),
            Cell::plain(&project.path),
            missing,
        ]
    };
    if projects.is_empty() {
        app.out.say("No projects yet. In a project's directory, run: pan project add");
    } else {
        app.out.table(&["KEY", "ISSUES", "PATH"], projects.iter().map(row));
    }
    app.out.json(&projects.iter().map(describe).collect::<Value>())
}

fn describe(project: &Project) -> Value {
    json!({"key": project.key, "path": project.path, "issuePrefixes": project.prefixes()})
}
