//! Plugins, pins, costs and groups on the Skills page.

use serde_json::json;

use super::page::{Page, id, result};
use crate::support::{World, skill};

#[test]
#[ignore = "needs chromium and chromedriver: run contrib/test"]
fn a_whole_pack_shows_its_plugins_and_code_and_each_part_has_a_switch() {
    let world = World::new();
    let repo = world.repo("repos/kit");
    let plugins = ["plan", "ship"].map(|name| json!({"name": name, "source": format!("./{name}")}));
    repo.file(".claude-plugin/marketplace.json", json!({"name": "kit", "plugins": plugins}).to_string());
    repo.file("plan/skills/draft/SKILL.md", skill("draft")).file("plan/agents/critic.md", skill("critic"));
    let hooks = json!({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}});
    repo.file("ship/commands/go.md", "Go.\n").file("ship/hooks/hooks.json", hooks.to_string());
    repo.commit().add("kit --whole").ok();

    let page = Page::open(&world, "");
    page.shows(&id("pack:kit"), "whole").shows(&id("pack:kit"), "Its code Withheld until you allow it: hook");
    page.shows(&id("plugin:plan@kit"), "1 agent, 1 skill").shows(&id("plugin:ship@kit"), "kit/go command");
    page.click(&id("plugin:plan@kit:on")).shows(&result("skill:kit/draft"), "On global plugin");
    page.click(&id("skill:kit/critic:agent:off")).shows(&result("skill:kit/critic:agent"), "Off global");
    assert_eq!(world.plan("claude")["packs"][0]["skills"], json!(["plan:draft"]));
    page.fits_in(340).logged_no_error();
}

#[test]
#[ignore = "needs chromium and chromedriver: run contrib/test"]
fn a_pin_is_shown_with_its_level_and_the_commits_before_it() {
    let world = World::new();
    let repo = world.pack("tools", &["lint"]);
    let (shop, first) = (world.project("shop"), repo.head());
    repo.skill("test").commit();
    shop.pan("skills pack update tools --project . --yes").ok();
    let (page, card) = (Page::open(&shop, ""), id("pack:tools"));
    page.shows(&card, &format!("Commit {} of main, by the project", &repo.head()[..7]));
    page.shows(&card, &format!("Also trusted {}", &first[..7])).shows(&card, "shop && pan rollback tools");
    page.choose("Global").shows(&card, &format!("Commit {} of main, by the global pin", &first[..7]));
}

#[test]
#[ignore = "needs chromium and chromedriver: run contrib/test"]
fn bars_mark_the_limit_and_installed_plugins_duplicates_and_groups_are_there() {
    let world = World::new();
    let repo = world.repo("repos/big");
    for number in 0..80 {
        let text = format!("---\nname: s{number}\ndescription: {}\n---\n", "Long words. ".repeat(80));
        repo.file(&format!("skills/s{number}/SKILL.md"), text);
    }
    repo.commit().add("big").ok();
    world.write(".claude/skills/s1/SKILL.md", world.read("repos/big/skills/s1/SKILL.md"));
    world.write("helper/skills/help/SKILL.md", skill("help"));
    let record = json!([{"scope": "user", "installPath": world.path("helper")}]);
    world.write(
        ".claude/plugins/installed_plugins.json",
        json!({"plugins": {"helper@market": record}}).to_string(),
    );
    world.write(".claude/settings.json", r#"{"enabledPlugins": {"helper@market": true}}"#);
    world.pan("on big --global").ok();
    world.pan("group save writing big").ok();

    let (page, status) = (Page::open(&world, ""), world.pan("status --json").ok().json());
    page.shows(&id("cost:claude"), status["costs"][0]["overflow"]["message"].as_str().unwrap());
    page.holds("['.limit', '.lost'].map(it => document.querySelector(it).offsetLeft).reduce((a, b) => Math.abs(a - b)) < 20");
    page.shows("#overview", status["duplicates"][0]["command"].as_str().unwrap());
    page.shows("#groups", "writing yours big");
    page.click("#installed [value=off]").shows("#installed .result", "Off global");
    assert!(world.launch("claude").ok().value_of("--settings").contains(r#""helper@market":false"#));
    page.fits_in(340).logged_no_error();
}
