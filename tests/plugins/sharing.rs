//! Whole packs in the team file.

use crate::fixtures::colours;
use crate::support::World;

const FILE: &str = ".overdeck/packs.yaml";

#[test]
fn the_file_has_version_2_only_while_it_needs_that() {
    let world = World::new();
    let shop = world.project("shop");
    let file = || shop.read(shop.dir.join(FILE));
    colours(&world).add("--whole").ok();
    shop.pan("skills set --plugin red@colours on --project .").ok();
    shop.pan("skills export").ok().says("+ red@colours (plugin): on");
    assert!(file().contains("version: 2\n") && file().contains("whole: true"), "{}", file());

    shop.pan("skills set --plugin red@colours inherit --project .").ok();
    shop.pan("skills set --pack colours on --project .").ok();
    shop.pan("skills pack update colours --skills-only --yes").ok();
    shop.pan("skills import --check").exits(1).says("trusted as skills-only; the file has it whole");
    shop.pan("skills export --force").ok();
    assert!(file().contains("version: 1\n") && !file().contains("whole"), "{}", file());
}

#[test]
fn a_teammate_gets_the_depth_and_the_plugins() {
    let (world, mate) = (World::new(), World::new());
    let (shop, theirs) = (world.project("shop"), mate.project("shop"));
    colours(&world).add("--whole").ok();
    shop.pan("skills set --plugin red@colours on --project .").ok();
    shop.pan("skills export").ok();
    mate.write(theirs.dir.join(FILE).as_str(), shop.read(shop.dir.join(FILE)));
    theirs.pan("skills import --yes").ok().says("red: 1 skill, 1 command");
    assert_eq!(theirs.documents("claude"), ["red:mix-red", "red:paint"]);
    theirs.pan("skills import --check").ok();
}
