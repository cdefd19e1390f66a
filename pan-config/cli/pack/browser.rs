//! The consent to a runtime pack's browser.

use anyhow::{Context, Result};
use pan_config::acquire::consent;
use pan_config::error::problem;
use pan_config::settings::{Adapter, PackEntry};
use pan_config::special::{Daemon, Leftovers, Runtime};
use pan_config::store::{Cached, known};
use pan_config::sys::disk;
use pan_config::sys::lock::Lock;
use serde::Serialize;

use super::preview;
use crate::app::{App, Switch, Yes};
use crate::sheet::Sheet;
use crate::terminal::BOLD;

#[derive(Serialize)]
struct Browser<'a> {
    id: &'a str,
    browser: bool,
    daemons: &'a [Daemon],
}

pub fn browser(app: &App, id: &str, state: Switch, yes: Yes) -> Result<()> {
    let mut leftovers = Leftovers::default();
    if state == Switch::On {
        build_browser(app, id, yes)?;
    } else {
        remove_browser(app, id)?;
        leftovers.daemons = Leftovers::in_projects(&*app.settings.projects()?).daemons;
        super::upkeep::print_leftovers(app, &leftovers);
    }
    app.out.json(&Browser { id, browser: state == Switch::On, daemons: &leftovers.daemons })
}

pub fn build_browser(app: &App, id: &str, yes: Yes) -> Result<()> {
    let (entry, _lock) = locked_runtime_pack(app, id)?;
    let cached = Cached::open(&app.home, &entry)?;
    let runtime = runtime_of(&cached)?;
    runtime.require_prepared()?;
    if entry.browser && runtime.has_complete_browser() {
        app.out.say(format_args!("The browser runtime of {id} is built already."));
        return Ok(());
    }
    runtime.check(true)?;
    app.out.styled(BOLD, format_args!("Browser runtime of {id} @ {}", entry.commit.short()));
    let mut plan = Sheet::default();
    preview::add_browser_plan(&mut plan, &runtime.browser_plan());
    plan.print(&app.out);
    app.out.say("Trusting runs the command above once now and downloads the listed packages and Chromium.");
    app.out.confirm(yes, "Trust this browser runtime?", "trust the browser runtime")?;
    runtime.build_browser()?;
    consent::record(&app.settings, &entry, |entry| entry.browser = true)?;
    app.out.say(format_args!("Built the browser runtime of {id}."));
    Ok(())
}

fn remove_browser(app: &App, id: &str) -> Result<()> {
    let (entry, _lock) = locked_runtime_pack(app, id)?;
    // First, so that no failure below can leave a consent that sync would act on.
    if entry.browser {
        consent::withdraw(&app.settings, id, |entry| entry.browser = false)?;
        app.out.say(format_args!("The browser skills of {id} are off from the next launch on."));
    }
    if disk::exists(&app.home.pack(id).browser())? || disk::exists(&app.home.pack(id).prepared())? {
        let removed =
            Cached::open(&app.home, &entry).and_then(|cached| runtime_of(&cached)?.remove_browser());
        removed.context("the browser runtime is still on disk")?;
    }
    app.out.say(format_args!("The browser runtime of {id} is gone."));
    Ok(())
}

pub fn check_browser(cached: &Cached<'_>) -> Result<()> {
    runtime_of(cached)?.check(true)
}

fn runtime_of<'a>(cached: &'a Cached<'_>) -> Result<Box<dyn Runtime + 'a>> {
    cached.runtime().ok_or_else(|| no_runtime(cached.entry))
}

fn require_runtime(entry: &PackEntry) -> Result<()> {
    if known::adapter_of(entry).is_some_and(Adapter::is_runtime) { Ok(()) } else { Err(no_runtime(entry)) }
}

fn no_runtime(entry: &PackEntry) -> anyhow::Error {
    let message = format!("pack {} has no browser runtime", entry.id);
    problem(message, "only a pack with the gstack-runtime adapter has one")
}

/// The entry as it is once no other command works on the pack.
fn locked_runtime_pack(app: &App, id: &str) -> Result<(PackEntry, Lock)> {
    require_runtime(app.registry_here()?.pack(id)?)?;
    let lock = Cached::lock(&app.home, id)?;
    app.settings.forget();
    Ok((app.registry_here()?.pack(id)?.clone(), lock))
}
