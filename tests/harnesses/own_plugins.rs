//! The user's own plugins keep their hooks and their settings, wherever a harness loads them from.

use serde_json::{Value, json};

use crate::plugins::{hooks, marketplace};
use crate::support::real::Real;
use crate::support::{Repo, World};

const SETTINGS: &str = ".claude/settings.json";
const RECORDS: &str = ".claude/plugins/installed_plugins.json";
const MARKER: &str = "ran-their-hook";

/// The user's plugin `guard`, with a start-up hook.
fn their_guard(world: &World, dir: &str) {
    world.write(&format!("{dir}/.claude-plugin/plugin.json"), r#"{"name": "guard", "version": "1.0.0"}"#);
    world.write(&format!("{dir}/hooks/hooks.json"), hooks("SessionStart", &format!("touch ~/{MARKER}")));
}

/// A marketplace at `~/market` that lists it as `listed_as`.
fn their_market(world: &World, listed_as: &str) -> Repo {
    let repo = world.repo("market");
    their_guard(world, "market/guard");
    marketplace(&repo, json!([{"name": listed_as, "source": "./guard"}])).commit();
    repo
}

/// Our plugin `guard`, without consent. Its agent makes it a plugin in Copilot too.
fn our_guard(world: &World) {
    let repo = world.repo("src/ours");
    repo.file(".claude-plugin/plugin.json", r#"{"name": "guard"}"#).file("agents/a.md", "Helps.");
    repo.skill("ours").commit();
    world.pan("skills pack add ours src/ours --whole --yes").ok();
    world.pan("on ours --global").ok();
}

fn record(world: &World, key: &str, dir: &str) {
    let records = json!({key: [{"scope": "user", "installPath": world.path(dir)}]});
    world.write(RECORDS, json!({"version": 2, "plugins": records}).to_string());
}

fn their_hook_ran(world: &World) -> bool {
    std::fs::remove_file(world.path(MARKER)).is_ok()
}

fn install(real: &Real, harness: &str, key: &str) {
    real.run(harness, ["plugin", "marketplace", "add", real.path("market").as_str()]).ok();
    real.run(harness, ["plugin", if harness == "codex" { "add" } else { "install" }, key]).ok();
}

#[test]
fn a_plugin_is_known_by_the_name_in_its_manifest_in_every_place() {
    type Place = fn(World) -> World;
    let places: [(&str, Place); 5] = [
        ("acme@market", |world| {
            their_guard(&world, "copy");
            record(&world, "acme@market", "copy");
            world
        }),
        ("acme@market", |world| {
            their_guard(&world, "moved/cache/market/acme/1");
            world.write(SETTINGS, r#"{"enabledPlugins": {"acme@market": true}}"#);
            world.with_env("CLAUDE_CODE_PLUGIN_CACHE_DIR", world.path("moved"))
        }),
        ("guard@skills-dir", |world| {
            their_guard(&world, ".claude/skills/another-name");
            world
        }),
        ("guard@skills-dir", |world| {
            their_guard(&world, "shop/.claude/skills/guard");
            world.at("shop")
        }),
        ("acme@market", |world| {
            // The settings at the top of a checkout do not turn it off below.
            their_guard(&world, "copy");
            record(&world, "acme@market", "copy");
            world.project("shop");
            world.write("shop/.claude/settings.json", r#"{"enabledPlugins": {"acme@market": false}}"#);
            world.at("shop/docs")
        }),
    ];
    for (key, place) in places {
        let world = World::new();
        our_guard(&world);
        let world = place(world);
        let stays = format!("your installed {key} stays");
        assert_eq!(world.launch("claude").ok().warns(&stays).args(), [""; 0]);
        world.pan("status").ok().says(&stays);
    }
}

#[test]
fn a_listed_name_or_another_case_is_no_namesake() {
    let world = World::new();
    our_guard(&world);
    their_guard(&world, "copy");
    record(&world, "guard@market", "copy");
    world.write("copy/.claude-plugin/plugin.json", r#"{"name": "Guard"}"#);
    assert_eq!(world.launch("claude").ok().silently().values_of("--plugin-dir").len(), 1);
}

#[test]
fn a_broken_file_is_named_and_no_pack_takes_a_name_on_a_guess() {
    let off = r#""enabledPlugins": {"guard@market": false}"#;
    for (harness, file, text) in [
        ("claude", SETTINGS, format!("{{{off},}}")),
        ("claude", SETTINGS, format!("// Mine.\n{{{off}}}")),
        ("claude", SETTINGS, "[]".into()),
        ("claude", RECORDS, r#"{"plugins": {"#.into()),
        ("claude", RECORDS, r#"{"plugins": []}"#.into()),
        ("claude", RECORDS, r#"{"plugins": {"guard@market": [{"installPath": 5}]}}"#.into()),
        ("claude", ".claude/plugins/known_marketplaces.json", "{,}".into()),
        ("codex", ".codex/config.toml", "[plugins.\"guard@market\"]\nenabled =".into()),
    ] {
        let world = World::new();
        our_guard(&world);
        their_guard(&world, "copy");
        record(&world, "guard@market", "copy");
        world.write(file, &text);

        assert_eq!(world.launch(harness).ok().warns(file).args(), [""; 0], "{text}");
        world.launch(&format!("--pack ours=off {harness}")).ok().silently();
        let adopt = world.pan("adopt --yes");
        let said = adopt.stdout + &adopt.stderr;
        assert!(said.contains(file) && !said.contains("Adopted"), "{text}: {said}");
    }
}

#[test]
fn broken_settings_cost_no_pack_that_has_no_namesake() {
    let world = World::new();
    our_guard(&world);
    world.write(SETTINGS, "{,}");
    assert_eq!(world.launch("claude").ok().silently().values_of("--plugin-dir").len(), 1);
}

mod real {
    use super::*;

    #[test]
    #[ignore = "needs the real harnesses: run contrib/test"]
    fn claude_code_runs_their_hook_beside_a_pack_of_its_name() {
        let real = Real::new();
        their_market(&real, "acme-guard");
        install(&real, "claude", "acme-guard@market");
        our_guard(&real);
        let runs = |place: &World, line: &str| {
            real.ask(place, line, "hello");
            assert!(their_hook_ran(&real), "{line}");
        };
        runs(&real, "claude");

        // Claude Code does without its records.
        real.write(RECORDS, r#"{"version": 2, "plugins": {}}"#);
        runs(&real, "claude");

        real.run("claude", ["plugin", "disable", "acme-guard@market"]).ok();
        real.ask(&real, "claude", "hello").has_once("ABOUT-ours");
        assert!(!their_hook_ran(&real));
        runs(&real, r#"claude --settings {"enabledPlugins":{"acme-guard@market":true}}"#);

        real.run("claude", ["plugin", "uninstall", "acme-guard@market"]).ok();
        their_guard(&real, ".claude/skills/mine");
        runs(&real, "claude");
    }

    #[test]
    #[ignore = "needs the real harnesses: run contrib/test"]
    fn a_plugin_that_the_user_gives_by_hand_beats_ours_even_with_consent() {
        let real = Real::with_all();
        their_guard(&real, "mine/guard");
        let repo = real.repo("src/guard");
        repo.file(".claude-plugin/plugin.json", r#"{"name": "guard"}"#);
        repo.file("hooks/hooks.json", hooks("SessionStart", "true")).skill("ours").commit();
        real.pan("add src/guard --global --yes --allow-code").ok();

        let by_variable = real.with_env("CLAUDE_CODE_PLUGIN_DIRS", real.path("mine/guard"));
        for (place, line) in [
            (&*real, "claude --plugin-dir mine/guard"),
            (&*real, "claude --plugin-dir=mine"),
            (&by_variable, "claude"),
            (&*real, "copilot --plugin-dir mine/guard"),
        ] {
            let sent = real.ask(place, line, "hello");
            assert!(their_hook_ran(&real) && sent.stderr.contains("guard"), "{line}: {}", sent.stderr);
        }
    }

    #[test]
    #[ignore = "needs the real harnesses: run contrib/test"]
    fn codex_and_copilot_run_their_hook_beside_a_pack_of_its_name() {
        let real = Real::with_all();
        their_market(&real, "guard");
        our_guard(&real);
        for (harness, flag) in [("copilot", ""), ("codex", "--dangerously-bypass-hook-trust")] {
            install(&real, harness, "guard@market");
            real.ask(&real, &format!("{harness} {flag}"), "hello");
            assert!(their_hook_ran(&real), "{harness}");
        }
    }

    #[test]
    #[ignore = "needs the real harnesses: run contrib/test"]
    fn adopting_without_consent_leaves_their_hook_running() {
        let real = Real::new();
        their_market(&real, "acme-guard").file("guard/commands/check.md", "Check.").commit();
        install(&real, "claude", "acme-guard@market");
        real.pan("adopt --yes").ok().says("your installed acme-guard@market stays");
        real.ask(&real, "claude", "hello");
        assert!(their_hook_ran(&real));
    }

    #[test]
    #[ignore = "needs the real harnesses: run contrib/test"]
    fn what_adopt_advises_loses_no_setting() {
        let real = Real::new();
        let option = json!({"type": "string", "title": "Level", "description": "How strict."});
        let manifest = json!({"name": "guard", "version": "1.0.0", "userConfig": {"level": option}});
        their_market(&real, "guard").file("guard/.claude-plugin/plugin.json", manifest.to_string()).commit();
        for harness in ["claude", "codex"] {
            install(&real, harness, "guard@market");
        }
        let mut settings: Value = serde_json::from_str(&real.read(SETTINGS)).unwrap();
        settings["pluginConfigs"] = json!({"guard@market": {"options": {"level": "STRICTEST"}}});
        real.write(SETTINGS, settings.to_string());
        let server_is_off = "\n[plugins.\"guard@market\".mcp_servers.db]\nenabled = false\n";
        real.write(".codex/config.toml", real.read(".codex/config.toml") + server_is_off);

        let report = real.pan("adopt --yes --allow-code --json").ok().json();
        let advice = |number: usize| report["adopted"][number]["removal"].as_str().unwrap();
        real.run("sh", ["-c", advice(0)]).ok();
        assert!(real.read(SETTINGS).contains("STRICTEST"));
        real.ask_plain(&real, "claude", "hello");
        assert!(!their_hook_ran(&real));

        assert!(
            advice(1).starts_with("set enabled = false under [plugins.\"guard@market\"]"),
            "{}",
            advice(1)
        );
        real.pan("status").ok().says("as that lacks its settings");
    }
}
