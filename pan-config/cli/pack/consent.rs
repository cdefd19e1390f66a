//! The second consents: a pack's code, and gstack's browser runtime.

use anyhow::{Result, bail};
use pan_config::error::problem;
use pan_config::names::short_commit;
use pan_config::pack::{Cached, consent};
use pan_config::special::gstack::Runtime;
use pan_config::special::gstack::leftovers::Leftovers;
use serde_json::json;

use super::preview;
use crate::app::{App, Switch, Yes};
use crate::terminal::BOLD;

pub fn allow_code(app: &App, id: &str, state: Switch, yes: Yes) -> Result<()> {
    let config = app.config()?;
    let entry = config.pack(id)?;
    let survey = Cached::open(&app.home, entry).and_then(|cached| cached.survey());
    if survey.as_ref().is_ok_and(|survey| survey.adapter.is_runtime()) {
        let message = format!("{id} is a runtime pack, so its code is trusted with its commit");
        bail!(problem(message, format_args!("to stop it, run pan skills set --pack {id} off")));
    }
    if state == Switch::Off {
        consent::record(&app.home, entry, |entry| entry.allow_code = None)?;
        app.out.say(format_args!("The code of {id} is withheld from the next launch on."));
        return app.out.json(&json!({"id": id, "code": "withheld"}));
    }
    let survey = survey?;
    let Some(digest) = survey.code_digest else {
        app.out.say(format_args!("{id} has no code to allow."));
        return app.out.json(&json!({"id": id, "code": "none"}));
    };
    app.out.styled(BOLD, format_args!("Pack {id} @ {}", short_commit(&entry.commit)));
    app.out
        .fields("Runs code", survey.skills.iter().flat_map(|skill| preview::lines(&skill.name, &skill.code)));
    app.out.fields("Executables", &survey.executables);
    app.out.say(
        "Once allowed, this code runs with your permissions, unprompted, whenever its skill is invoked.",
    );
    app.out.confirm(yes, "Allow this code?", format_args!("allow the code of {id}"))?;
    consent::record(&app.home, entry, |entry| entry.allow_code = Some(digest))?;
    app.out.say(format_args!("Allowed the code of {id}, until an update changes it."));
    app.out.json(&json!({"id": id, "code": "allowed"}))
}

pub fn browser(app: &App, id: &str, state: Switch, yes: Yes) -> Result<()> {
    let mut leftovers = Leftovers::default();
    if state == Switch::On {
        build_browser(app, id, yes)?;
    } else {
        with_runtime_pack(app, id, |cached| {
            consent::record(&app.home, cached.entry, |entry| entry.browser = false)?;
            Runtime::of(cached).remove_browser()
        })?;
        app.out.say(format_args!("Removed the browser runtime of {id}."));
        leftovers.daemons = Leftovers::find(&app.projects()?).daemons;
        super::upkeep::print_leftovers(app, &leftovers);
    }
    app.out.json(&json!({"id": id, "browser": state == Switch::On, "daemons": leftovers.daemons}))
}

pub fn build_browser(app: &App, id: &str, yes: Yes) -> Result<()> {
    with_runtime_pack(app, id, |cached| {
        let runtime = Runtime::of(cached);
        runtime.require_render()?;
        if !(cached.entry.browser && runtime.has_browser()) {
            check_browser(cached)?;
            app.out.styled(
                BOLD,
                format_args!("Browser runtime of {id} @ {}", short_commit(&cached.entry.commit)),
            );
            preview::print_browser_plan(&app.out, &runtime.browser_plan());
            app.out.say(
                "Trusting runs the command above once now and downloads the listed packages and Chromium.",
            );
            app.out.confirm(yes, "Trust this browser runtime?", "trust the browser runtime")?;
            runtime.build_browser()?;
            consent::record(&app.home, cached.entry, |entry| entry.browser = true)?;
        }
        app.out.say(format_args!("The browser runtime of {id} is built."));
        Ok(())
    })
}

pub fn check_browser(cached: &Cached<'_>) -> Result<()> {
    require_runtime(cached)?;
    Runtime::of(cached).check(true)
}

fn require_runtime(cached: &Cached<'_>) -> Result<()> {
    if !cached.index()?.adapter.is_runtime() {
        let message = format!("pack {} has no browser runtime", cached.entry.id);
        bail!(problem(message, "only a pack with the gstack-runtime adapter has one"));
    }
    Ok(())
}

fn with_runtime_pack(app: &App, id: &str, work: impl FnOnce(&Cached<'_>) -> Result<()>) -> Result<()> {
    app.config()?.pack(id)?;
    let _lock = Cached::lock(&app.home, id)?;
    let config = app.config()?;
    let cached = Cached::open(&app.home, config.pack(id)?)?;
    require_runtime(&cached)?;
    work(&cached)
}
