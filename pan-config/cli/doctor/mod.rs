//! `pan doctor`: each check with the command that fixes it.

mod intake;
mod packs;
pub mod settings;
mod tools;

use anyhow::{Result, ensure};
use pan_config::error::{hint_of, problem};
use pan_config::sys::process;
use pan_config::text::counted;
use serde::Serialize;

use crate::app::App;
use crate::terminal::{Cell, GREEN, RED, YELLOW};

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Ok,
    Warn,
    Error,
}

#[derive(Serialize)]
pub struct Check {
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
    let mut checks = tools::checks(app);
    checks.extend(settings::checks(app));
    if let Ok(config) = app.config() {
        checks.extend(packs::checks(app, &app.registry_here()?));
        checks.extend(app.here().iter().flat_map(|scope| settings::here(app, &config, scope)));
        // What makes this fail has a check of its own above.
        checks.extend(app.here().and_then(|scope| intake::checks(app, &config, &scope)).unwrap_or_default());
    }
    // Otherwise every program that we had yet to ask would look broken.
    ensure!(!process::was_interrupted(), "interrupted");

    app.out.table(&[], checks.iter().flat_map(Check::rows));
    app.out.json(&checks)?;
    let errors = checks.iter().filter(|check| check.status == Status::Error).count();
    ensure!(errors == 0, problem(format_args!("{} failed", counted(errors, "check")), "see the fixes above"));
    Ok(())
}
