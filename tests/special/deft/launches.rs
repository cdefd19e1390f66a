//! Detection, the launch table, and the two variables.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use super::{DISABLED, ORCHESTRATED, deft_variables, exported, exported_to, shop};
use crate::fakes::{self, settings};
use crate::support::{LAUNCHER, World};

#[test]
fn any_one_signal_at_the_root_makes_a_directive_project() {
    let world = World::new();
    let pins = r#"{"dependencies": {"@deftai/directive": "1.0.0"}, "devDependencies": {"@deftai/directive": "~2.0.0"}}"#;
    let cases = [
        (".deft/core/VERSION", "0.95.0\n", Some("directive engine 0.95.0")),
        (".deft/core/VERSION", "ref: 'main'\nsha: 'abc'\ntag: 'v0.61.0'\n", Some("directive engine v0.61.0")),
        (".deft/core/VERSION", " \n", None),
        ("package.json", pins, Some("directive engine ~2.0.0")),
        (
            "package.json",
            "\u{feff}{\"dependencies\": {\"@deftai/directive\": \"1\"}}",
            Some("directive engine 1"),
        ),
        ("package.json", r#"{"dependencies": {"@deftai/directive": " "}}"#, None),
        ("package.json", r#"{"dependencies": ["@deftai/directive"]}"#, None),
        ("package.json", r#"{"dependencies": {"@deftai/directive": "1""#, None),
        ("AGENTS.md", "Notes\n<!--\tdeft:managed-section v3 -->\n", Some("directive")),
        ("AGENTS.md", "We do not use deft:managed-section.\n", None),
        ("src/AGENTS.md", "<!-- deft:managed-section -->\n", None),
    ];
    for (index, (file, text, project)) in cases.into_iter().enumerate() {
        world.repo(&format!("p{index}")).file(file, text);
        let line = project.map(|it| format!("[launcher] deft: pack off; project {it}; untouched\n"));
        let launch = world.at(&format!("p{index}/src")).launch("claude hi").ok();
        assert_eq!((&launch.stderr, launch.args()), (&line.unwrap_or_default(), vec!["hi"]), "{text}");
    }
    world.repo("linked").link("../p3/package.json", "package.json");
    world.at("linked").launch("claude").ok().silently();
    world.write("no-git/package.json", pins);
    world.at("no-git").launch("claude").ok().warns("project directive");
}

#[test]
fn each_row_of_the_launch_table_holds() {
    let shop = shop();
    let commit = shop.pan("skills deft status --json").ok().json()["pack"]["commit"].clone();
    let on = format!("pack main ({:.12})", commit.as_str().unwrap());
    let expect = |place: &World, variable: &str, provenance: &str| {
        for harness in ["claude", "codex", "pi"] {
            assert_eq!(exported_to(harness, place, ""), variable, "{harness}");
            assert_eq!(place.launch(harness).ok().stderr, format!("[launcher] deft: {provenance}\n"));
        }
    };
    let engine = "project directive engine ^0.119.10";

    expect(&shop, "", &format!("pack off; {engine}; untouched"));
    shop.pan("skills set --pack deft on").ok();
    expect(&shop, "", &format!("{on}; {engine}; untouched"));
    expect(&shop.project("blog"), "", &format!("{on}; project not directive; read-only"));
    shop.pan("skills deft enable --project shop --yes").ok();
    expect(&shop, ORCHESTRATED, &format!("{on}; {engine}; managed"));
    shop.pan("skills set --pack deft off").ok();
    expect(&shop, ORCHESTRATED, &format!("pack off; {engine}; managed"));
    shop.pan("skills set --pack deft off --project shop").ok();
    expect(&shop, DISABLED, &format!("pack off; {engine}; kill switch"));

    shop.pan("skills set --pack deft on --issue SHOP-1").ok();
    assert_eq!(exported(&shop, "--issue SHOP-1"), ORCHESTRATED);
    shop.pan("skills set --pack deft off --project blog").ok();
    assert_eq!(exported(&shop.at("blog"), ""), "");
    shop.at("blog").launch("claude").ok().silently();
}

#[test]
fn a_global_false_written_by_hand_is_not_an_explicit_off() {
    let shop = shop();
    let config = shop.read(".overdeck/config.yaml");
    shop.write(".overdeck/config.yaml", config + "  pack_overrides: {deft: false}\n");
    shop.launch("claude").ok().warns("; untouched\n");
}

#[test]
fn the_kill_switch_hides_the_pointer_skills_and_no_others() {
    let shop = shop();
    shop.link("../../.claude/skills/deft-directive-build", "shop/.codex/skills/deft-directive-linked");
    shop.write("shop/.claude/skills/deft-directive-notes.md", "A file is not a skill.");
    assert!(settings(shop.launch("claude")).is_null());

    shop.pan("skills set --pack deft off --project shop").ok();
    let off =
        json!({"deft-directive-build": "off", "deft-directive-linked": "off", "deft-directive-swarm": "off"});
    assert_eq!(settings(shop.launch("claude")), json!({"skillOverrides": off}));
    shop.launch("codex")
        .ok()
        .says(r#"{name="deft-directive-swarm",enabled=false}"#)
        .never_says("house-style");
    shop.pan("status").ok().says("Hidden       deft-directive-build").says("Deft         kill switch");
}

#[test]
fn an_agents_env_file_holds_the_one_line_and_goes_when_there_is_none() {
    let shop = shop();
    for (harness, options, file) in [
        ("claude", "--agent a1", ".overdeck/launch/a1/deft.env"),
        ("codex", "--codex-home ../agent", "agent/overdeck-deft.env"),
    ] {
        let killed = format!("{options} --pack deft=off");
        shop.write(file, "DEFT_OTHER=1\nDEFT_ORCHESTRATOR=overdeck\n");
        assert_eq!(exported_to(harness, &shop, &killed), DISABLED);
        assert_eq!(shop.read(file), format!("{DISABLED}\n"));
        assert_eq!(shop.path(file).metadata().unwrap().permissions().mode() & 0o777, 0o600);

        assert_eq!(exported_to(harness, &shop, options), "");
        assert!(!shop.exists(file));
        assert_eq!(shop.plan(&format!("{killed} {harness}"))["env"]["DEFT_DIRECTIVE_DISABLE"], "1");
        assert!(!shop.exists(file), "a dry run wrote it");
    }
}

#[test]
fn an_env_file_that_cannot_be_written_costs_one_warning_and_no_other_pack() {
    let shop = shop();
    shop.pack("tools", &["lint"]);
    shop.write(".overdeck/launch/a1/deft.env/notes", "Someone's file.");
    let launch = shop.launch("--agent a1 --pack deft=off --pack tools claude").ok();
    let launch = launch.warns("[launcher] WARNING: deft integration not applied: cannot write");
    assert_eq!(launch.stderr.lines().count(), 1);
    assert!(launch.value_of("--plugin-dir").contains("/tools/"));
    assert_eq!(exported(&shop, "--agent a1 --pack deft=off"), "");
    assert!(shop.exists(".overdeck/launch/a1/deft.env/notes"));
}

#[test]
fn an_inner_launch_gets_its_own_variable_and_not_the_outer_ones() {
    let shop = shop();
    shop.project("blog");
    fakes::directive_project(&shop, "desk");
    shop.pan("skills set --pack deft off --project shop").ok();
    shop.pan("skills deft enable --project desk --yes").ok();
    shop.script(
        "bin/agent",
        &format!(r#"cd "$HOME/$INNER" && '{LAUNCHER}' --harness claude show-env; exit"#),
    );
    let nested = |world: &World, outer: &str, inner: &str| {
        deft_variables(&world.at(outer).with_env("INNER", inner).launch("--harness claude agent").ok().stdout)
    };
    assert_eq!(nested(&shop, "shop", "blog"), "");
    assert_eq!(nested(&shop, "desk", "blog"), "");
    assert_eq!(nested(&shop, "shop", "desk"), ORCHESTRATED);
    assert_eq!(nested(&shop, "desk", "shop"), DISABLED);
    assert_eq!(nested(&shop, "shop", "shop"), DISABLED);

    // What the user exported is theirs, while this orchestrator's name can only come from a launch.
    assert_eq!(nested(&shop.with_env("DEFT_DIRECTIVE_DISABLE", 1), "shop", "blog"), DISABLED);
    assert_eq!(nested(&shop.with_env("DEFT_ORCHESTRATOR", "ci"), "desk", "blog"), "DEFT_ORCHESTRATOR=ci");
    assert_eq!(exported(&shop.at("blog").with_env("DEFT_ORCHESTRATOR", "overdeck"), ""), "");
}
