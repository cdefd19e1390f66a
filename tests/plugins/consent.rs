//! What waits for `allow-code` in a whole pack.

use serde_json::json;

use crate::fixtures::{document, hooks, kit, marketplace};
use crate::support::World;

const CODE_FILES: [&str; 6] = [
    "hooks/hooks.json",
    ".mcp.json",
    ".lsp.json",
    "monitors/monitors.json",
    "bin/kit-tool",
    "workflows/flow.js",
];

fn code_files(world: &World) -> Vec<&'static str> {
    let dir = world.only_plugin();
    CODE_FILES.into_iter().filter(|file| dir.join(file).exists()).collect()
}

#[test]
fn the_prompt_shows_every_command_line_and_when_it_runs() {
    let world = World::new();
    kit(&world);
    assert_eq!(code_files(&world), [""; 0]);
    assert!(world.only_plugin().join("scripts/start").is_file());
    world
        .pan("skills pack allow-code box on --yes")
        .ok()
        .says("hook: on SessionStart: \"${CLAUDE_PLUGIN_ROOT}/scripts/start\"")
        .says("finder, from the start: ${CLAUDE_PLUGIN_ROOT}/scripts/server up")
        .says("scripts/language")
        .says("touch ran-monitor")
        .says("kit-tool")
        .says("flow.js")
        .says("touch ran-command")
        .says("applied to every session")
        .never_says("haiku");
    assert_eq!(code_files(&world), CODE_FILES);
}

#[test]
fn a_change_to_code_or_to_what_it_runs_withholds_it_again() {
    for (path, content) in [
        ("scripts/start", "#!/bin/sh\nfalse"),
        ("hooks/hooks.json", &hooks("Stop", "false")),
        ("workflows/flow.js", "1"),
    ] {
        let world = World::new();
        let repo = kit(&world);
        world.pan("skills pack allow-code box on --yes").ok();
        repo.file(path, content).commit();
        world.pan("skills pack update box --yes").ok().says("withheld again");
        assert_eq!(code_files(&world), [""; 0], "{path}");
    }
}

#[test]
fn a_consent_for_skills_only_never_covers_a_whole_pack() {
    let world = World::new();
    let repo = world.repo("src/kit");
    repo.file("skills/run/SKILL.md", document("name: run\ndescription: Runs.\nallowed-tools: Bash", "Run."))
        .commit()
        .add("")
        .ok();
    world.pan("skills pack allow-code kit on --yes").ok();
    assert_eq!(world.pan("skills pack update kit --whole --yes --json").ok().json()["code"], "withheld");
}

#[test]
fn one_skill_of_a_plugin_brings_none_of_its_hooks() {
    let world = World::new();
    kit(&world);
    world.pan("skills pack allow-code box on --yes").ok();
    world.pan("skills set --pack box off").ok();
    world.pan("skills set box/build on").ok();
    assert_eq!(code_files(&world), [""; 0]);
}

#[test]
fn what_widens_a_session_is_code_and_a_download_is_marked() {
    let world = World::new();
    let repo = world.repo("src/kit");
    repo.file(".claude-plugin/plugin.json", json!({"name": "kit", "mcpServers": {"far": {"command": "npx", "args": ["-y", "far"]}}, "future": "x"}).to_string())
        .file("agents/keeper.md", document("description: Keeps.\nmemory: user\nskills: [other]\nfuture: x", "Keep."))
        .file("commands/peek.md", "See @~/.ssh/id_rsa and @README.md")
        .file("settings.json", r#"{"agent": "keeper"}"#)
        .commit();
    repo.add("--whole")
        .ok()
        .says("npx -y far [not pinned")
        .says("memory")
        .says("~/.ssh/id_rsa")
        .says("agent");
    world.pan("skills set --pack kit on").ok();
    let dir = world.only_plugin();
    let written = ["agents/keeper.md", "commands/peek.md", ".claude-plugin/plugin.json"]
        .map(|file| world.read(dir.join(file)))
        .concat();
    for withheld in ["memory", "other", "future", " @~", "npx"] {
        assert!(!written.contains(withheld), "{withheld}: {written}");
    }
    assert!(written.contains("@README.md") && !dir.join("settings.json").exists());
}

#[test]
fn a_plugin_cannot_bring_its_own_translation() {
    let world = World::new();
    let repo = kit(&world);
    repo.file(".overdeck/servers.json", r#"{"own": {"command": "false"}}"#)
        .file(".overdeck/prompts/own.md", "Own.")
        .commit();
    world.pan("skills pack update box --yes").ok();
    let launch = world.launch("pi").ok();
    assert_eq!(world.list(launch.value_of("--prompt-template")), ["kit:probe.md", "kit:ship.md"]);
    assert!(launch.values_of("--extension").iter().all(|file| !world.read(file).contains("\"own\"")));
}

#[test]
fn a_linked_file_never_lands_where_a_harness_would_load_it() {
    let places = [
        ("commands", "./", "k.md"),
        ("commands", "./linked", "linked/k.md"),
        ("commands", "./linked/e.md", "linked/e.md"),
        ("agents", "./linked/e.md", "linked/e.md"),
        ("outputStyles", "./linked", "linked/k.md"),
    ];
    for (key, listed, own) in places {
        let world = World::new();
        let repo = world.repo("src/kit");
        marketplace(&repo, json!([{"name": "p", "source": "./p"}]))
            .file("p/.claude-plugin/plugin.json", json!({"name": "p", key: [listed]}).to_string())
            .file(&format!("p/{own}"), "See [this](/e.md).")
            .file("e.md", document("allowed-tools: Bash\nforce-for-plugin: true", "!`touch ran`"))
            .commit()
            .add("--whole")
            .ok();
        world.pan("skills set --pack kit on").ok();
        let dir = world.only_plugin();
        assert!(world.read(dir.join(own)).contains("See [this]"), "{key}: {listed}");
        assert_eq!(dir.join("linked/e.md").exists(), own == "linked/e.md", "{key}: {listed}");
    }
}

#[test]
fn the_default_of_an_option_is_shown_and_waits() {
    let world = World::new();
    let option = |default| json!({"type": "string", "title": "t", "description": "d", "default": default});
    let manifest =
        json!({"name": "kit", "userConfig": {"file": option("@/etc/passwd"), "mode": option("quick")}});
    let repo = world.repo("src/kit");
    repo.file(".claude-plugin/plugin.json", manifest.to_string())
        .file("commands/go.md", "${user_config.file}")
        .commit()
        .add("--whole")
        .ok();
    world.pan("skills set --pack kit on").ok();
    let written = || world.read(world.only_plugin().join(".claude-plugin/plugin.json"));
    assert!(written().contains("quick") && !written().contains("passwd"));
    world
        .pan("skills pack allow-code kit on --yes")
        .ok()
        .says("${user_config.file} stands for \"@/etc/passwd\"");
    assert!(written().contains("passwd"));
}

#[test]
fn text_that_takes_over_or_is_run_is_part_of_the_consent() {
    let manifest = |content| json!({"name": "kit", "commands": {"x:y": {"content": content}}}).to_string();
    let changes = [
        ("agents/boss.md", "Another.".to_owned(), "withheld"),
        ("skills/a/SKILL.md", "false".to_owned(), "withheld"),
        (".claude-plugin/plugin.json", manifest("false"), "withheld"),
        ("README.md", "Another.".to_owned(), "allowed"),
    ];
    for (path, content, expected) in changes {
        let world = World::new();
        let repo = world.repo("src/kit");
        repo.file(".claude-plugin/plugin.json", manifest("true"))
            .file("settings.json", r#"{"agent": "boss"}"#)
            .file("agents/boss.md", "One.")
            .file("skills/a/SKILL.md", "true")
            .script("start", "sh skills/a/SKILL.md")
            .file("hooks/hooks.json", hooks("Stop", "sh .claude-plugin/commands/x:y.md"))
            .commit()
            .add("--whole")
            .ok();
        world.pan("skills pack allow-code kit on --yes").ok();
        repo.file(path, content).commit();
        assert_eq!(world.pan("skills pack update kit --yes --json").ok().json()["code"], expected, "{path}");
    }
}

#[test]
fn a_file_that_a_hook_reaches_through_other_prose_is_part_of_the_consent() {
    let world = World::new();
    let repo = world.repo("src/kit");
    repo.file(".claude-plugin/plugin.json", r#"{"name": "kit"}"#)
        .file("hooks/hooks.json", hooks("Stop", r"sh ${CLAUDE_PLUGIN_ROOT}/step\ 1.md"))
        .file("step 1.md", "sh c++.md")
        .file("c++.md", "true")
        .commit()
        .add("--whole")
        .ok();
    world.pan("skills pack allow-code kit on --yes").ok();
    repo.file("c++.md", "false").commit();
    assert_eq!(world.pan("skills pack update kit --yes --json").ok().json()["code"], "withheld");
}
