//! `pan doctor`: each check with the command that fixes it.

mod agents;
mod check;
mod fix;
mod packs;
pub mod settings;
mod tools;

use anyhow::{Result, ensure};
use check::{Check, Status};
use pan_config::error::problem;
use pan_config::sys::process;
use pan_config::text::counted;

use crate::advice;
use crate::app::App;

pub fn run(app: &App, fixes: bool) -> Result<()> {
    let mut checks = Vec::new();
    if fixes {
        checks = fix::checks(app).unwrap_or_else(|error| vec![Check::vital("fix", Err(error))]);
    }
    checks.extend(tools::checks(app));
    checks.extend(settings::checks(app));
    // Each settings file that fails here has a check of its own.
    if app.settings.config().is_ok() {
        let here = app.here().ok();
        checks.extend(packs::checks(app, &here.clone().unwrap_or_default())?);
        if let Some(scope) = here {
            checks.extend(settings::here(app, &scope));
            checks.extend(agents::strays(app, &scope));
            let vendored = advice::vendored_files(&app.settings, &scope.team_root());
            checks.extend(
                vendored.map(|it| Check::advisory("vendored", it.map(|()| "as the team file has it".into()))),
            );
            match app.workspace(scope) {
                Ok(workspace) => checks.extend(agents::checks(app, &workspace)?),
                Err(_) if checks.iter().any(|check| check.status == Status::Error) => {}
                Err(error) => checks.push(Check::vital("toggles", Err(error))),
            }
        }
    }
    // Otherwise every program that we had yet to ask would look broken.
    ensure!(!process::was_interrupted(), "interrupted");

    app.out.table(&[], checks.iter().filter(|check| !check.is_about_an_absent_agent()).flat_map(Check::rows));
    app.out.json(&checks)?;
    let errors = checks.iter().filter(|check| check.status == Status::Error).count();
    ensure!(errors == 0, problem(format_args!("{} failed", counted(errors, "check")), "see the fixes above"));
    Ok(())
}
