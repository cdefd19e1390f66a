//! A command that the page offers works, and means what the page shows, in any terminal.

use serde_json::{Value, json};

use super::page::{Page, id};
use crate::support::{PAN, Repo, World};

/// A pack `kit` whose hook differs between the global pin and the later one of the project `shop`.
fn kit_with_two_pins(world: &World) -> (Repo, World) {
    let hooks = |command| json!({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": command}]}]}});
    let repo = world.repo("repos/kit");
    repo.file(".claude-plugin/plugin.json", r#"{"name": "kit"}"#).skill("lint");
    repo.file("hooks/hooks.json", hooks("true").to_string()).commit().add("kit --whole").ok();
    repo.file("hooks/hooks.json", hooks("date").to_string()).commit();
    let shop = world.project("shop");
    shop.pan("skills pack update kit --project . --yes").ok();
    world.link(PAN, "bin/pan");
    (repo, shop)
}

/// Runs the command of the page that has `words` in it, and answers yes.
fn paste(page: &Page, words: &str, terminal: &World) {
    let line = page.texts(".command code").into_iter().find(|line| line.contains(words)).unwrap();
    terminal.run("sh", ["-c", &format!("{line} --yes")]).ok();
}

/// For each trusted commit, newest first.
fn consents(world: &World) -> Vec<Value> {
    let log = world.pan("skills pack log kit --json").ok().json();
    log.as_array().unwrap().iter().map(|entry| entry["codeAllowed"].clone()).collect()
}

#[test]
#[ignore = "needs chromium and chromedriver: run contrib/test"]
fn allowing_code_allows_the_commit_that_is_shown() {
    let world = World::new();
    let (_repo, shop) = kit_with_two_pins(&world);
    let (page, card) = (Page::open(&world, "#skills?project=shop"), id("pack:kit"));
    paste(page.shows(&card, "by the project"), "pan allow", &world);
    assert_eq!(consents(&world), [true, false]);

    paste(page.choose("Global").shows(&card, "by the global pin"), "pan allow", &shop);
    assert_eq!(consents(&world), [true, true]);
}

#[test]
#[ignore = "needs chromium and chromedriver: run contrib/test"]
fn going_back_is_offered_only_where_there_is_an_earlier_commit() {
    let world = World::new();
    let (repo, shop) = kit_with_two_pins(&world);
    let (page, card) = (Page::open(&shop, "#skills"), id("pack:kit"));
    world.pan("skills pack rollback kit --yes").exits(1);
    page.shows(&card, "by the global pin").shows(&card, "Also trusted");
    assert!(!page.texts(&card)[0].contains("Go back"));

    paste(page.choose("shop").shows(&card, "Go back"), "rollback", &world);
    page.away(|| ()).shows(&card, &format!("Also trusted {}", &repo.head()[..7]));
    assert!(!page.texts(&card)[0].contains("Go back"));
}
