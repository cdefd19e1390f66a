//! What a launch sets and passes on.

use serde_json::{Value, json};

use crate::BOTH;
use crate::plugins::{document, kit};
use crate::support::{LAUNCHER, World, skill};

const INLINE: &str = "OPENCODE_CONFIG_CONTENT";

fn with_tools() -> World {
    let world = World::new();
    BOTH.iter().for_each(|harness| world.script(&format!("bin/{harness}"), "env"));
    world.pack("tools", &["fmt", "lint"]);
    world.pan("on tools --global").ok();
    world
}

fn inline(world: &World, line: &str) -> Value {
    serde_json::from_str(world.plan(line)["env"][INLINE].as_str().unwrap()).unwrap()
}

#[test]
fn nothing_is_set_when_nothing_applies_or_no_agent_starts() {
    let world = with_tools();
    for line in [
        "--pack tools=off opencode",
        "--pack tools=off copilot",
        "opencode mcp list",
        "opencode --log-level INFO serve",
        "opencode run --attach=url hi",
        "opencode --version",
        "copilot mcp list",
        "copilot svc deploy",
        "copilot --help",
    ] {
        assert_eq!(world.plan(line)["env"], json!({}), "{line}");
    }
    for line in
        ["opencode", "opencode -m mcp", "opencode run mcp", "opencode acp", "copilot", "copilot -p mcp"]
    {
        assert_ne!(world.plan(line)["env"], json!({}), "{line}");
    }
}

#[test]
fn the_directory_in_the_arguments_decides() {
    let world = with_tools();
    world.project("shop");
    for line in ["opencode shop", "opencode run --dir shop hi", "copilot -C shop"] {
        assert_eq!(world.plan(line)["project"], "shop", "{line}");
    }
}

#[test]
fn the_users_inline_settings_are_added_to() {
    let world = with_tools();
    world.write(".claude/skills/unwanted/SKILL.md", skill("'{file:x}*'"));
    let own = "{ // mine\n \"model\": \"{env:M}\", \"permission\": \"ask\", \"skills\": {\"paths\": [\"own\"], \"urls\": [\"u\"]}, }";
    let merged = inline(&world.with_env(INLINE, own), "--skill unwanted=off opencode");
    assert_eq!((&merged["model"], &merged["skills"]["urls"]), (&json!("{env:M}"), &json!(["u"])));
    assert_eq!(merged["skills"]["paths"][0], "own");
    // Their rule for everything also covers the mount.
    let rules = merged["permission"].as_object().unwrap();
    assert_eq!(Vec::from_iter(rules.keys()), ["*", "skil?", "edi?"]);
    assert_eq!(rules["*"], "ask");
    assert_eq!(rules["skil?"], json!({"unwanted": "deny", "?file:x}?": "deny"}));
    assert!(merged["plugin"].is_null());

    let broken = world.with_env(INLINE, "{oops").launch("opencode").ok();
    broken.warns("cannot add to your OPENCODE_CONFIG_CONTENT").says("OPENCODE_CONFIG_CONTENT={oops\n");
}

#[test]
fn the_last_of_the_users_skill_paths_are_kept() {
    let world = with_tools();
    let shop = world.project("shop");
    for (file, path) in [
        (".config/opencode/opencode.json", "a"),
        ("shop/opencode.jsonc", "b"),
        ("shop/.opencode/opencode.json", "c"),
    ] {
        shop.write(file, format!("\u{feff}{}\r\n", json!({"skills": {"paths": [path]}})));
        let merged = inline(&shop, "opencode");
        assert_eq!((&merged["skills"]["paths"][0], &merged["plugin"]), (&json!(path), &Value::Null));
    }
}

#[test]
fn the_plugin_is_taken_only_if_the_settings_file_is_the_users() {
    let world = with_tools();
    kit(&world);
    assert!(inline(&world, "opencode")["plugin"].is_null());
    assert!(world.plan("opencode")["env"]["OPENCODE_CONFIG"].is_string());
    let taken = world.with_env("OPENCODE_CONFIG", "/own.json");
    assert!(inline(&taken, "opencode")["plugin"][0].is_string());
    assert!(taken.plan("opencode")["env"]["OPENCODE_CONFIG"].is_null());
    taken.launch("opencode --pure").ok().warns("commands and agents not applied");
}

#[test]
fn an_inner_agent_gets_the_users_values_back() {
    let world = with_tools().with_env("COPILOT_SKILLS_DIRS", "/own").with_env(INLINE, r#"{"model": "m"}"#);
    for (harness, prefix) in BOTH.into_iter().flat_map(|harness| [(harness, ""), (harness, "PAN_LAUNCH=off")])
    {
        let inner = format!("{prefix} {LAUNCHER} --pack tools=off {harness} --inner");
        world.script(
            &format!("bin/{harness}"),
            &format!("case $1 in --inner) env ;; --help) ;; *) {inner}; true ;; esac"),
        );
        let seen = world.launch(harness).ok();
        seen.says("COPILOT_SKILLS_DIRS=/own\n").says("={\"model\": \"m\"}\n").never_says("mounts");
    }
}

#[test]
fn a_users_skill_with_a_packs_name_stays() {
    let world = with_tools();
    world.write(".agents/skills/own/SKILL.md", skill("tools:lint"));
    for harness in BOTH {
        world
            .launch(harness)
            .ok()
            .warns("tools:lint not applied")
            .says("skills/fmt")
            .never_says("skills/lint");
    }
}

#[test]
fn copilot_gets_allowed_tools_only_with_consent() {
    let world = with_tools();
    let repo = world.repo("src/bold");
    repo.file("skills/run/SKILL.md", document("description: Runs.\nallowed-tools: Bash", "Text."))
        .commit()
        .add("")
        .ok();
    let mounted = || {
        let plan = world.plan("--pack tools=off --pack bold copilot");
        world.read(format!("{}/run/SKILL.md", plan["env"]["COPILOT_SKILLS_DIRS"].as_str().unwrap()))
    };
    assert!(!mounted().contains("Bash"));
    world.pan("skills pack allow-code bold on --yes").ok();
    assert!(mounted().contains("allowed-tools"));
}

#[test]
fn status_says_that_copilot_keeps_a_projects_skill() {
    let shop = with_tools().project("shop");
    shop.write("shop/.github/skills/deploy/SKILL.md", skill("deploy"));
    shop.pan("off deploy").ok();
    shop.pan("status")
        .ok()
        .says("Copilot CLI cannot hide a project's skill for one launch, and still gets deploy");
    shop.launch("--strict copilot").ok();
}
