//! Switching plugins, and the documents in them.

use crate::fixtures::{colours, kit};
use crate::support::World;

fn with_colours() -> World {
    let world = World::new();
    colours(&world).add("--whole").ok();
    world
}

#[test]
fn a_plugin_is_switched_at_every_level() {
    let world = with_colours();
    let shop = world.project("shop");
    world.pan("skills set --plugin red@colours on").ok().says("red@colours (plugin): on at global");
    assert_eq!(world.documents("claude"), ["red:mix-red", "red:paint"]);

    world.pan("skills set --pack colours on --project shop").ok();
    world.pan("skills set --plugin red@colours off --project shop").ok();
    assert_eq!(shop.documents("claude"), ["blue:mix-blue", "blue:paint"]);
    shop.pan("status")
        .ok()
        .says("red@colours: off (project)")
        .says("on (project), plugin blue, 1 skill, 1 command");

    world.pan("skills set --plugin blue@colours off --issue SHOP-1").ok();
    assert_eq!(shop.documents("--issue SHOP-1 claude"), [""; 0]);
    assert_eq!(
        shop.documents("--plugin red@colours --plugin blue@colours=off claude"),
        ["red:mix-red", "red:paint"]
    );

    world.pan("skills set --plugin red@colours inherit --project shop").ok();
    assert_eq!(shop.documents("claude").len(), 4);
}

#[test]
fn a_global_off_of_a_plugin_holds_against_its_pack() {
    let world = with_colours();
    world.pan("skills set --pack colours on").ok();
    world.pan("skills set --plugin red@colours off").ok();
    assert_eq!(world.documents("claude"), ["blue:mix-blue", "blue:paint"]);
    world.pan("skills pack remove colours").ok();
    assert!(!world.read(".overdeck/config.yaml").contains("colours"));
}

#[test]
fn namesakes_are_switched_together_or_one_by_one() {
    let world = with_colours();
    world.pan("skills set colours/paint on").ok();
    assert_eq!(world.documents("claude"), ["blue:paint", "red:paint"]);
    world.pan("skills set colours/red:paint off").ok();
    assert_eq!(world.documents("claude"), ["blue:paint"]);
    world
        .pan("skills list --all")
        .ok()
        .says("colours/red:paint")
        .says("colours/mix-red")
        .says("[command]")
        .says("red@colours");
    world.pan("skills pack show colours/paint").fails("name one: colours/blue:paint or colours/red:paint");
    world.pan("skills pack show colours/mix-red").ok().says("Mix it.");
}

#[test]
fn toggles_survive_a_change_of_depth() {
    let world = World::new();
    kit(&world);
    world.pan("skills pack update box --skills-only --yes").ok().says(", whole");
    assert_eq!(world.documents("claude"), ["build"]);
    world.pan("skills set box/build off").ok();
    world.pan("skills pack update box --whole --yes").ok().says("kit:ship (command)");
    assert_eq!(world.documents("claude"), ["kit:checker", "kit:probe", "kit:ship", "kit:terse"]);
    world.pan("skills pack update box").ok().says("is up to date");
}

#[test]
fn a_toggle_rebuilds_one_plugin() {
    let world = with_colours();
    let units = || world.list(".overdeck/cache/units-v1/colours").len();
    world.plan("--pack colours claude");
    assert_eq!(units(), 2);
    world.plan("--pack colours --skill colours/red:paint=off claude");
    assert_eq!(units(), 3);
}

#[test]
fn a_wrong_plugin_gets_the_next_step() {
    let world = with_colours();
    world.pack("plain", &["one"]);
    world.pan("skills set --plugin rde@colours on").fails("red@colours");
    world.pan("skills set --plugin red on").exits(1).warns("write PLUGIN@PACK");
    world.pan("skills set --plugin one@plain on").fails("pan add plain");
    world.launch("--plugin green@colours claude").ok().warns("unknown plugin: green@colours");
    world.launch("--plugin red@nowhere claude").ok().warns("nowhere");
}

#[test]
fn a_working_directory_can_be_whole() {
    let world = World::new();
    colours(&world);
    let line = "--dev-pack src/colours --whole --plugin blue@colours=off claude";
    assert_eq!(world.documents(line), ["red:mix-red", "red:paint"]);
    world.launch(line).ok().silently();
    world
        .pan("skills pack check src/colours --whole")
        .ok()
        .says("red: 1 skill, 1 command")
        .says("--whole claude");
}

#[test]
fn plugins_are_completed() {
    let world = with_colours().with_env("PAN_COMPLETE", "fish");
    world.pan("-- pan skills set --plugin r").ok().says("red@colours").never_says("blue");
    world.pan("-- pan-launch --plugin b").ok().says("blue@colours");
    world.pan("-- pan skills set --plugin red@colours i").ok().says("inherit");
}
