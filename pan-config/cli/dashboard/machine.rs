//! What holds at every level.

use anyhow::Result;
use camino::Utf8PathBuf;
use pan_config::error::one_line;
use pan_config::home::Home;
use pan_config::manage::install::{self, Route};
use pan_config::names::IssueId;
use pan_config::scope::Scope;
use pan_config::settings::{Settings, issue};
use pan_config::state::Place;
use serde::Serialize;

use super::level::Level;
use crate::advice::describe_route;
use crate::doctor::settings::complaints;

#[derive(Serialize)]
pub struct Machine {
    projects: Vec<ProjectChoice>,
    here: Level,
    checkout: Option<Utf8PathBuf>,
    /// The harnesses that start without the launcher.
    bypasses: Vec<String>,
    complaints: Vec<String>,
}

#[derive(Serialize)]
struct ProjectChoice {
    key: String,
    prefixes: Vec<String>,
    issues: Vec<IssueId>,
}

impl Machine {
    pub fn of(settings: &Settings, here: Scope, first_links: &[Utf8PathBuf]) -> Result<Self> {
        let mut complaints = complaints(settings);
        let mut choices = Vec::new();
        for project in &settings.projects()?.0 {
            // One project that cannot be read leaves the others usable.
            let issues = issue::all(project).unwrap_or_else(|error| {
                complaints.push((format!("project {}", project.key), error));
                Vec::new()
            });
            choices.push(ProjectChoice { key: project.key.clone(), prefixes: project.prefixes(), issues });
        }

        let checkout = here.checkout.as_ref().map(|checkout| checkout.root.clone());
        Ok(Self {
            projects: choices,
            here: Level::of(&Place::narrowest_of(&here), &here),
            checkout,
            bypasses: bypasses(&settings.home, &install::links(&settings.home)?, first_links),
            complaints: complaints.iter().map(|(name, why)| format!("{name}: {}", one_line(why))).collect(),
        })
    }
}

fn bypasses(home: &Home, links: &[Utf8PathBuf], first_links: &[Utf8PathBuf]) -> Vec<String> {
    // Our PATH is older than such a shim, and says nothing about the shells that the user opens now.
    let has_new_shim = |route: &Route| {
        let shim = install::shim(home, route.harness);
        links.contains(&shim) && !first_links.contains(&shim)
    };
    Route::all(home)
        .iter()
        .filter(|route| route.program.is_some() && !route.through_launcher && !has_new_shim(route))
        .map(|route| format!("{}: {}", route.harness, describe_route(route)))
        .collect()
}
