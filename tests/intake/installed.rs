//! The plugins that Claude Code and Codex have installed.

use serde_json::json;

use crate::support::World;

fn shop() -> World {
    let world = World::new();
    world.install("plain", false);
    world.install("guard", true);
    world.project("shop")
}

#[test]
fn they_are_listed_and_counted() {
    let shop = shop();
    shop.pan("status").ok().says("guard@market in Claude Code: on (default), 1 skill, hooks");
    shop.pan("skills list").ok().says("Installed plain@market in Codex").says("plain:plain-skill");
    assert_eq!(shop.pan("skills list guard --json").ok().json()[0]["installed"], "guard@market");
    assert!(shop.tokens("claude") > 0 && shop.tokens("codex") > 0 && shop.tokens("pi") == 0);
    assert_eq!(shop.switched(""), json!({}));
}

#[test]
fn the_users_own_levels_switch_them_and_no_file_of_the_harness_changes() {
    let shop = shop();
    let config = shop.read(".codex/config.toml");
    assert_eq!(shop.switched("--plugin guard@market=off"), json!({"guard@market": false}));
    shop.pan("off guard plain@market").ok().says("guard@market (installed plugin)");
    assert_eq!((shop.tokens("claude"), shop.at("notes").switched("")), (0, json!({})));
    shop.pan("skills set --plugin plain@market on --worktree").ok();
    assert_eq!(shop.switched(""), json!({"plain@market": true, "guard@market": false}));
    shop.pan("skills set --plugin guard@market inherit --project .").ok();
    assert_eq!(shop.switched(""), json!({"plain@market": true}));
    shop.launch("claude").ok().silently();
    assert!(shop.read(".codex/config.toml") == config && !shop.exists(".claude/settings.json"));
    shop.pan("off gaurd@market").fails("did you mean guard@market?");
}

#[test]
fn an_issue_file_turns_none_on_and_hides_none_with_hooks() {
    let shop = shop();
    shop.pan("off guard@market --issue SHOP-1").fails("which has hooks");
    shop.pan("on plain@market --issue SHOP-1").fails("--worktree");
    shop.pan("off plain@market --issue SHOP-1").ok();
    assert_eq!(shop.switched("--issue SHOP-1"), json!({"plain@market": false}));

    shop.pan("off plain@market").ok();
    let hostile = "packs: {plain@market@installed: true, guard@market@installed: false, guard@market: false}";
    shop.write("shop/.pan/skill-overrides/SHOP-1.yaml", hostile);
    assert_eq!(shop.switched("--issue SHOP-1"), json!({"plain@market": false}));
    shop.with_env("OVERDECK_ISSUE_ID", "SHOP-1").pan("status").ok().says("the issue file cannot hide it");
}

#[test]
fn a_team_file_and_its_groups_have_the_same_limits() {
    let shop = shop();
    shop.pan("off plain guard").ok();
    shop.pan("skills export").ok();
    let exported = shop.read("shop/.overdeck/packs.yaml");
    assert!(exported.contains("version: 2"), "{exported}");

    let theirs = self::shop();
    let groups = "groups: {bare: [guard@market=off, guard@market@installed=off]}\n";
    theirs.write("shop/.overdeck/packs.yaml", exported.clone() + groups);
    assert_eq!(theirs.switched(""), json!({}));
    theirs.pan("skills import --yes").ok();
    assert_eq!(theirs.switched("--group bare"), json!({"plain@market": false}));
    theirs.pan("skills set --group bare on").fails("nothing here matches");

    theirs.pan("off plain --global").ok();
    theirs.write("shop/.overdeck/packs.yaml", exported.replace("false", "true"));
    theirs.pan("skills import --yes").ok();
    assert_eq!(theirs.switched(""), json!({"plain@market": false}));
}
