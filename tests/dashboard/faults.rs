//! A read that fails is named, and is not taken for nothing there.

use serde_json::json;

use crate::running::Dashboard;
use crate::support::{PAN, World, installed};

/// A dashboard for which every look at `path` meets an input/output error.
fn unable_to_read(world: &World, path: &str) -> Dashboard {
    let mut strace = world.command(installed("strace"));
    strace.args(["-f", "-qq", "-o", "/dev/null", "-e", "inject=%file:error=EIO", "-P"]).arg(world.path(path));
    Dashboard::of(strace.args([PAN, "dashboard", "--no-open"]))
}

#[test]
#[ignore = "needs strace: run contrib/test"]
fn a_project_that_cannot_be_read_is_not_called_missing() {
    let world = World::new();
    world.project("shop");
    let layer = unable_to_read(&world, "shop").call(json!({"call": "layer", "level": {"project": "shop"}}));
    layer.is_refused(422, "Input/output error");
}

#[test]
#[ignore = "needs strace: run contrib/test"]
fn issues_that_cannot_be_listed_are_named() {
    let world = World::new();
    world.project("shop").pan("skills set lint inherit --issue SHOP-1").ok();
    let dashboard = unable_to_read(&world, "shop/.pan/skill-overrides");
    let machine = dashboard.call(json!({"call": "projects"})).json();
    assert_eq!(machine["projects"][0]["key"], "shop");
    assert!(machine["complaints"].to_string().contains("skill-overrides"), "{machine}");
}
