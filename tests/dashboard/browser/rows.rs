//! The page shows every state that `pan list` does, and switches what `pan on` and `pan off` switch.

use serde_json::{Value, json};

use super::engines::Engine;
use super::in_both_browsers;
use super::page::{Page, id, result};
use crate::fixtures::{SECRET, busy_shop};
use crate::support::World;

const HOOK: &str = "part:kit/hooks/SessionStart";
const SERVER: &str = "part:kit/servers/db";

in_both_browsers!(a_skill_a_hook_and_a_server_are_switched_for_all_harnesses_or_for_one);

/// The row of `pan list kit` whose `key` is `name`.
fn listed(shop: &World, list: &str, key: &str, name: &str) -> Value {
    let pack = shop.pan("list kit --json").ok().json();
    pack[list].as_array().unwrap().iter().find(|row| row[key] == name).unwrap().clone()
}

#[test]
#[ignore = "needs chromium and chromedriver: run contrib/test"]
fn every_state_is_shown_with_its_command() {
    let shop = busy_shop();
    let page = Page::open(&shop, "");
    let cd = format!("cd {} &&", shop.path("shop"));
    for (row, text) in [
        ("pack:kit", "Edits skills/plan/SKILL.md (project)"),
        ("pack:kit", "kit@kit lacks its option url"),
        ("pack:kit", &format!("{cd} pan option kit@kit url VALUE")),
        ("skill:kit/plan", "edited"),
        ("skill:kit/plan", "off in pi"),
        ("skill:kit/deploy", "Manual project"),
        (HOOK, "On project"),
        (SERVER, "MCP server On project"),
        ("skill:kit/terse:output style", "output style"),
        ("pack:guard", &format!("has changed, and is off; run {cd} pan allow guard")),
        ("pack:guard", &format!("is available; run {cd} pan update guard")),
        ("part:guard/hooks/SessionStart", "its code is withheld"),
        ("pack:mine", &format!("Folder {}", shop.path("mine"))),
    ] {
        page.shows(&id(row), text);
    }
    page.lists(&format!("{} label:has(:checked)", id("skill:kit/terse:output style")), &["Inherit"]);
    page.holds(&format!("!/{SECRET}|pan skills pack|pan update mine/.test(document.body.innerText)"));

    page.type_into("#search", "servers/db").lists(".skill .name strong", &["kit/servers/db"]);
    page.fits_in(340).logged_no_error();
}

fn a_skill_a_hook_and_a_server_are_switched_for_all_harnesses_or_for_one(engine: Engine) {
    let shop = busy_shop();
    let page = Page::open_in(engine, &shop, "");
    let build = || listed(&shop, "skills", "name", "kit/build");

    page.click(&id("skill:kit/build:manual")).shows(&result("skill:kit/build"), "Manual project");
    assert_eq!(build()["manual"], true);

    for (row, name) in [(HOOK, "SessionStart"), (SERVER, "db")] {
        page.click(&id(&format!("{row}:off"))).shows(&result(row), "Off project");
        page.hides(&id(&format!("{row}:manual")));
        assert_eq!(listed(&shop, "parts", "name", name)["enabled"], false);
    }

    page.choose("Codex").shows("h1", "for project shop, in Codex");
    page.lists(&format!("{} label:has(:checked)", id("skill:kit/build")), &["Inherit"]);
    page.click(&id("skill:kit/build:off")).shows(&result("skill:kit/build"), "Off project");
    page.shows("#toast", "off for project shop, in Codex");
    assert_eq!(build()["differsIn"], json!({"codex": null}));

    page.choose("All").shows(&id("skill:kit/build"), "off in codex");
    page.shows(&result("skill:kit/build"), "Manual project");
}
