//! `pan doctor`: each check with the command that fixes it.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use camino::Utf8Path;
use pan_config::context::layers::Layer;
use pan_config::context::sync::Plan;
use pan_config::error::{Hint, hint_of, problem};
use pan_config::git;
use pan_config::harness::Harness;
use pan_config::install::{self, Route};
use pan_config::names::short_commit;
use pan_config::pack::{Adapter, Cached, verify};
use pan_config::scope::Scope;
use pan_config::settings::{self, Config, PackEntry, Project, issue};
use pan_config::special::gstack::Runtime;
use pan_config::special::sageox;
use pan_config::sys::process::{self, Outcome};
use pan_config::sys::{files, programs};
use pan_config::text::{counted, shell_word};
use pan_config::toggles::Levels;
use pan_config::toggles::listing::{self, ALSO_INSTALLED};
use serde::Serialize;

use crate::app::App;
use crate::shell::Shell;
use crate::terminal::{Cell, GREEN, RED, YELLOW};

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

impl Check {
    /// Warns if `result` is an error, whose hint is the fix.
    fn advisory(name: impl Into<String>, result: Result<String>) -> Self {
        let (status, detail, fix) = match result {
            Ok(detail) => (Status::Ok, detail, None),
            Err(error) => (Status::Warn, format!("{error:#}"), hint_of(&error).map(str::to_owned)),
        };
        Self { name: name.into(), status, detail, fix }
    }

    /// For what no pack can do without.
    fn vital(name: &str, result: Result<String>) -> Self {
        let status = if result.is_ok() { Status::Ok } else { Status::Error };
        Self { status, ..Self::advisory(name, result) }
    }

    fn rows(&self) -> impl Iterator<Item = Vec<Cell>> {
        let status = match self.status {
            Status::Ok => Cell::new(GREEN, "ok"),
            Status::Warn => Cell::new(YELLOW, "warn"),
            Status::Error => Cell::new(RED, "error"),
        };
        let fix_row = |fix| vec![Cell::default(), Cell::default(), Cell::plain(format_args!("fix: {fix}"))];
        let row = vec![status, Cell::plain(&self.name), Cell::plain(&self.detail)];
        [row].into_iter().chain(self.fix.iter().map(fix_row))
    }
}

pub fn run(app: &App) -> Result<()> {
    let mut checks = tools(app);
    checks.extend(settings(app));
    if let Ok(config) = app.config() {
        checks.extend(packs(app, &config));
        checks.extend(app.here().iter().flat_map(|scope| here(app, &config, scope)));
    }
    // Otherwise every program that we had yet to ask would look broken.
    ensure!(!process::was_interrupted(), "interrupted");

    app.out.table(&[], checks.iter().flat_map(Check::rows));
    app.out.json(&checks)?;
    let errors = checks.iter().filter(|check| check.status == Status::Error).count();
    ensure!(errors == 0, problem(format_args!("{} failed", counted(errors, "check")), "see the fixes above"));
    Ok(())
}

fn tools(app: &App) -> Vec<Check> {
    let mut checks = vec![
        Check::vital("git", git()),
        Check::advisory("pan", other_pan()),
        Check::vital("pan-launch", install::launcher().map(Into::into)),
    ];
    let routes = &Harness::ALL.map(Route::of);
    // A harness written for Node can take seconds to say its version.
    std::thread::scope(|scope| {
        let check = |route: &Route| Check::advisory(route.harness.name(), harness(route, routes));
        let running = routes.each_ref().map(|route| scope.spawn(move || check(route)));
        checks.extend(running.into_iter().flat_map(|thread| thread.join()));
    });
    checks.push(Check::advisory("shims", shims(app, routes)));
    checks
}

fn git() -> Result<String> {
    let found = version_on_path("git").hint("install git: https://git-scm.com/downloads")?;
    git::version::require(git::version::LEAST, "pan")?;
    Ok(found)
}

fn version(program: &Path) -> Result<String> {
    let mut command = Command::new(program);
    let answer = process::run(command.arg("--version").env("PAN_LAUNCH", "off"), Duration::from_secs(10))?;
    let first_line = answer.stdout.lines().chain(answer.stderr.lines()).next().unwrap_or("no output").trim();
    match answer.outcome {
        Outcome::Succeeded => Ok(format!("{first_line} at {}", program.display())),
        Outcome::Failed => bail!("{} --version failed: {first_line}", program.display()),
        Outcome::TimedOut => bail!("{} --version took over 10 seconds", program.display()),
    }
}

fn version_on_path(name: &str) -> Result<String> {
    version(&programs::find_all(name).next().context("not on PATH")?)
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
        Some(program) => version(program).hint(fix),
        None if all.iter().any(|other| other.program.is_some()) => Ok("not installed".into()),
        None => bail!(problem("not on PATH", fix)),
    }
}

fn shims(app: &App, routes: &[Route]) -> Result<String> {
    let with_shims = routes.iter().map(|route| (route, install::shim(&app.home, route.harness)));
    let installed: Vec<_> = with_shims.filter(|(_, shim)| shim.is_symlink()).collect();
    if installed.is_empty() {
        return Ok("not installed; pan install adds them".into());
    }
    let launcher = install::launcher().ok().and_then(files::identity);
    for (route, shim) in installed {
        let target = shim.read_link_utf8()?;
        let repoint = |why| problem(format_args!("{shim} leads to {target}, {why}"), "run pan install");
        ensure!(shim.exists(), repoint("which is gone"));
        ensure!(
            launcher.is_none() || launcher == files::identity(&shim),
            repoint("and not to this pan's launcher")
        );
        if route.through_launcher {
            continue;
        }
        let is_on_path = programs::find_all(route.harness.name()).any(|file| programs::is_shim(&file));
        let why = match route.program.as_ref().filter(|_| is_on_path) {
            Some(first) => format!("{shim} is shadowed by {}, which is earlier on PATH", first.display()),
            None => format!("{} is not on PATH", app.home.shims()),
        };
        let shell = Shell::of_user();
        bail!(problem(
            why,
            format_args!("end {} with: {}", shell.start_up_file(), shell.path_line(&app.home))
        ));
    }
    Ok(format!("claude, codex and pi go through {}", app.home.shims()))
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

fn settings(app: &App) -> Vec<Check> {
    let projects = app.projects();
    let lost = projects.iter().flat_map(|projects| &projects.0).filter(|project| !project.path.is_dir());
    let report_lost = |Project { key, path, .. }: &Project| {
        let why = if path.is_absolute() { format!("no directory {path}") } else { "no absolute path".into() };
        let word = shell_word(key);
        let fix = format!(
            "in its new place, run pan project add --key {word}; if it is gone for good, run pan project remove {word}"
        );
        Check::advisory(format!("project {key}"), Err(problem(why, fix)))
    };
    let lost: Vec<_> = lost.map(report_lost).collect();
    let packs = app.config().map(|config| counted(config.packs.len(), "pack"));
    let projects = projects.map(|projects| counted(projects.0.len(), "project"));
    let files = [
        settings_file("config.yaml", &app.home.config(), packs),
        settings_file("projects.yaml", &app.home.projects(), projects),
    ];
    let ignored = settings::ignored_toggles(&app.home).into_iter();
    let ignored = ignored
        .map(|why| Check::advisory("ignored toggle", Err(problem(why, "correct or delete that line"))));
    files.into_iter().chain(ignored).chain(lost).collect()
}

fn settings_file(name: &str, path: &Utf8Path, summary: Result<String>) -> Check {
    let mut check = Check::vital(name, summary);
    check.fix = check.fix.map(|fix| format!("{fix}: ${{EDITOR:-vi}} {}", shell_word(path.as_str())));
    check
}

fn packs(app: &App, config: &Config) -> Vec<Check> {
    let check = |id: &String| {
        let state = config.pack(id).and_then(|entry| pack(app, entry));
        Check::advisory(format!("pack {id}"), state.hint(format_args!("run pan skills pack sync {id}")))
    };
    let mut checks: Vec<_> = config.packs.keys().chain(config.malformed.keys()).map(check).collect();
    if config.packs.values().any(|entry| entry.adapter().is_some_and(Adapter::is_runtime)) {
        let bun = version_on_path("bun")
            .context("gstack needs it")
            .hint("run npm install -g bun, or see https://bun.sh");
        checks.push(Check::advisory("bun", bun));
    }
    if let Err(damage) = verify::check_launch_files(&app.home) {
        checks.push(Check::advisory("launch files", Err(damage)));
    }
    let ox = config.packs.get(sageox::PACK).map(sageox::check_build);
    checks.extend(ox.map(|build| Check::advisory("SageOx (ox)", build)));
    checks
}

fn pack(app: &App, entry: &PackEntry) -> Result<String> {
    verify::check_whole(&app.home, entry)?;
    let cached = Cached::open(&app.home, entry)?;
    ensure!(!entry.browser || Runtime::of(&cached).has_whole_browser(), "its Chromium is missing");
    if let Some(plugin) = listing::installed_twin(&app.home, &cached.survey()?) {
        bail!(problem(ALSO_INSTALLED, format_args!("run claude plugin uninstall {}", shell_word(&plugin))));
    }
    let skills = cached.offered(&cached.index()?).count();
    Ok(format!("cached {}, {}", short_commit(&entry.commit), counted(skills, "skill")))
}

/// What depends on the working directory.
fn here(app: &App, config: &Config, scope: &Scope) -> impl Iterator<Item = Check> + use<> {
    let issue = scope.issue_owner.as_ref().zip(scope.issue.as_ref()).map(|(owner, id)| {
        let toggles =
            Levels::load(config, scope).map(|Levels { issue, .. }| issue.packs.len() + issue.skills.len());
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
    let is_used = app.home.rendered_global(Harness::Claude.name()).exists()
        || has_text(Layer::global(&app.home))
        || Layer::project(scope).is_some_and(has_text);
    if !is_used {
        return Ok("not in use".into());
    }
    let outcome = Plan::sync(&app.home, scope, None)?.outcome;
    if let Some(error) = outcome.errors.first() {
        bail!(problem(error, "after that, run pan sync"));
    }
    let stale = outcome.changes.len();
    ensure!(stale == 0, problem(counted(stale, "stale file"), "run pan sync"));
    Ok("up to date".into())
}
