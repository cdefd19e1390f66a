//! Each pack's cache and mounts, and what it needs besides.

use anyhow::{Result, anyhow, ensure};
use indicatif::HumanBytes;
use pan_config::error::{Hint, problem};
use pan_config::harness::Harness;
use pan_config::manage::{gc, verify};
use pan_config::model::tally;
use pan_config::resolve::namesakes;
use pan_config::scope::Scope;
use pan_config::settings::PackEntry;
use pan_config::special;
use pan_config::state::Trial;
use pan_config::store::consent::{self, CodeState, CodeStates};
use pan_config::store::{Cached, known, packages};
use pan_config::text::counted;

use super::check::Check;
use crate::app::App;

pub fn checks(app: &App, scope: &Scope) -> Result<Vec<Check>> {
    let registry = app.registry_at(scope)?;
    let check = |id: &str| {
        let state = registry.pack(id).and_then(|entry| pack(app, scope, entry));
        Check::advisory(format!("pack {id}"), state.hint("run pan doctor --fix"))
    };
    let mut checks: Vec<_> = registry.ids().map(check).collect();
    for entry in registry.iter() {
        // A pack that cannot be read has failed its own check.
        let code = CodeStates::of(&app.settings, entry).unwrap_or_default();
        let lapsed = code.with(CodeState::Lapsed);
        if !lapsed.is_empty() {
            checks.push(Check::advisory("consent", Err(consent::lapse(&code.targets(&entry.id, &lapsed)))));
        }
        let merges = Cached::open(&app.home, entry).map(|cached| cached.merges).unwrap_or_default();
        let failed = merges.iter().filter(|merge| merge.has_failed());
        checks.extend(failed.map(|merge| Check::advisory("edit", Err(merge.problem(&entry.id)))));

        let lacks = Cached::open(&app.home, entry).and_then(|cached| packages::lacks(&cached));
        checks
            .extend(lacks.into_iter().flatten().map(|lack| Check::advisory("packages", Err(anyhow!(lack)))));
    }
    checks.extend(registry.warnings.iter().map(|warning| Check::advisory("pins", Err(anyhow!("{warning}")))));
    if let Err(damage) = verify::check_launch_files(&app.home) {
        checks.push(Check::advisory("launch files", Err(damage)));
    }
    for trial in Trial::all(&app.home)? {
        let damaged = |error| checks.push(Check::advisory("trial", Err(error)));
        for entry in trial.packs().map_err(damaged).unwrap_or_default() {
            let state = verify::check_ready(trial.home(), &entry)
                .map(|()| format!("cached {}, for pan try alone", entry.commit.short()));
            checks.push(Check::advisory(
                format!("trial {}", entry.id),
                state.map_err(|error| problem(error, "pan try mends it")),
            ));
        }
    }
    for integration in special::ALL {
        let its_own =
            registry.iter().find(|entry| integration.facts().owns(&entry.id, known::adapter_of(entry)));
        if let Some((name, result)) = its_own.and_then(|entry| integration.check(entry)) {
            checks.push(Check::advisory(name, result));
        }
    }
    checks.push(Check::advisory("disk", disk(app)));
    Ok(checks)
}

fn disk(app: &App) -> Result<String> {
    let space =
        gc::space(&app.home).map(|(kind, bytes)| format!("{} of {kind}", HumanBytes(bytes))).join(", ");
    let upkeep = if app.settings.config()?.auto_gc {
        "swept daily"
    } else {
        "skills.auto_gc is off, so run pan doctor --fix now and then"
    };
    Ok(format!("{space}; {upkeep}"))
}

fn pack(app: &App, scope: &Scope, entry: &PackEntry) -> Result<String> {
    verify::check_intact(&app.home, entry)?;
    let cached = Cached::open(&app.home, entry)?;
    let has_browser = || cached.runtime().is_some_and(|runtime| runtime.has_complete_browser());
    ensure!(!entry.browser || has_browser(), "its Chromium is missing");
    let survey = cached.survey()?;
    Harness::all().try_for_each(|harness| harness.check_pack(&app.home, &entry.id, &survey))?;
    let index = cached.index()?;
    let contents = match survey.is_whole() {
        true => [
            vec![counted(survey.plugins.len(), "whole plugin")],
            tally(survey.skills.iter().map(|it| it.kind)),
        ]
        .concat(),
        false => vec![counted(cached.offered(&index).count(), "skill")],
    };
    let state = if entry.is_link() {
        format!("linked to {}", entry.url)
    } else {
        format!("cached {}", entry.commit.short())
    };
    let mut detail = format!("{state}, {}", contents.join(", "));
    let allowed = cached.code_states(&index)?.with(CodeState::Allowed);
    for clash in namesakes::foreseen(&app.home, scope, entry, &survey, &allowed)? {
        detail += &format!("; {clash}");
    }
    Ok(detail)
}
