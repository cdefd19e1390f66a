//! Two plugins with one name: both ours, or one of them the user's own.

use serde_json::json;

use crate::fixtures::{colours, hooks, kit};
use crate::support::World;

/// Installs a plugin `kit@market` that has this file, in Claude Code and in Codex.
fn install(world: &World, file: &str, content: &str) {
    for dir in [".claude/plugins/cache/market/kit/1", ".codex/plugins/cache/market/kit/1"] {
        world.write(&format!("{dir}/.claude-plugin/plugin.json"), r#"{"name": "kit"}"#);
        world.write(&format!("{dir}/{file}"), content);
    }
    let record = json!({"scope": "user", "installPath": world.path(".claude/plugins/cache/market/kit/1")});
    world.write(
        ".claude/plugins/installed_plugins.json",
        json!({"version": 2, "plugins": {"kit@market": [record]}}).to_string(),
    );
    world.write(".codex/config.toml", "[plugins.\"kit@market\"]\nenabled = true\n");
}

#[test]
fn of_two_whole_plugins_the_narrower_level_wins() {
    let world = World::new();
    let shop = world.project("shop");
    colours(&world).add("--whole").ok();
    world.pan("skills pack add fork src/colours --whole --yes").ok();
    world.pan("skills set --pack colours on").ok();
    world.pan("skills set --plugin red@fork on --project shop").ok();
    let packs = &shop.plan("claude")["packs"];
    assert_eq!((&packs[0]["plugins"], &packs[1]["plugins"]), (&json!(["blue"]), &json!(["red"])));
    shop.pan("status").ok().says(
        "the plugin red comes from fork and not from colours: it is on at the narrower level (project)",
    );
    shop.launch("claude").ok().silently();
}

#[test]
fn skills_only_never_stops_the_hooks_of_an_installed_plugin() {
    let world = World::new();
    install(&world, "hooks/hooks.json", &hooks("Stop", "true"));
    let stays = "your installed kit@market stays";
    world.repo("src/kit").skill("build").commit().add("").ok().says(stays).says("pan add kit");
    world.pan("skills set --pack kit on").ok();
    for harness in ["claude", "codex"] {
        assert_eq!(world.documents(harness), [""; 0]);
        world.launch(harness).ok().warns(stays);
    }
    world.pan("status").ok().says(&format!("in Claude Code, {stays}")).says(&format!("in Codex, {stays}"));
    world.pan("doctor").ok().says(stays);

    world.write(".claude/settings.json", r#"{"enabledPlugins": {"kit@market": false}}"#);
    assert_eq!(world.documents("claude"), ["build"]);
}

#[test]
fn an_installed_plugin_of_skills_alone_is_replaced() {
    let world = World::new();
    install(&world, "skills/build/SKILL.md", "");
    world
        .repo("src/kit")
        .skill("build")
        .commit()
        .add("")
        .ok()
        .says("takes the place of your installed kit@market");
    let launch = world.launch("--pack kit codex").ok().silently();
    assert!(launch.values_of("-c").contains(&"plugins.kit@market.enabled=false".into()));
}

#[test]
fn a_whole_plugin_replaces_installed_hooks_once_its_own_are_allowed() {
    let world = World::new();
    install(&world, "hooks/hooks.json", &hooks("Stop", "true"));
    kit(&world);
    world.launch("claude").ok().warns("pan allow kit@box");
    world
        .pan("skills pack allow-code box on --yes")
        .ok()
        .says("takes the place of your installed kit@market");
    assert_eq!(world.launch("claude").ok().silently().values_of("--plugin-dir").len(), 1);
}
