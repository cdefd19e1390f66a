//! `pan group`, and launching or switching by one.

use serde_json::json;

use crate::support::{World, skill};

fn shop() -> World {
    let world = World::new();
    world.pack("tools", &["lint", "test-fast", "test-slow"]);
    world.pack("prose", &["tighten"]);
    world.project("shop")
}

#[test]
fn a_launch_gets_exactly_the_group_and_its_own_flags() {
    let shop = shop();
    shop.write(".claude/skills/mine/SKILL.md", skill("mine"));
    shop.pan("on prose tools/lint").ok();
    shop.pan("off mine tools/test-fast").ok();
    shop.pan("group save tests tools/test-*").ok();
    let tests = ["tools/test-fast", "tools/test-slow"];
    assert_eq!(shop.mounted("--group tests"), tests);
    assert_eq!(
        shop.mounted("--group tests --skill tools/test-fast=off --pack prose"),
        ["prose/tighten", tests[1]]
    );
    shop.launch("--group tests claude").ok().silently().says(r#""mine":"off""#);

    let chosen = shop.with_env("PAN_GROUP", "tests");
    assert_eq!(chosen.mounted(""), tests);
    chosen.pan("status").ok().says("tests, from PAN_GROUP");
    assert_eq!(chosen.status()["packs"][1]["skills"], json!(tests));
    shop.pan("install").ok();
    assert!(!chosen.with_path_first(".overdeck/bin").run("claude", ["-p"]).ok().stdout.contains("/prose/"));
    shop.pan("group save own mine").fails("native skill");
}

#[test]
fn without_targets_it_saves_what_is_on_here() {
    let shop = shop();
    shop.pan("group save nothing").ok();
    shop.pan("on tools prose/tighten").ok();
    shop.pan("off tools/test-slow").ok();
    let saved = shop.pan("group save now --json").ok().json();
    assert_eq!(saved["members"], json!(["prose/tighten", "tools", "tools/test-slow=off"]));
    assert_eq!(shop.at("notes").mounted("--group now"), shop.mounted(""));
    assert_eq!(shop.mounted("--group nothing"), [""; 0]);
}

#[test]
fn overdecks_key_holds_only_lists_of_pack_ids() {
    let shop = shop();
    let stored = || serde_yaml::from_str::<serde_json::Value>(&shop.read(".overdeck/config.yaml")).unwrap();
    shop.pan("group save all tools prose").ok();
    assert_eq!(stored()["skills"]["pack_groups"], json!({"all": ["tools", "prose"]}));
    shop.pan("group list").ok().says("tools, prose").says("video");
    shop.pan("group save all tools:lint").ok();
    assert_eq!(stored()["skills"]["pack_groups"]["all"], json!(null));
    assert_eq!(shop.pan("group show all --json").ok().json()["skills"], json!(["tools/lint"]));
    shop.pan("group remove all").ok();
    shop.pan("group remove all").fails("unknown group");
    shop.pan("group remove video").fails("not yours");
    shop.pan("group save A/b tools").fails("invalid group name");
}

#[test]
fn set_switches_every_member_at_a_level() {
    let shop = shop();
    shop.pan("group save quick tools tools/test-slow=off").ok();
    shop.pan("skills set --group quick on --project .").ok();
    assert_eq!(shop.mounted(""), ["tools/lint", "tools/test-fast"]);
    shop.pan("skills set --group quick off --issue SHOP-1").ok();
    assert_eq!(shop.mounted("--issue SHOP-1"), [""; 0]);
    shop.pan("skills set --group quick inherit --project .").ok();
    assert!(!shop.read(".overdeck/projects.yaml").contains("tools"));
}

#[test]
fn what_is_unknown_or_gone_is_named_and_the_launch_goes_on() {
    let shop = shop();
    shop.pan("on tools/lint").ok();
    shop.pan("group save both tools prose").ok();
    shop.launch("--group btoh claude").ok().warns("did you mean both?").says("--plugin-dir");
    shop.pan("skills pack remove prose").ok();
    shop.launch("--group both claude").ok().warns("group both goes without prose").says("/tools/");
    shop.pan("doctor").ok().says("nothing here matches prose");
    shop.pan("skills set --group both on").fails("nothing here matches prose");
    assert!(!shop.read(".overdeck/config.yaml").contains("pack_overrides"));
}

#[test]
fn a_group_travels_in_the_team_file_with_its_packs() {
    let shop = shop();
    shop.pan("group save quick tools/lint").ok();
    shop.pan("skills export --group quick").ok().says("quick (group)");
    shop.pan("skills export").ok();

    let theirs = World::new().project("shop");
    theirs.write("shop/.overdeck/packs.yaml", shop.read("shop/.overdeck/packs.yaml"));
    theirs.launch("--group quick claude").ok().warns("unknown group");
    theirs.pan("skills import --yes").ok();
    assert_eq!((theirs.mounted("--group quick"), theirs.mounted("")), (vec!["tools/lint".into()], vec![]));
    theirs.pan("group save quick tools/test-fast").ok();
    assert_eq!(theirs.mounted("--group quick"), ["tools/test-fast"]);
}
