//! The programs: git, ours, the harnesses, and the shims in front of those.

use anyhow::{Result, bail, ensure};
use pan_config::error::{Hint, problem};
use pan_config::git;
use pan_config::manage::install::{self, Route};
use pan_config::sys::{files, programs};
use pan_config::text::{enumerated, shell_word};

use super::check::{Check, NOT_INSTALLED};
use crate::app::App;
use crate::shell::Shell;

pub fn checks(app: &App) -> Vec<Check> {
    let mut checks = vec![
        Check::vital("git", git()),
        Check::advisory("pan", other_pan()),
        Check::vital("pan-launch", install::launcher().map(Into::into)),
    ];
    let routes = &Route::all(&app.home);
    // A harness written for Node can take seconds to say its version.
    std::thread::scope(|scope| {
        let check = |route: &Route| Check::advisory(route.harness.name(), harness(route, routes));
        let running: Vec<_> = routes.iter().map(|route| scope.spawn(move || check(route))).collect();
        checks.extend(running.into_iter().flat_map(|thread| thread.join()));
    });
    checks.push(Check::advisory("shims", shims(app, routes)));
    checks
}

fn git() -> Result<String> {
    let found = programs::version_on_path("git").hint("install git: https://git-scm.com/downloads")?;
    git::version::require(git::version::LEAST, "pan")?;
    Ok(found)
}

/// Nobody needs them all, so a missing one matters only if all are missing.
fn harness(route: &Route, all: &[Route]) -> Result<String> {
    let fix = format!("run npm install -g {}", route.harness.facts().npm_package);
    match &route.program {
        Some(program) => programs::version(program).hint(fix),
        None if all.iter().any(|other| other.program.is_some()) => Ok(NOT_INSTALLED.into()),
        None => bail!(problem("not on PATH", fix)),
    }
}

fn shims(app: &App, routes: &[Route]) -> Result<String> {
    let with_shims = routes.iter().map(|route| (route, install::shim(&app.home, route.harness)));
    let installed: Vec<_> = with_shims.filter(|(_, shim)| shim.is_symlink()).collect();
    if installed.is_empty() {
        return Ok("not installed; pan install adds them".into());
    }
    if let Some(route) = routes.iter().find(|route| !install::shim(&app.home, route.harness).is_symlink()) {
        bail!(problem(format_args!("{} has none", route.harness), "run pan install"));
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
    Ok(format!(
        "{} go through {}",
        enumerated(routes.iter().map(|it| it.harness.name()), "and"),
        app.home.shims()
    ))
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
