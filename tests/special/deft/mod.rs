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
    world.script("bin/show-env", "env");
    fakes::deft(&world).add("deft").ok();
    fakes::directive_project(&world, "shop")
}

/// The `DEFT_` variables that Claude Code gets from a launch with `options`.
#[track_caller]
fn exported(place: &World, options: &str) -> String {
    exported_to("claude", place, options)
}

#[track_caller]
fn exported_to(harness: &str, place: &World, options: &str) -> String {
    deft_variables(&place.launch(&format!("{options} --harness {harness} show-env")).ok().stdout)
}

fn deft_variables(env: &str) -> String {
    let found = variables(env, &["DEFT_"]).into_iter().map(|(name, value)| format!("{name}={value}"));
    found.collect::<Vec<_>>().join(" ")
}
