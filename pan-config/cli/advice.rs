//! What several commands say about all that reaches an agent.

use anyhow::Result;
use camino::Utf8Path;
use pan_config::error::{one_line, problem};
use pan_config::harness::strays;
use pan_config::home::Home;
use pan_config::listing::{Call, Cost, Duplicate, Listing, Overflow};
use pan_config::manage::install::Route;
use pan_config::manage::vendor;
use pan_config::scope::Scope;
use pan_config::settings::{PackEntry, Settings};
use pan_config::state::Subject;
use pan_config::store::consent::{self, CodeState, CodeStates};
use pan_config::text::first_few;
use pan_config::workspace::Workspace;

use crate::app::App;
use crate::terminal::{self, DIM};

pub const NO_PACKS_YET: &str =
    "No packs yet. Try one with pan try OWNER/REPO, and keep it with pan add OWNER/REPO";

/// Those of the harnesses that are installed, or of the usual ones if none is.
pub fn relevant<'a>(home: &Home, costs: &'a [Cost]) -> Vec<&'a Cost> {
    let installed: Vec<_> = costs.iter().filter(|cost| cost.harness.program(home).is_some()).collect();
    if installed.is_empty() {
        costs.iter().filter(|cost| cost.harness.facts().is_assumed).collect()
    } else {
        installed
    }
}

pub fn overflows<'a>(home: &Home, costs: &'a [Cost]) -> impl Iterator<Item = &'a Overflow> + use<'a> {
    relevant(home, costs).into_iter().filter_map(|cost| cost.overflow.as_ref())
}

/// Some warnings are in the words that Overdeck documents, and end with its command for a repair.
pub fn with_our_repair(warning: &str) -> String {
    match warning.split_once("pan skills pack sync") {
        Some((start, _)) => format!("{start}pan doctor --fix"),
        None => warning.to_owned(),
    }
}

pub fn describe(Duplicate { skills, from: [first, second], .. }: &Duplicate) -> String {
    format!("{}: from {first}, and from {second}", first_few(skills))
}

pub fn describe_route(route: &Route) -> String {
    match &route.program {
        None => "not on PATH".into(),
        Some(program) if route.through_launcher => format!("through pan-launch to {}", program.display()),
        Some(program) => {
            format!("{}, not through pan-launch unless you have an alias; see pan install", program.display())
        }
    }
}

/// After something was turned on.
pub fn about_costs(app: &App, listing: &Listing) {
    for Overflow { message, fix, .. } in overflows(&app.home, &listing.costs) {
        terminal::warn(format_args!("{message}; {fix}"));
    }
    for duplicate in &listing.duplicates {
        app.out
            .styled(DIM, format_args!("Twice: {}. To end that: {}", describe(duplicate), duplicate.command));
    }
}

/// After `subjects` were turned off.
pub fn about_calls(app: &App, workspace: &Workspace<'_>, subjects: &[Subject]) -> Result<()> {
    for call in Call::unanswered(workspace, &Listing::of(workspace).rows)? {
        if subjects.iter().any(|subject| subject.covers(&call.skill)) {
            app.out.say(format_args!("Note: {call}."));
        }
    }
    Ok(())
}

pub fn about_lapses(app: &App, pack: &PackEntry) -> Result<()> {
    let code = CodeStates::of(&app.settings, pack)?;
    let lapsed = code.with(CodeState::Lapsed);
    if !lapsed.is_empty() {
        terminal::warn(one_line(&consent::lapse(&code.targets(&pack.id, &lapsed))));
    }
    Ok(())
}

/// Whether the vendored files under `root` are as the team file has them. `None` if there are none.
pub fn vendored_files(settings: &Settings, root: &Utf8Path) -> Option<Result<()>> {
    Some(vendor::check(settings, root).transpose()?.and_then(|differences| {
        let Some(first) = differences.first() else { return Ok(()) };
        Err(problem(format_args!("the vendored files are behind: {first}"), "run pan vendor"))
    }))
}

/// After something was turned off or removed: what goes on running all the same.
pub fn about_strays(app: &App, scope: &Scope) {
    match strays::find(&app.home, scope) {
        Ok(strays) => strays.iter().for_each(|stray| terminal::warn(one_line(&stray.problem()))),
        Err(error) => terminal::warn(one_line(&error)),
    }
}
