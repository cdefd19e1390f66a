//! Deft Directive.

mod flag;
mod launches;
mod managed;
mod pack;

use crate::fakes::{self, variables};
use crate::support::World;

const DISABLED: &str = "DEFT_DIRECTIVE_DISABLE=1";
const ORCHESTRATED: &str = "DEFT_ORCHESTRATOR=overdeck";

/// The Directive project `shop`, on a machine that trusts the pack.
fn shop() -> World {
    let world = World::new();
    fakes::deft(&world).add("deft").ok();
    fakes::directive_project(&world, "shop")
}

/// The `DEFT_` variables that a harness gets from a launch with `options`.
#[track_caller]
fn exported(place: &World, options: &str) -> String {
    place.script("bin/show-env", "env");
    let options =
        if options.contains("--harness") { options.into() } else { format!("{options} --harness claude") };
    deft_variables(&place.launch(&format!("{options} show-env")).ok().stdout)
}

fn deft_variables(env: &str) -> String {
    let found = variables(env, &["DEFT_"]).into_iter().map(|(name, value)| format!("{name}={value}"));
    found.collect::<Vec<_>>().join(" ")
}
