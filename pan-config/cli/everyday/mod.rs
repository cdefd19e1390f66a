//! The short verbs. They act on the project around the working directory.

pub mod add;
pub mod adopt;
pub mod show;
pub mod switch;
mod take;
pub mod trial;

use anyhow::{Result, bail};
use pan_config::error::problem;
use pan_config::harness::Harness;
use pan_config::manage::install::{self, Route};
use pan_config::scope::Scope;
use pan_config::settings::{Project, Projects};

use crate::app::App;
use crate::project;
use crate::shell::Shell;

/// Fails unless `here` is in a project, or in what could be one.
fn require_project(app: &App, here: &Scope) -> Result<()> {
    let is_home = |dir: &camino::Utf8Path| {
        pan_config::sys::files::real_path(dir) == pan_config::sys::files::real_path(app.home.user())
    };
    let root = here
        .project
        .as_ref()
        .map(|project| &project.path)
        .or(here.checkout.as_ref().map(|checkout| &checkout.root));
    let why = match root {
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
fn this_project(app: &App) -> Result<Project> {
    let here = app.here()?;
    require_project(app, &here)?;
    if let Some(project) = here.project {
        return Ok(project);
    }
    let project = Projects::add_unnamed(&app.home, &project::draft(app, None)?)?;
    app.out.say(format_args!("Registered project {} at {}.", project.key, project.path));
    project::warn_of_moves(&app.projects()?);
    Ok(project)
}

/// The harness that advice is about: the first that is installed.
fn usual_route(app: &App) -> Route {
    let installed = Route::all(&app.home).into_iter().find(|route| route.program.is_some());
    installed.unwrap_or_else(|| Route::of(&app.home, Harness::DEFAULT))
}

/// What is left to do before typing the harness's name brings the packs.
fn step_to_route(app: &App, route: &Route) -> Option<String> {
    let (name, shell) = (route.harness.name(), Shell::of_user());
    if route.program.is_none() {
        Some(format!(
            "No agent is on PATH. Install one: npm install -g {}",
            route.harness.facts().npm_package
        ))
    } else if route.through_launcher {
        None
    } else if install::shim(&app.home, route.harness).is_symlink() {
        Some(format!(
            "For plain {name} to get it, end {} with: {}",
            shell.start_up_file(),
            shell.path_line(&app.home)
        ))
    } else {
        Some(format!("Start it with pan-launch {name}. For plain {name} to get it too, run: pan install"))
    }
}
