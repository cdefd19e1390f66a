//! `pan project`.

use anyhow::Result;
use camino::Utf8PathBuf;
use clap::{Subcommand, ValueHint};
use pan_config::scope::{self, Checkout};
use pan_config::settings::{Overrides, Project, Projects};
use pan_config::state::on_or_off;
use serde_json::{Value, json};

use crate::app::App;
use crate::complete;
use crate::terminal::{self, Cell, YELLOW, listed};

#[derive(Subcommand)]
pub enum Command {
    /// Register a directory as a project
    Add {
        /// [default: the top of this checkout]
        #[arg(value_hint = ValueHint::DirPath)]
        path: Option<String>,
        /// The name that --project takes; the key of a project whose directory is gone moves it here
        /// [default: from the directory's name]
        #[arg(long)]
        key: Option<String>,
        /// What its issue ids start with, such as SH for SH-12; adds to those that it has [default: the key]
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
                let draft = draft(app, path.as_deref())?;
                let (project, is_new) =
                    Projects::add(&app.home, &draft, key.as_deref(), issue_prefix.as_deref())?;
                app.out.say(format_args!(
                    "{} {}",
                    if is_new { "Registered" } else { "Kept" },
                    summary(&project)
                ));
                let projects = app.projects()?;
                if is_new {
                    warn_of_moves(&projects);
                }
                warn_of_unusable_prefix(&project);
                warn_of_shared_prefixes(&projects, &project);
                app.out.json(&describe(&project))
            }
            Self::List => list(app),
            Self::Remove { key } => {
                let project = app.project(Some(&key))?;
                Projects::remove(&app.home, &project.key)?;
                app.out.say(format_args!(
                    "Removed project {}. The files in its directory are untouched.",
                    project.key
                ));
                let Overrides { packs, skills } = &project.overrides;
                app.out.fields(
                    "Its toggles",
                    packs.iter().chain(skills).map(|(name, on)| format!("{name}: was {}", on_or_off(*on))),
                );
                app.out.json(&describe(&project))
            }
        }
    }
}

pub fn summary(project: &Project) -> String {
    format!("project {} at {} (issue prefix {})", project.key, project.path, listed(&project.prefixes()))
}

/// After registering a directory, which may be a renamed project's.
pub fn warn_of_moves(projects: &Projects) {
    if let Some(hint) = projects.moved_here_hint() {
        terminal::warn(format_args!("this is a new project, without another one's toggles; {hint}"));
    }
}

fn warn_of_unusable_prefix(project: &Project) {
    if !project.can_own_issues() {
        terminal::warn(format_args!(
            "no issue id can start with {}, since a prefix is letters only; \
             to use issues, run pan project add --issue-prefix PREFIX there",
            listed(&project.prefixes())
        ));
    }
}

fn warn_of_shared_prefixes(projects: &Projects, project: &Project) {
    let own = project.prefixes();
    for other in projects.0.iter().filter(|other| other.key != project.key) {
        for prefix in other.prefixes().iter().filter(|prefix| own.contains(prefix)) {
            terminal::warn(format_args!(
                "project {} has the prefix {prefix} too, so such an issue goes to the project that you are in",
                other.key
            ));
        }
    }
}

/// The project that `path` would be, or else the checkout around the working directory.
pub fn draft(app: &App, path: Option<&str>) -> Result<Project> {
    let dir = path.map_or_else(|| default_root(app), |path| Ok(app.home.expand(path)))?;
    scope::draft_project(&dir, &app.projects()?)
}

fn default_root(app: &App) -> Result<Utf8PathBuf> {
    // A home directory that is kept in git is not the project of everything in it.
    let checkout = Checkout::around(&app.dir)?.filter(|checkout| checkout.root != app.home.user());
    Ok(checkout.map_or_else(|| app.dir.clone(), |checkout| checkout.project_root()))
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
    for project in projects.iter().filter(|project| project.is_lost()) {
        app.out.say(format_args!("Project {} has no directory; {}", project.key, project.move_hint()));
    }
    app.out.json(&projects.iter().map(describe).collect::<Value>())
}

fn describe(project: &Project) -> Value {
    json!({"key": project.key, "path": project.path, "issuePrefixes": project.prefixes()})
}
