//! Single hook events and servers.

use serde_json::json;

use crate::fixtures::{
    ALL_PARTS, HARNESSES, all_but, install_in_claude, kit, plugin, server, shop, shop_with,
};
use crate::support::{World, skill};

#[test]
fn one_part_goes_and_comes_back_with_its_consent() {
    let shop = shop();
    let trust = shop.read(".overdeck/config.yaml");

    shop.pan("off kit/hooks/SessionStart kit/servers/db").ok();
    for harness in HARNESSES {
        assert_eq!(shop.parts(harness), ["kit/hooks/UserPromptSubmit", "kit/servers/web"], "{harness}");
    }
    shop.pan("status").ok().says("kit/servers/db: off (project)").never_says("kit/servers/web");

    shop.pan("on kit/*/*").ok();
    assert_eq!(shop.parts("claude"), ALL_PARTS);
    assert_eq!(shop.parts("--skill kit/servers/web=off claude"), all_but(&["kit/servers/web"]));
    assert_eq!(shop.read(".overdeck/config.yaml"), trust);
    shop.launch("--skill kit/servers/wbe=off claude").ok().warns("did you mean kit/servers/web?");
}

#[test]
fn a_glob_of_skills_matches_no_part_and_a_part_turns_no_plugin_on() {
    let shop = shop();
    shop.pan("off kit/* */*").ok();
    assert_eq!(shop.parts("claude"), ALL_PARTS);

    shop.pan("off kit").ok();
    shop.pan("on kit/servers/db").ok().says("runs only with its plugin: pan on kit@kit");
    assert!(shop.plan("claude")["mount"].is_null());
}

#[test]
fn a_bare_name_is_a_part_only_if_it_is_nothing_else() {
    let shop = shop();
    for typed in ["db", "servers/db", "kit/db"] {
        let targets = &shop.pan(&format!("off {typed} --json")).ok().json()["targets"];
        assert_eq!(*targets, json!([{"kind": "server", "name": "kit/servers/db"}]));
    }

    shop.pack("web", &["page"]);
    shop.pan("off web").ok().says("web (pack)");
    shop.pan("off kit/hooks/SesionStart").fails("did you mean kit/hooks/SessionStart?");
}

#[test]
fn namesakes_are_listed_by_the_names_that_switch_one() {
    let world = World::new();
    let repo = world.repo("src/two");
    let entries = ["red", "blue"].map(|name| {
        plugin(&world, &repo, &format!("{name}/"), name);
        json!({"name": name, "source": format!("./{name}")})
    });
    repo.file(".claude-plugin/marketplace.json", json!({"name": "two", "plugins": entries}).to_string());
    repo.commit().add("two --whole").ok();
    world.pan("allow two --yes").ok();
    let shop = world.project("shop");
    shop.pan("on two").ok();
    let servers = || Vec::from_iter(shop.parts("claude").into_iter().filter(|name| name.ends_with("/db")));

    shop.pan("list two").ok().says("two/red:servers/db").says("two/blue:hooks/SessionStart");
    shop.pan("off two/red:servers/db").ok();
    assert_eq!(servers(), ["two/blue:servers/db"]);
    shop.pan("on two/servers/db").ok();
    assert_eq!(servers().len(), 2);
}

#[test]
fn a_part_in_one_harnesss_own_format_has_a_row_and_a_switch() {
    let world = World::new();
    let repo = kit(&world);
    repo.file(
        ".codex-plugin/plugin.json",
        json!({"mcpServers": {"extra": server(&world, "extra")}}).to_string(),
    );
    let shop = shop_with(&world, &repo);
    let has_extra = |harness| shop.parts(harness).contains(&"kit/servers/extra".to_owned());

    assert!(has_extra("codex") && !has_extra("claude"));
    shop.pan("off extra").ok();
    assert!(!has_extra("codex"));
}

#[test]
fn an_installed_namesake_does_not_lose_a_hook_in_silence() {
    let shop = shop();
    install_in_claude(&shop);

    shop.pan("off kit/hooks/SessionStart")
        .ok()
        .says("installed kit@market")
        .says("so neither runs hooks/SessionStart");
    shop.pan("status").ok().says("hooks/SessionStart");
}

#[test]
fn removing_the_pack_takes_every_kind_of_toggle_along() {
    let shop = shop();
    for line in
        ["off kit/servers/db", "on kit/build --manual", "on kit@kit --harness pi", "off kit --harness codex"]
    {
        shop.pan(line).ok();
        shop.pan(&format!("{line} --global")).ok();
    }

    shop.pan("remove kit --global --yes").ok();
    for file in [".overdeck/config.yaml", ".overdeck/projects.yaml"] {
        assert!(!shop.read(file).contains("kit"), "{}", shop.read(file));
    }
}

#[test]
fn a_renamed_plugin_keeps_its_switches() {
    let world = World::new();
    let repo = world.repo("src/two");
    let release = |name: &str, renames| {
        plugin(&world, &repo, "plugin/", name);
        let market =
            json!({"name": "two", "plugins": [{"name": name, "source": "./plugin"}], "renames": renames});
        repo.file(".claude-plugin/marketplace.json", market.to_string()).commit();
    };
    release("red", json!({}));
    let shop = world.project("shop");
    shop.pan("add ~/src/two --plugin red --yes --allow-code").ok();
    for line in ["off two/red:servers/db", "on two/red:build --manual", "off red@two --harness pi"] {
        shop.pan(line).ok();
    }

    release("blue", json!({"red": "blue"}));
    shop.pan("update --yes --allow-code").ok().says("red → blue");
    shop.pan("allow two --yes").ok();
    assert_eq!(
        shop.parts("claude"),
        ["two/hooks/SessionStart", "two/hooks/UserPromptSubmit", "two/servers/web"]
    );
    assert_eq!(shop.manual("claude"), ["two/build"]);
    assert_eq!(shop.skills("pi"), ["two/build"]);
}

#[test]
fn an_agent_with_a_slash_in_its_name_is_no_part() {
    let world = World::new();
    let repo = kit(&world);
    repo.file("agents/ci.md", skill("ci/cd")).file("agents/sly.md", skill("hooks/SessionStart"));
    let shop = shop_with(&world, &repo);
    let has_agent = || shop.skills("claude").contains(&"kit/ci/cd".to_owned());

    assert!(has_agent());
    shop.pan("off kit/ci/cd").ok();
    assert!(!has_agent());
    shop.pan("off kit/*").ok();
    assert_eq!(shop.parts("claude"), ALL_PARTS);
}
