//! The settings files, and the context that they render.

use anyhow::{Result, bail, ensure};
use camino::Utf8Path;
use pan_config::context::delivery::has_been_synced;
use pan_config::context::layers::Layer;
use pan_config::context::sync::Plan;
use pan_config::error::{Hint, problem};
use pan_config::harness::Harness;
use pan_config::names::ToggleKey;
use pan_config::scope::Scope;
use pan_config::settings::{Overrides, Project, Settings, issue};
use pan_config::text::{counted, shell_word};

use super::check::Check;
use crate::app::App;

pub fn checks(app: &App) -> Vec<Check> {
    let projects = app.settings.projects();
    let packs = app.registry().map(|registry| counted(registry.iter().count(), "pack"));
    let projects = projects.map(|projects| counted(projects.0.len(), "project"));
    let files = [
        settings_file("config.yaml", &app.home.config(), packs),
        settings_file("projects.yaml", &app.home.projects(), projects),
    ];
    let complaints = complaints(&app.settings).into_iter().map(|(name, why)| Check::advisory(name, Err(why)));
    files.into_iter().chain(complaints).collect()
}

/// What the settings say to no effect, each with the name of its check.
pub fn complaints(settings: &Settings) -> Vec<(String, anyhow::Error)> {
    let report_lost = |Project { key, path, .. }: &Project| {
        let why = if path.is_absolute() { format!("no directory {path}") } else { "no absolute path".into() };
        let word = shell_word(key);
        let fix = format!(
            "in its new place, run pan project add --key {word}; if it is gone for good, run pan project remove {word}"
        );
        (format!("project {key}"), problem(why, fix))
    };

    // A file that cannot be read has a check of its own.
    let (config, projects) = (settings.config().unwrap_or_default(), settings.projects().unwrap_or_default());
    let in_config = config.ignored.iter().map(|why| format!("{}:{why}", settings.home.config()));
    let in_projects = projects.0.iter().flat_map(|project| &project.ignored);
    let ignored = in_config.chain(in_projects.map(|why| format!("{}:{why}", settings.home.projects())));
    let in_config = for_no_harness(&config.overrides).map(|why| format!("{}: {why}", settings.home.config()));
    let in_projects = projects.0.iter().flat_map(|project| for_no_harness(&project.overrides));
    let ignored =
        ignored.chain(in_config).chain(in_projects.map(|why| format!("{}: {why}", settings.home.projects())));
    let ignored = ignored.map(|why| ("ignored toggle".into(), problem(why, "correct or delete that line")));
    let lost = projects.0.iter().filter(|project| project.is_lost());
    ignored.chain(lost.map(report_lost)).collect()
}

fn for_no_harness(values: &Overrides) -> impl Iterator<Item = String> {
    values.keys().filter_map(|key| {
        let harness = ToggleKey::parse(key).harness.filter(|name| Harness::named(name).is_none())?;
        Some(format!("`{key}` is for {harness}, which is not {}", Harness::names("or")))
    })
}

fn settings_file(name: &str, path: &Utf8Path, summary: Result<String>) -> Check {
    let mut check = Check::vital(name, summary);
    check.fix = check.fix.map(|fix| format!("{fix}: ${{EDITOR:-vi}} {}", shell_word(path.as_str())));
    check
}

/// What depends on the working directory.
pub fn here(app: &App, scope: &Scope) -> impl Iterator<Item = Check> + use<> {
    let issue = scope.issue_owner.as_ref().zip(scope.issue.as_ref()).map(|(owner, id)| {
        let toggles = app.settings.issue(owner, id).map(|issue| issue.packs.len() + issue.skills.len());
        settings_file(
            &format!("issue {id}"),
            &issue::path(owner, id),
            toggles.map(|count| counted(count, "toggle")),
        )
    });
    issue
        .into_iter()
        .chain([Check::advisory("context", context(app, scope).hint("run pan context validate"))])
}

fn context(app: &App, scope: &Scope) -> Result<String> {
    let has_text =
        |layer: Layer| layer.source().map_or(true, |text| text.is_some_and(|text| !text.trim().is_empty()));
    // The bundled rules alone would make every new machine look stale.
    let is_used = has_been_synced(&app.home, Harness::DEFAULT)
        || has_text(Layer::global(&app.home))
        || Layer::project(scope).is_some_and(has_text);
    if !is_used {
        return Ok("not in use".into());
    }
    let outcome = Plan::sync(&app.settings, scope, None)?.outcome;
    if let Some(error) = outcome.errors.first() {
        bail!(problem(error, "after that, run pan sync"));
    }
    let stale = outcome.changes.len();
    ensure!(stale == 0, problem(counted(stale, "stale file"), "run pan sync"));
    Ok("up to date".into())
}
