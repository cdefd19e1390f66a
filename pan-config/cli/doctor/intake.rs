//! What reaches an agent here: whether it fits, whether any of it comes twice, and the groups.

use anyhow::Result;
use pan_config::context::repeats;
use pan_config::error::problem;
use pan_config::manage::intake::{Cost, Intake};
use pan_config::scope::Scope;
use pan_config::settings::Config;
use pan_config::store::group::{Group, Origin};
use pan_config::sys::files;

use super::Check;
use crate::app::App;
use crate::intake;

pub fn checks(app: &App, config: &Config, scope: &Scope) -> Result<Vec<Check>> {
    let (Intake { costs, duplicates, .. }, registry) =
        (Intake::at(&app.home, scope)?, app.registry_at(scope)?);
    let fits = |cost: &Cost| match &cost.overflow {
        Some(overflow) => Err(problem(&overflow.message, &overflow.fix)),
        None => Ok(format!("about {} a conversation", cost.tokens)),
    };
    let check = |cost: &Cost| Check::advisory(format!("{} tokens", cost.harness), fits(cost));
    let mut checks: Vec<_> = intake::relevant(&app.home, &costs).into_iter().map(check).collect();
    for harness in intake::relevant(&app.home, &costs).into_iter().map(|cost| cost.harness) {
        if let Some([first, second]) = repeats::in_two_regions(harness, &app.home, scope) {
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
        duplicates.iter().map(|it| Check::advisory("twice", Err(problem(intake::describe(it), &it.command)))),
    );
    for group in Group::all(config, &registry).iter().filter(|group| group.origin != Origin::BuiltIn) {
        let gone = group.resolve(&app.home, &registry, scope).gone;
        if !gone.is_empty() {
            let gone = problem(
                format_args!("nothing here matches {}", gone.join(", ")),
                "add that, or save the group again",
            );
            checks.push(Check::advisory(format!("group {}", group.name), Err(gone)));
        }
    }
    let chosen = Group::of_environment().and_then(|name| Group::named(config, &registry, &name).err());
    checks.extend(chosen.map(|unknown| Check::advisory("PAN_GROUP", Err(unknown))));
    Ok(checks)
}
