//! `pan project`.

use anyhow::{Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use clap::{Subcommand, ValueHint};
use pan_config::error::problem;
use pan_config::scope::{self, Checkout, Scope};
use pan_config::settings::{Overrides, Project, Projects};
use pan_config::state::on_or_off;
use pan_config::sys::files;
use serde::Serialize;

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
                    app.settings.add_project(&draft, key.as_deref(), issue_prefix.as_deref())?;
                app.out.say(format_args!(
                    "{} {}",
                    if is_new { "Registered" } else { "Kept" },
                    summary(&project)
                ));
                let projects = app.settings.projects()?;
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
                app.settings.remove_project(&project.key)?;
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

/// Fails unless `here` is in a project, or in what could be one.
pub fn require_project(app: &App, here: &Scope) -> Result<()> {
    let is_home = |dir: &Utf8Path| files::real_path(dir) == files::real_path(app.home.user());
    let of_project = here.project.as_ref().map(|project| &project.path);
    let why = match of_project.or(here.checkout.as_ref().map(|checkout| &checkout.root)) {
        _ if is_home(&app.dir) => "is your home directory",
        Some(root) if !is_home(root) => return Ok(()),
        _ => "is not in a repository",
    };
    bail!(problem(
        format_args!("{} {why}", app.dir),
        "pass --global for every directory, or run this in a project"
    ))
}

/// The project around the working directory, which is registered if need be.
pub fn this_project(app: &App) -> Result<Project> {
    let here = app.here()?;
    require_project(app, &here)?;
    if let Some(project) = here.project {
        return Ok(project);
    }

    let project = app.settings.add_unnamed_project(&draft(app, None)?)?;
    app.out.say(format_args!("Registered project {} at {}.", project.key, project.path));
    warn_of_moves(&*app.settings.projects()?);
    Ok(project)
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
    scope::draft_project(&dir, &*app.settings.projects()?)
}

fn default_root(app: &App) -> Result<Utf8PathBuf> {
    // A home directory that is kept in git is not the project of everything in it.
    let checkout = Checkout::around(&app.dir)?.filter(|checkout| checkout.root != app.home.user());
    Ok(checkout.map_or_else(|| app.dir.clone(), |checkout| checkout.project_root()))
}

fn list(app: &App) -> Result<()> {
    let projects = &app.settings.projects()?.0;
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
    app.out.json(&projects.iter().map(describe).collect::<Vec<_>>())
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Described<'a> {
    key: &'a str,
    path: &'a Utf8Path,
    issue_prefixes: Vec<String>,
}

fn describe(project: &Project) -> Described<'_> {
    Described { key: &project.key, path: &project.path, issue_prefixes: project.prefixes() }
}
