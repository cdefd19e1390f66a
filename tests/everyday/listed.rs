//! Updates of a plugin that a marketplace only points to.

use serde_json::{Value, json};

use crate::fixtures::{hooked, marketplace};
use crate::support::{Repo, World};

/// `far` in its own repository, added through the marketplace `~/src/market`, with its code allowed.
fn added() -> (World, Repo, Repo) {
    let world = World::new();
    let (market, far) = (world.repo("src/market"), world.repo("src/far"));
    hooked(&far, ".", "far", "one").commit();
    list(&market, &far);
    world.pan("add ~/src/market --plugin far --global --yes --allow-code").ok();
    (world, market, far)
}

fn list(market: &Repo, plugin: &Repo) {
    let source = json!({"source": "url", "url": plugin.dir, "sha": plugin.head()});
    marketplace(market, json!([{"name": "far", "source": source}])).commit();
}

#[test]
fn it_follows_its_entry_until_the_user_follows_the_repository() {
    let (world, market, far) = added();
    world.pan("update --check").ok().says("up to date");

    far.file("hooks/start", "echo two\n").commit();
    world
        .pan("update --check")
        .ok()
        .says("entry has not moved")
        .says("pan update far --ref main")
        .never_says("up to date");
    list(&market, &far);
    far.file("hooks/start", "echo three\n").commit();
    world.pan("update --check").exits(1).says("1 update available");
    world.pan("update --yes --allow-code").ok();
    assert_eq!(world.hooks_print(), ["two"]);

    world.pan("update far --ref main --yes --allow-code").ok();
    far.file("hooks/start", "echo four\n").commit();
    world.pan("update --yes --allow-code").ok();
    assert_eq!(world.hooks_print(), ["four"]);
}

#[test]
fn one_that_was_added_without_a_record_follows_a_marketplace_that_is_known() {
    let (world, market, far) = added();
    let mut trust: Value = serde_json::from_str(&world.read(".overdeck/trust/far.json")).unwrap();
    trust.as_object_mut().unwrap().remove("listed_in").unwrap();
    world.write(".overdeck/trust/far.json", trust.to_string());
    far.file("hooks/start", "echo two\n").commit();
    list(&market, &far);
    world.pan("update --yes --allow-code").ok().says("No marketplace that is known here lists it");

    let known = json!({"market": {"source": {"source": "git", "url": market.dir}}});
    world.write(".claude/plugins/known_marketplaces.json", known.to_string());
    world.pan("update --yes --allow-code").ok();
    assert_eq!(world.hooks_print(), ["two"]);
}

#[test]
fn a_new_source_is_a_new_question_even_for_the_same_code() {
    let (world, market, _far) = added();
    let fork = world.repo("src/fork");
    hooked(&fork, ".", "far", "one").commit();
    list(&market, &fork);

    world.pan("update --yes").fails("stays where it is").says("New source");
    assert_eq!(world.hooks_print(), ["one"]);
    world.pan("update --yes --allow-code").ok().warns("pan allow far");
    assert_eq!(world.hooks_print(), [""; 0]);
}

#[test]
fn an_entry_that_is_renamed_is_followed_and_one_that_is_dropped_is_named() {
    let (world, market, far) = added();
    far.file("hooks/start", "echo two\n").commit();
    let entry = json!({"name": "distant", "source": {"source": "url", "url": far.dir}});
    let listing = json!({"name": "market", "plugins": [entry], "renames": {"far": "distant"}});
    market.file(".claude-plugin/marketplace.json", listing.to_string()).commit();
    world.pan("update --yes --allow-code").ok();
    assert_eq!(world.hooks_print(), ["two"]);
    world.pan("update --check").ok();

    list(&market, &far);
    world.pan("update").fails("no longer lists distant");
}
