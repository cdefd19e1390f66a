//! The cache: `verify`, `sync`, `remove` and `gc`.

use std::time::Duration;

use anyhow::{Result, bail};
use indicatif::HumanBytes;
use pan_config::error::{one_line, problem};
use pan_config::manage::verify::{self, Difference};
use pan_config::manage::{Reclaimed, Report, gc, pins, remove};
use pan_config::settings::PackEntry;
use pan_config::special::Leftovers;
use pan_config::sys::{disk, process};
use pan_config::text::{counted, shell_word};
use serde::Serialize;

use crate::advice;
use crate::app::App;
use crate::terminal::{self, Cell, DIM, GREEN};

#[derive(Serialize)]
struct Examined<'a> {
    id: &'a str,
    differences: Vec<Difference>,
    error: Option<String>,
}

#[derive(Serialize)]
pub struct Removed<'a> {
    id: &'a str,
    #[serde(flatten)]
    report: Report,
    leftovers: Leftovers,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Collected<'a> {
    dry_run: bool,
    bytes: u64,
    #[serde(flatten)]
    report: &'a Report,
}

pub fn verify(app: &App, id: Option<&str>) -> Result<()> {
    let differences = examine(app, id, false, |entry| {
        let found = verify::verify(&app.home, entry)?;
        let verdict = if found.is_empty() { "matches" } else { "differs from" };
        app.out.say(format_args!("{}: {verdict} {}", entry.id, truth(entry)));
        found.iter().for_each(|it| app.out.say(format_args!("  {}: {}", it.problem, it.path)));
        Ok(found)
    })?;
    if differences > 0 {
        let repair = format!("run pan skills pack sync {}", id.unwrap_or_default());
        bail!(problem(counted(differences, "difference"), repair.trim_end()));
    }
    Ok(())
}

pub fn sync(app: &App, id: Option<&str>) -> Result<()> {
    let sync_one = |entry: &PackEntry| {
        let repaired = verify::repair(&app.home, entry)?;
        super::packages::provide(app, entry)?;
        let note = Some(repaired.len()).filter(|count| *count > 0);
        let note =
            note.map(|count| format!(" (repaired {})", counted(count, "difference"))).unwrap_or_default();
        app.out.say(format_args!("{}: cached {}{note}", entry.id, truth(entry)));
        Ok(repaired)
    };
    examine(app, id, true, sync_one).map(drop)
}

/// What a pack's files are held against.
fn truth(entry: &PackEntry) -> String {
    match entry.edits.len() {
        _ if entry.is_link() => entry.url.to_string(),
        0 => entry.commit.short().to_owned(),
        count => format!("{} with {}", entry.commit.short(), counted(count, "edit")),
    }
}

/// Goes through one pack or all, past any that fails, and counts the differences.
fn examine(
    app: &App,
    id: Option<&str>,
    repair: bool,
    work: impl Fn(&PackEntry) -> Result<Vec<Difference>>,
) -> Result<usize> {
    let (registry, pins) = (app.registry()?, pins::all_with_edits(&app.settings)?);
    let examine_pack = |id: &str| -> Result<Vec<Difference>> {
        registry.pack(id)?;
        let found = pins::in_use(&pins, id).into_iter().map(&work).collect::<Result<Vec<_>>>()?;
        Ok(found.into_iter().flatten().collect())
    };

    let ids: Vec<_> = id.map_or_else(|| registry.ids().collect(), |id| vec![id]);
    let (mut reports, mut errors) = (Vec::new(), Vec::new());
    for &id in ids.iter().take_while(|_| !process::was_interrupted()) {
        match examine_pack(id) {
            Ok(differences) => reports.push(Examined { id, differences, error: None }),
            Err(error) => {
                reports.push(Examined { id, differences: Vec::new(), error: Some(one_line(&error)) });
                errors.push(error);
            }
        }
    }

    let damaged = if id.is_none() { verify::launch_files(&app.home, repair)? } else { Vec::new() };
    if !damaged.is_empty() {
        app.out.say(format_args!("launch files: {}", if repair { "cleared" } else { "damaged" }));
        damaged.iter().for_each(|it| app.out.say(format_args!("  {}: {}", it.problem, it.path)));
        reports.push(Examined { id: "(launch files)", differences: damaged, error: None });
    }
    if ids.is_empty() {
        app.out.say(advice::NO_PACKS_YET);
    }
    app.out.json(&reports)?;
    let last = errors.pop();
    errors.iter().for_each(terminal::complain);
    last.map_or(Ok(reports.iter().map(|report| report.differences.len()).sum()), Err)
}

impl Removed<'_> {
    /// Fails if some files are left.
    pub fn finished(&self) -> Result<()> {
        fail_on_leftovers(&self.report)
    }
}

pub fn remove(app: &App, id: &str) -> Result<()> {
    let removed = delete(app, id, &format!("Removed pack {id}."))?;
    app.out.json(&removed)?;
    removed.finished()
}

/// Takes a pack off the machine, and says that it is `done`.
pub fn delete<'a>(app: &App, id: &'a str, done: &str) -> Result<Removed<'a>> {
    let had_runtime = disk::exists(&app.home.pack(id).prepared())?;
    let report = remove::remove(&app.settings, id)?;
    let leftovers =
        if had_runtime { Leftovers::in_projects(&*app.settings.projects()?) } else { Leftovers::default() };
    if report.failures.is_empty() {
        app.out.styled(GREEN, done);
    }
    print_leftovers(app, &leftovers);
    advice::about_strays(app, &app.here_or_global());
    Ok(Removed { id, report, leftovers })
}

pub fn print_leftovers(app: &App, leftovers: &Leftovers) {
    for dir in &leftovers.directories {
        app.out.say(format_args!(
            "Left in your project: {dir} — delete with: rm -rf {}",
            shell_word(dir.as_str())
        ));
    }
    for daemon in &leftovers.daemons {
        let (project, pid) = (&daemon.project, daemon.pid);
        app.out.say(format_args!(
            "Browse daemon still running in {project}: pid {pid} — stop with: kill -INT {pid}"
        ));
    }
}

pub fn gc(app: &App, max_age: Duration, dry_run: bool) -> Result<()> {
    let report = gc::collect(&app.settings, max_age, dry_run)?;
    let row = |it: &Reclaimed| {
        vec![Cell::plain(it.kind), Cell::plain(HumanBytes(it.bytes)), Cell::new(DIM, &it.path)]
    };
    app.out.table(&[], report.removed.iter().map(row));
    let bytes: u64 = report.removed.iter().map(|reclaimed| reclaimed.bytes).sum();
    let (items, space) = (counted(report.removed.len(), "item"), HumanBytes(bytes));
    match (report.removed.is_empty(), dry_run) {
        (true, _) => app.out.say("Nothing to remove."),
        (false, true) => app.out.say(format_args!("Would remove {items} and free {space}.")),
        (false, false) => app.out.say(format_args!("Removed {items} and freed {space}.")),
    }
    app.out.json(&Collected { dry_run, bytes, report: &report })?;
    fail_on_leftovers(&report)
}

fn fail_on_leftovers(report: &Report) -> Result<()> {
    if !report.failures.is_empty() {
        bail!(problem(report.failures.join("; "), "fix that, then run the command again to finish"));
    }
    Ok(())
}

pub fn days(text: &str) -> Result<Duration, &'static str> {
    let days = text.parse::<f64>().ok().filter(|days| days.is_finite() && *days >= 0.0);
    let days = days.ok_or("give a number of days, from 0 up")?;
    Ok(Duration::try_from_secs_f64(days * 86_400.0).unwrap_or(Duration::MAX))
}
