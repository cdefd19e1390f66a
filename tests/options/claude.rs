//! What a launch of Claude Code is given.

use serde_json::{Value, json};

use crate::fixtures::{SECRET, manifest, shop};
use crate::support::{LAUNCHER, World};

fn settings_argument(world: &World) -> String {
    let plan = world.plan("claude");
    let args = plan["args"].as_array().unwrap().iter();
    args.skip_while(|arg| *arg != "--settings").nth(1).unwrap().as_str().unwrap().to_owned()
}

#[test]
fn a_launch_that_reuses_its_decision_has_the_current_values() {
    let shop = shop();
    for url in [None, Some("first"), Some("second")] {
        if let Some(url) = url {
            shop.pan(&format!("option kit url {url}")).ok();
        }
        for _ in 0..3 {
            assert_eq!(shop.options()["url"].as_str(), url);
        }
    }
    assert!(!shop.list(".overdeck/cache/decisions-v1").is_empty());
    assert!(settings_argument(&shop).contains("second"));
}

#[test]
fn a_variable_is_read_at_each_launch_and_never_stored() {
    let shop = shop();
    shop.with_env("ADDRESS", "s3cr3t-0").pan("option kit url --env ADDRESS").ok().silently();
    shop.pan("option kit depth --env DEPTH").ok().warns("not set in this shell");
    // The user's file makes a launch write its settings down.
    shop.write("shop/mine.json", r#"{"model": "m"}"#);
    for value in ["s3cr3t-1", "s3cr3t-2", "s3cr3t-3"] {
        let exported = shop.with_env("ADDRESS", value);
        let settings = exported.launch("claude --settings mine.json").ok().silently().json();
        assert_eq!(settings["pluginConfigs"]["kit@inline"]["options"], json!({"url": value}));
        assert!(settings["model"] == "m" && settings["permissions"]["allow"].is_array());
        assert!(settings_argument(&exported).starts_with("/dev/fd/"));
        exported.pan("option kit").ok().says("$ADDRESS (project)").never_says("s3cr3t");
    }
    assert_eq!(shop.files_with("s3cr3t"), [""; 0]);

    shop.launch("claude").ok().warns("kit needs url, and $ADDRESS is not set");
    shop.pan("status").ok().says("$ADDRESS is not set");
    let wrong = shop.with_env("ADDRESS", "a").with_env("DEPTH", "s3cr3t");
    wrong.launch("claude").ok().warns("$DEPTH: the value must be a number").never_says("s3cr3t");
}

#[test]
fn settings_of_the_command_line_come_first() {
    let shop = shop();
    shop.pan("option kit depth 3").ok();
    shop.pan("option kit tags a").ok();
    shop.pan("option kit url ours").ok();
    let theirs = json!({"pluginConfigs": {"kit@inline": {"options": {"depth": 4, "tags": ["b"]}}}});
    let settings = shop.run(LAUNCHER, ["claude", "--settings", &theirs.to_string()]).ok().silently().json();
    assert_eq!(
        settings["pluginConfigs"]["kit@inline"]["options"],
        json!({"depth": 4, "tags": ["b"], "url": "ours"})
    );
}

#[test]
fn a_secret_that_comes_back_through_a_wrapper_is_not_written_down() {
    let shop = shop();
    shop.pipe(SECRET, "option kit token").ok();
    shop.script("wrapper", &format!(r#"[ "$1" = --help ] || '{LAUNCHER}' claude "$@" --verbose; exit"#));
    shop.launch(&format!("--harness claude {}", shop.path("wrapper"))).ok().says("s3cr3t");
    assert_eq!(shop.files_with("s3cr3t").len(), 1);
}

#[test]
fn a_namesake_that_is_given_for_the_launch_gets_nothing() {
    let shop = shop();
    shop.pipe(SECRET, "option kit token").ok();
    shop.write("shop/mine/.claude-plugin/plugin.json", manifest().to_string());
    shop.launch("claude --plugin-dir mine").ok().warns("would get them too").never_says("s3cr3t");
    shop.write("shop/mine/hooks/hooks.json", "{}");
    shop.launch("claude --plugin-dir mine").ok().warns("not applied").never_says("s3cr3t");
}

#[test]
fn an_update_neither_reveals_a_secret_nor_passes_a_value_that_no_longer_fits() {
    let shop = shop();
    shop.pipe(SECRET, "option kit token").ok();
    shop.pan("option kit depth 9").ok();
    let mut later = manifest();
    later["userConfig"]["token"]["sensitive"] = false.into();
    later["userConfig"]["depth"]["max"] = 5.into();
    shop.repo("src/kit").file(".claude-plugin/plugin.json", later.to_string()).commit();
    shop.pan("skills pack update kit --yes").ok();

    shop.pan("option kit").ok().says("hidden (project)").says("at most 5").never_says("s3cr3t");
    assert!(settings_argument(&shop).starts_with("/dev/fd/"));
    let settings =
        shop.launch("claude").ok().warns("the option depth of kit: the value must be at most 5").json();
    assert_eq!(settings["pluginConfigs"]["kit@inline"]["options"]["depth"], Value::Null);
}
