//! `pan skills deft status`, `enable` and `disable`.

use pan_config::text::sha256;
use serde_json::{Value, json};

use super::shop;
use crate::fakes::DEFT_MOUNTED;
use crate::support::World;

const PROJECTS: &str = ".overdeck/projects.yaml";

fn status(place: &World) -> Value {
    place.pan("skills deft status --json").ok().json()
}

#[test]
fn status_reports_all_that_the_deposit_holds() {
    let shop = shop();
    for (file, text) in [
        (".deft/core/VERSION", "0.91.9\n"),
        ("AGENTS.md", "<!-- deft:managed-section v3 -->\n"),
        (".claude/settings.json", r#"{"hooks": "deft-hook"}"#),
        (".codex/hooks.json", "{}"),
        (".grok/hooks/deft.json", r#"["deft-hook"]"#),
        (".githooks/pre-commit", "deft verify:branch"),
        ("xbrief/PROJECT-DEFINITION.xbrief.json", "{}"),
        (".no-deft-directive", ""),
    ] {
        shop.write(&format!("shop/{file}"), text);
    }
    assert_eq!(status(&shop)["detection"]["gitHooksPath"], Value::Null);
    shop.run("git", ["config", "core.hooksPath", ".githooks"]).ok();

    let report = shop.at("").pan("skills deft status --project shop --json").ok().json();
    let detection = json!({
        "root": shop.dir, "isDirectiveProject": true,
        "coreVersion": "0.91.9", "pinnedEngine": "^0.119.10", "managedSection": "v3",
        "agentHookFiles": [".claude/settings.json", ".grok/hooks/deft.json"],
        "gitHooksPath": ".githooks", "hasGithooksDir": true,
        "pointerSkills": ["deft-directive-build", "deft-directive-swarm"], "xbriefProjectDefinition": true,
        "killSwitch": {"present": false, "overdeckOwned": false},
        "permanentOptOut": true, "killSwitchSupported": false,
    });
    assert_eq!(report["detection"], detection);
    assert_eq!((&report["pack"]["id"], &report["pack"]["ref"]), (&json!("deft"), &json!("main")));
    let counts =
        json!({"compatible": 1, "translated": 6, "conflicting": 10, "runtime-dependent": 6, "excluded": 2});
    assert_eq!(report["skillMap"]["counts"], counts);
    assert_eq!(report["skillMap"]["verifiedAt"]["commit"], "48e8cbf");
    assert!(
        report["skillMap"]["mounted"]
            .as_array()
            .unwrap()
            .iter()
            .all(|it| DEFT_MOUNTED.contains(it.as_str().unwrap()))
    );
    assert_eq!(report["report"]["skillOverlaps"][1], json!({"deft": "swarm", "overdeck": "pan-swarm"}));

    let rows = report["report"]["rows"].as_array().unwrap().iter();
    let owners: Vec<_> =
        rows.map(|row| format!("{}={}", row["concern"], row["owner"]).replace('"', "")).collect();
    let expected = "xbrief=overdeck context=deft agent-hooks=deft git-hooks=deft worktrees=overdeck gates=overdeck \
        task-state=overdeck review=overdeck release=overdeck skills=shared-read-only workspace-settings=overdeck";
    assert_eq!(owners.join(" "), expected);
    shop.pan("skills deft status")
        .ok()
        .says("older than 0.92.0")
        .says(report["report"]["text"].as_str().unwrap());
}

#[test]
fn the_flag_file_is_supported_from_engine_0_92() {
    let world = World::new();
    for (pin, supported) in
        [("^0.92.0", json!(true)), ("~0.91.99", json!(false)), ("=v1.0.0", json!(true)), ("1.x", Value::Null)]
    {
        world.write("package.json", json!({"dependencies": {"@deftai/directive": pin}}).to_string());
        let report = status(&world);
        assert_eq!(
            (&report["detection"]["killSwitchSupported"], &report["pack"]),
            (&supported, &Value::Null)
        );
    }
}

#[test]
fn enable_stores_the_digest_of_the_text_that_was_shown_and_disable_takes_it_out() {
    let shop = shop();
    let before = shop.read(PROJECTS);
    let shown = shop.pan("skills deft enable --project shop").fails("re-run with --yes").stdout;
    assert_eq!(shop.read(PROJECTS), before);
    assert!(!shown.contains(shop.dir.as_str()));

    shop.pan("skills deft enable --project shop --yes").ok().says(&shown).says("managed mode: on");
    let managed = status(&shop)["managed"].clone();
    assert_eq!((&managed["mode"], &managed["plan_digest"]), (&json!("managed"), &json!(sha256(&shown))));
    managed["enabled_at"].as_str().unwrap().parse::<jiff::Timestamp>().unwrap();
    assert!(shop.read(PROJECTS).contains("    deft_integration:\n      mode: "));

    shop.pan("skills deft disable --project shop").ok().says("managed mode: off");
    assert_eq!(shop.read(PROJECTS), before);
    assert_eq!(shop.run("git", ["status", "--porcelain", "--ignored"]).ok().stdout, "");
}

#[test]
fn enable_refuses_what_is_not_a_directive_project() {
    let shop = shop();
    shop.project("blog").pan("skills deft enable --yes").fails("project blog is not a Directive project");
    shop.pan("skills deft enable --project shpo --yes").fails("did you mean shop?");
    std::fs::remove_dir_all(&shop.dir).unwrap();
    shop.at("").pan("skills deft enable --project shop --yes").fails("project shop has no directory");
    assert!(!shop.read(PROJECTS).contains("deft_integration"));
}

#[test]
fn status_says_when_the_report_has_changed_and_launches_do_not_mind() {
    let shop = shop();
    shop.write("shop/.githooks/pre-commit", "Not committed, so no worktree has it.");
    shop.pan("skills deft enable --yes").ok();
    for place in [&shop, &shop.worktree("review", "review")] {
        assert_eq!(status(place)["reportChanged"], false);
    }

    shop.write("shop/.deft/core/VERSION", "0.120.0\n");
    shop.write("shop/package.json", "{}");
    assert_eq!(status(&shop)["reportChanged"], true);
    shop.pan("skills deft status")
        .ok()
        .says("has changed since")
        .says("pan skills deft enable --project shop");
    shop.launch("claude").ok().warns("; managed\n");
    shop.pan("skills deft enable --yes").ok();
    shop.pan("skills deft status").ok().never_says("has changed");
}

#[test]
fn a_repositorys_text_cannot_add_a_line_to_the_report_or_to_a_launch() {
    let shop = shop();
    shop.write("shop/package.json", r#"{"dependencies": {"@deftai/directive": "1\nforged\u001b[2J"}}"#);
    let shown = shop.pan("skills deft enable").exits(1).never_says("\nforged").never_says("\u{1b}").stdout;
    assert_eq!(status(&shop)["report"]["digest"], sha256(shown));
    assert_eq!(shop.launch("claude").ok().never_says("\u{1b}").stderr.lines().count(), 1);
}
