//! What reaches an agent here: whether it fits, whether any of it comes twice, and the groups.

use anyhow::{Result, anyhow};
use pan_config::context::repeats;
use pan_config::error::problem;
use pan_config::harness::strays;
use pan_config::listing::{Cost, Listing};
use pan_config::scope::Scope;
use pan_config::store::group::{Group, Origin};
use pan_config::sys::files;
use pan_config::workspace::Workspace;

use super::check::Check;
use crate::advice;
use crate::app::App;

pub fn checks(app: &App, workspace: &Workspace<'_>) -> Result<Vec<Check>> {
    let (Workspace { scope, registry, .. }, config) = (workspace, &*app.settings.config()?);
    let Listing { costs, duplicates, missing_options, unread, .. } = Listing::of(workspace);

    let fits = |cost: &Cost| match &cost.overflow {
        Some(overflow) => Err(problem(&overflow.message, &overflow.fix)),
        None => Ok(format!("about {} a conversation", cost.tokens)),
    };
    let check = |cost: &Cost| Check::advisory(format!("{} tokens", cost.harness), fits(cost));
    let mut checks: Vec<_> = advice::relevant(&app.home, &costs).into_iter().map(check).collect();
    for harness in advice::relevant(&app.home, &costs).into_iter().map(|cost| cost.harness) {
        // A file that cannot be read is among the launch's warnings.
        if let Ok(Some([first, second])) = repeats::in_two_regions(harness, &app.home, scope) {
            let (title, [first, second]) =
                (harness.facts().title, [&first, &second].map(|file| files::name(file)));
            let route = if first == second {
                "once through an import".into()
            } else {
                format!("from {first} and {second}")
            };
            let twice = problem(
                format_args!("{title} gets the project's rules twice: {route}"),
                "make those files identical, or set context.delivery to launch and run pan context detach",
            );
            checks.push(Check::advisory(format!("{harness} context"), Err(twice)));
        }
    }
    checks.extend(
        duplicates.iter().map(|it| Check::advisory("twice", Err(problem(advice::describe(it), &it.command)))),
    );
    for missing in &missing_options {
        checks.push(Check::advisory("option", Err(problem(missing.message(), &missing.command))));
    }
    for group in Group::all(config, registry).iter().filter(|group| group.origin != Origin::BuiltIn) {
        let gone = group.resolve(&app.home, registry, scope)?.gone;
        if !gone.is_empty() {
            let gone = problem(
                format_args!("nothing here matches {}", gone.join(", ")),
                "add that, or save the group again",
            );
            checks.push(Check::advisory(format!("group {}", group.name), Err(gone)));
        }
    }
    let chosen = Group::of_environment().and_then(|name| Group::named(config, registry, &name).err());
    checks.extend(unread.iter().map(|why| Check::advisory("unreadable", Err(anyhow!("{why}")))));
    checks.extend(chosen.map(|unknown| Check::advisory("PAN_GROUP", Err(unknown))));
    Ok(checks)
}

/// One for each entry of a harness's own settings that leads into a pack.
pub fn strays(app: &App, scope: &Scope) -> Vec<Check> {
    let problems = match strays::find(&app.home, scope) {
        Ok(strays) => strays.iter().map(strays::Stray::problem).collect(),
        Err(error) => vec![error],
    };
    problems.into_iter().map(|problem| Check::advisory("harness settings", Err(problem))).collect()
}
