//! `pan doctor`: each check with the command that fixes it.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use pan_config::context::layers::Layer;
use pan_config::context::sync::Plan;
use pan_config::error::{Hint, hint_of, problem};
use pan_config::harness::Harness;
use pan_config::install::{self, Route};
use pan_config::names::short_commit;
use pan_config::pack::{Adapter, Cached, verify};
use pan_config::scope::Scope;
use pan_config::settings::{Config, PackEntry};
use pan_config::special::sageox;
use pan_config::sys::{files, process, programs};
use pan_config::text::{counted, shell_word};
use pan_config::toggles::Levels;
use pan_config::toggles::listing::{self, ALSO_INSTALLED};
use serde::Serialize;

use crate::app::App;
use crate::shell::Shell;
use crate::terminal::{Cell, DIM, GREEN, RED, YELLOW};

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Ok,
    Warn,
    Error,
}

#[derive(Serialize)]
struct Check {
    name: String,
    status: Status,
    detail: String,
    fix: Option<String>,
}

#[derive(Default)]
struct Checks(Vec<Check>);

impl Checks {
    fn add(&mut self, name: impl Into<String>, if_it_fails: Status, result: Result<String>) {
        let (status, detail, fix) = match result {
            Ok(detail) => (Status::Ok, detail, None),
            Err(error) => (if_it_fails, format!("{error:#}"), hint_of(&error).map(str::to_owned)),
        };
        self.0.push(Check { name: name.into(), status, detail, fix });
    }

    fn advise(&mut self, name: impl Into<String>, result: Result<String>) {
        self.add(name, Status::Warn, result);
    }
}

pub fn run(app: &App) -> Result<()> {
    let mut checks = Checks::default();
    checks.add("git", Status::Error, version("git".as_ref()).hint("install git, and put it on PATH"));
    checks.add("pan-launch", Status::Error, install::launcher().map(Into::into));
    checks.advise("pan", other_pan());
    let routes = Harness::ALL.map(Route::of);
    routes.iter().for_each(|route| checks.advise(route.harness.name(), harness(route, &routes)));
    checks.advise("shims", shims(app, &routes));
    let config = app.config().map(|config| counted(config.packs.len(), "pack"));
    checks.add("config.yaml", Status::Error, config);
    checks.add(
        "projects.yaml",
        Status::Error,
        app.projects().map(|projects| counted(projects.0.len(), "project")),
    );
    for project in app.projects().unwrap_or_default().0.iter().filter(|project| !project.path.is_dir()) {
        let fix = format!("run pan project remove {}, or correct its path", project.key);
        checks.advise(
            format!("project {}", project.key),
            Err(problem(format_args!("no directory {}", project.path), fix)),
        );
    }
    if let Ok(config) = app.config() {
        packs(app, &config, &mut checks);
        if let Ok(scope) = app.here() {
            if let Some(issue) = &scope.issue {
                checks.add(
                    "issue file",
                    Status::Error,
                    Levels::load(&config, &scope).map(|_| issue.to_string()),
                );
            }
            checks.advise("context", context(app, &scope));
        }
    }

    app.out.table(&[], checks.0.iter().flat_map(rows));
    app.out.json(&checks.0)?;
    let errors = checks.0.iter().filter(|check| check.status == Status::Error).count();
    ensure!(errors == 0, problem(format_args!("{} failed", counted(errors, "check")), "see the fixes above"));
    Ok(())
}

fn rows(check: &Check) -> impl Iterator<Item = Vec<Cell>> {
    let status = match check.status {
        Status::Ok => Cell::new(GREEN, "ok"),
        Status::Warn => Cell::new(YELLOW, "warn"),
        Status::Error => Cell::new(RED, "error"),
    };
    let fix = check
        .fix
        .iter()
        .map(|fix| vec![Cell::default(), Cell::default(), Cell::new(DIM, format_args!("fix: {fix}"))]);
    [vec![status, Cell::plain(&check.name), Cell::plain(&check.detail)]].into_iter().chain(fix)
}

fn version(program: &Path) -> Result<String> {
    let answer = process::run(
        Command::new(program).arg("--version").env("PAN_LAUNCH", "off"),
        Duration::from_secs(10),
    )?;
    ensure!(answer.succeeded(), "{} --version failed", program.display());
    Ok(answer.stdout.lines().chain(answer.stderr.lines()).next().unwrap_or_default().trim().to_owned())
}

/// Nobody needs all three, so a missing one matters only if all are missing.
fn harness(route: &Route, all: &[Route]) -> Result<String> {
    let package = match route.harness {
        Harness::Claude => "@anthropic-ai/claude-code",
        Harness::Codex => "@openai/codex",
        Harness::Pi => "@earendil-works/pi-coding-agent",
    };
    let fix = format!("run npm install -g {package}");
    match &route.program {
        Some(program) => Ok(format!("{} ({})", version(program).hint(fix)?, program.display())),
        None if all.iter().any(|other| other.program.is_some()) => Ok("not installed".into()),
        None => bail!(problem("not on PATH", fix)),
    }
}

fn shims(app: &App, routes: &[Route]) -> Result<String> {
    let installed = || {
        routes
            .iter()
            .map(|route| (route, install::shim(&app.home, route.harness)))
            .filter(|(_, shim)| shim.is_symlink())
    };
    if installed().next().is_none() {
        return Ok("not installed; pan install adds them".into());
    }
    for (route, shim) in installed() {
        ensure!(
            shim.exists(),
            problem(format_args!("{shim} leads to a launcher that is gone"), "run pan install")
        );
        if !route.through_launcher {
            let is_on_path = programs::find_all(route.harness.name()).any(|file| programs::is_shim(&file));
            let why = match route.program.as_ref().filter(|_| is_on_path) {
                Some(program) => {
                    format!("{shim} is shadowed by {}, which is earlier on PATH", program.display())
                }
                None => format!("{} is not on PATH", app.home.shims()),
            };
            let shell = Shell::of_user();
            bail!(problem(
                why,
                format_args!("end {} with: {}", shell.start_up_file(), shell.path_line(&app.home))
            ));
        }
    }
    Ok(format!("{} comes first on PATH", app.home.shims()))
}

/// Overdeck's own command is called `pan` too.
fn other_pan() -> Result<String> {
    let own = std::env::current_exe()?;
    let all: Vec<_> = programs::find_all("pan").collect();
    let is_ours = |file: &&std::path::PathBuf| files::identity(file) == files::identity(&own);
    let Some(other) = all.iter().find(|file| !is_ours(file)) else { return Ok(own.display().to_string()) };
    let (place, hidden, alias) = match all.first().filter(is_ours) {
        Some(_) => ("behind", other, "overdeck-pan"),
        None => ("ahead of", &own, "pan-packs"),
    };
    let fix = format!("to reach both, add: alias {alias}={}", shell_word(&hidden.to_string_lossy()));
    bail!(problem(
        format_args!("another pan, perhaps Overdeck's, is {place} this one on PATH: {}", other.display()),
        fix
    ))
}

fn packs(app: &App, config: &Config, checks: &mut Checks) {
    for id in config.malformed.keys() {
        checks.advise(format!("pack {id}"), config.pack(id).map(|_| String::new()));
    }
    for (id, entry) in &config.packs {
        checks.advise(format!("pack {id}"), pack(app, entry));
    }
    let is_runtime = |entry: &PackEntry| entry.adapter().is_some_and(Adapter::is_runtime);
    if config.packs.values().any(is_runtime) {
        let bun = version("bun".as_ref()).ok().context("gstack needs bun on PATH");
        checks.advise("bun", bun.hint("run npm install -g bun, or see https://bun.sh"));
    }
    if let Some(entry) = config.packs.get(sageox::PACK) {
        checks.advise("SageOx (ox)", sageox::check_build(entry));
    }
}

fn pack(app: &App, entry: &PackEntry) -> Result<String> {
    verify::check_ready(&app.home, entry)?;
    let survey = Cached::open(&app.home, entry)?.survey()?;
    if let Some(plugin) = listing::installed_twin(&app.home, &survey) {
        bail!(problem(ALSO_INSTALLED, format_args!("run claude plugin uninstall {}", shell_word(&plugin))));
    }
    Ok(format!("cached {}, {}", short_commit(&entry.commit), counted(survey.skills.len(), "skill")))
}

fn context(app: &App, scope: &Scope) -> Result<String> {
    let has_text =
        |layer: &Layer| layer.source().map_or(true, |text| text.is_some_and(|text| !text.trim().is_empty()));
    let was_synced = app.home.rendered_global(Harness::Claude.name()).exists();
    if !was_synced
        && !has_text(&Layer::global(&app.home))
        && !Layer::project(scope).is_some_and(|it| has_text(&it))
    {
        return Ok("not in use".into());
    }
    let outcome = Plan::sync(&app.home, scope, None)?.outcome;
    if let Some(error) = outcome.errors.first() {
        bail!(problem(error, "then run pan sync"));
    }
    ensure!(
        outcome.changes.is_empty(),
        problem(counted(outcome.changes.len(), "stale file"), "run pan sync")
    );
    Ok("up to date".into())
}
