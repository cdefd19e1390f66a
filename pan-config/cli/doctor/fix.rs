//! `pan doctor --fix`: what `doctor` would advise of `sync` and `gc`.

use std::time::Duration;

use anyhow::Result;
use indicatif::HumanBytes;
use pan_config::manage::{gc, pins, verify};
use pan_config::settings::PackEntry;
use pan_config::store::Cached;
use pan_config::sys::process;
use pan_config::text::counted;

use super::check::Check;
use crate::app::App;
use crate::pack::packages;

/// As `pan skills pack gc` has it.
const UNUSED_FOR: Duration = Duration::from_secs(7 * 24 * 3600);

/// A check for each thing that was mended, or could not be.
pub fn checks(app: &App) -> Result<Vec<Check>> {
    let (pins, mut checks) = (pins::all_with_edits(&app.settings)?, Vec::new());
    let mut note = |name: &str, done: Result<Option<String>>| {
        checks.extend(done.transpose().map(|done| Check::vital(&format!("fix {name}"), done)));
    };

    for pack in app.registry()?.iter().take_while(|_| !process::was_interrupted()) {
        pins::in_use(&pins, &pack.id).into_iter().for_each(|entry| note(&pack.id, repair(app, entry)));
    }
    let cleared = verify::launch_files(&app.home, true);
    note(
        "launch files",
        cleared.map(|files| (!files.is_empty()).then(|| format!("cleared {}", files.len()))),
    );
    if !app.settings.config()?.auto_gc {
        note("disk", collect(app));
    }
    Ok(checks)
}

fn repair(app: &App, entry: &PackEntry) -> Result<Option<String>> {
    let was_there = Cached::open(&app.home, entry).is_ok();
    let differences = verify::repair(&app.home, entry)?.len();
    packages::provide(app, entry)?;

    let commit = entry.commit.short();
    Ok(match differences {
        _ if !was_there => Some(format!("fetched {commit}")),
        0 => None,
        count => Some(format!("repaired {} in {commit}", counted(count, "difference"))),
    })
}

fn collect(app: &App) -> Result<Option<String>> {
    let report = gc::collect(&app.settings, UNUSED_FOR, false)?;
    anyhow::ensure!(report.failures.is_empty(), "{}", report.failures.join("; "));
    let bytes = report.removed.iter().map(|reclaimed| reclaimed.bytes).sum();
    Ok((!report.removed.is_empty()).then(|| format!("freed {}", HumanBytes(bytes))))
}
