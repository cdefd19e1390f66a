//! `PLUGIN@MARKETPLACE`, and finding a plugin in the picker.

use serde_json::json;

use crate::fixtures::{colours, guards};
use crate::support::terminal::{converse, pan};
use crate::support::{Repo, World, skill};

fn known_to_claude(world: &World, name: &str, repo: &Repo) {
    let known = json!({name: {"source": {"source": "git", "url": repo.dir}}});
    world.write(".claude/plugins/known_marketplaces.json", known.to_string());
}

#[test]
fn a_marketplace_goes_by_its_own_name_or_by_our_id() {
    let world = World::new();
    let (repo, shop) = (colours(&world), world.checkout("shop"));
    shop.pan("add red@market --yes").fails("unknown marketplace: market");

    known_to_claude(&world, "market", &repo);
    shop.pan("show red@market").ok().says("paint-red").never_says("paint-blue");
    shop.pan("try red@market --yes -- claude").ok();
    shop.pan("add green@market --yes").ok();

    // That plugin's pack remembers where it came from.
    world.run("rm", ["-r", ".claude/plugins"]).ok();
    shop.pan("add red@market --yes").ok();
    shop.pan("add blue@colours --yes").ok();
    assert_eq!(shop.gets(), ["blue:paint-blue", "red:paint-red", "green:paint-green"]);
}

#[test]
fn an_ambiguous_name_is_refused_and_a_ref_wins() {
    let world = World::new();
    let (colours, guards) = (colours(&world), guards(&world));
    world.pan("add ~/src/colours --plugin blue --global --yes").ok();
    known_to_claude(&world, "market", &guards);
    world
        .pan("add a@market --global --yes")
        .fails("market could be")
        .warns(colours.dir.as_str())
        .warns(guards.dir.as_str());

    guards.git("branch market");
    let added = world.at("src").pan("add guards@market --global --yes --json").ok().json();
    assert_eq!(added["packs"][0]["ref"], "market");
}

#[test]
fn no_file_in_a_repository_makes_a_marketplace_known() {
    let world = World::new();
    let (repo, shop) = (colours(&world), world.checkout("shop"));
    let source = json!({"market": {"source": {"source": "git", "url": repo.dir}}});
    shop.write("shop/.claude/settings.json", json!({"extraKnownMarketplaces": source}).to_string());
    shop.write("shop/.claude/plugins/known_marketplaces.json", source.to_string());
    let pin = json!({"url": repo.dir, "ref": "main", "commit": repo.head(), "whole": true});
    shop.write("shop/.overdeck/packs.yaml", json!({"version": 2, "packs": {"market": pin}}).to_string());
    shop.pan("add red@market --yes").fails("unknown marketplace");
}

#[test]
fn the_picker_finds_a_plugin_by_the_words_of_its_skills() {
    let world = World::new();
    colours(&world)
        .file("blue/skills/sail/SKILL.md", skill("sail").replace("ABOUT", "Crosses an OCEAN by"))
        .commit();
    world.pan("show ~/src/colours ocean crosses").ok().says("BODY-sail");

    let answers = [("Which plugins?", "ocean,crosses"), ("crosses", " \r"), ("Trust this commit?", "y\n")];
    let (status, shown) = converse(pan(&world, "add ~/src/colours --global"), &answers);
    assert_eq!(
        (status, world.gets()),
        (Some(0), vec!["blue:paint-blue".into(), "blue:sail".into()]),
        "{shown}"
    );
}
