//! Each kind of part, as the real harnesses send it to a model.

use serde_json::{Value, json};

use crate::fixtures::{hooks, kit, marketplace};
use crate::support::real::Real;
use crate::support::skill;

fn with_kit(allows_code: bool) -> Real {
    let real = Real::new();
    kit(&real);
    if allows_code {
        real.pan("skills pack allow-code box on --yes").ok();
    }
    real
}

/// The kinds of part that Claude Code's own check finds in the mount, and the kinds of code in them.
fn validated(real: &Real) -> Vec<String> {
    let report =
        real.run("claude", ["plugin", "validate", "--json", real.only_plugin().as_str()]).ok().json();
    let kinds = ["provides", "runs"].iter().flat_map(|key| report[key].as_object().unwrap());
    kinds.filter(|(_, found)| !found[0].is_null()).map(|(kind, _)| kind.clone()).collect()
}

/// The calls that would start the program in `bin/` and the language server.
fn use_tools(real: &Real) {
    let write = json!({"file_path": real.path("a.kit"), "content": "a"});
    real.mock.call_tools(&[("Write", write), ("Bash", json!({"command": "sleep 1; kit-tool"}))]);
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn claude_gets_the_text_and_runs_nothing_before_consent() {
    let real = with_kit(false);
    real.ask(&real, "claude", "/kit:ship crates")
        .has("Ship crates")
        .has("kit:build")
        .has("kit:checker")
        .has("Checks things twice.")
        .lacks("whispers")
        .lacks("kit:flow");
    use_tools(&real);
    real.ask(&real, "claude --allowedTools=Bash,Write", "/kit:probe")
        .has("Probed")
        .has("not found")
        .lacks("greets");
    assert_eq!(real.markers(), [""; 0]);
    assert_eq!(validated(&real), ["skills", "commands", "agents", "outputStyles"]);
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn claude_gets_every_part_after_consent() {
    let real = with_kit(true);
    use_tools(&real);
    real.ask(&real, "claude --allowedTools=Bash,Write", "/kit:probe")
        .has("The kit greets")
        .has("mcp__plugin_kit_finder__look_up_plain")
        .has("the tool answered")
        .has("Speak in whispers.")
        .has("kit:flow");
    assert_eq!(real.markers(), ["ran-command", "ran-hook", "ran-language", "ran-program", "ran-server"]);
    let found = validated(&real);
    for kind in ["hooks", "mcpServers", "lspServers", "monitors", "workflows", "bin", "inlineShell"] {
        assert!(found.contains(&kind.into()), "{kind}: {found:?}");
    }
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn claude_can_start_an_agent_and_lists_nothing_that_is_off() {
    let real = with_kit(false);
    let call = json!({"subagent_type": "kit:checker", "description": "Check", "prompt": "Check it."});
    real.mock.call_tools(&[("Agent", call)]);
    real.ask(&real, "--skill box/build=off --skill box/ship=off claude", "hello")
        .lacks("kit:build")
        .lacks("kit:ship")
        .lacks("not found");
    real.mock.sent("You check the welds.", String::new()).has("Check it.");
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn codex_and_pi_get_commands_and_run_nothing_before_consent() {
    let real = with_kit(false);
    real.ask(&real, "codex", "$kit:ship crates")
        .has("Ship $ARGUMENTS by sea.")
        .has("kit:build")
        .has("kit:checker")
        .has("Checks things twice.");
    real.ask(&real, "codex", "$kit:build").has("/scripts/start").lacks("CLAUDE_PLUGIN_ROOT");
    real.ask(&real, "pi", "/kit:ship crates").has("Ship crates").has("kit:build");
    assert_eq!(real.markers(), [""; 0]);
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn codex_gets_hooks_and_servers_without_a_second_prompt() {
    let real = with_kit(true);
    let (place, config) = (real.with_env("KIT_WORD", "mine"), real.read(".codex/config.toml"));
    real.ask(&place, "codex", "hello").has(&format!("The kit greets from {}", real.dir)).has("look_up_mine");
    assert!(!real.read(".codex/config.toml").contains("hooks"));

    real.write("private/config.toml", config);
    real.ask(&place, "--codex-home private codex", "hello").has("The kit greets").has("look_up_mine");
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn codex_trusts_the_hook_of_every_event() {
    const EVENTS: [&str; 11] = [
        "SessionStart",
        "SessionEnd",
        "UserPromptSubmit",
        "PreToolUse",
        "PermissionRequest",
        "PostToolUse",
        "PreCompact",
        "PostCompact",
        "SubagentStart",
        "SubagentStop",
        "Stop",
    ];
    let real = Real::new();
    let plain = json!({"type": "command", "command": "echo \"é\""});
    let full = json!({"type": "command", "command": "echo", "args": ["a b"], "timeout": 20, "async": true, "statusMessage": "Hm"});
    let groups = json!([{"hooks": [plain, full]}, {"matcher": "", "hooks": [plain]}, {"matcher": "a|b", "hooks": [plain]}]);
    let events: serde_json::Map<_, _> =
        EVENTS.iter().map(|event| (event.to_string(), groups.clone())).collect();
    let repo = real.repo("src/kit");
    repo.file("hooks/hooks.json", json!({"hooks": events}).to_string())
        .file(".claude-plugin/plugin.json", r#"{"name": "kit"}"#)
        .file(".codex-plugin/plugin.json", r#"{"name": "kit", "hooks": "./hooks/hooks.json"}"#)
        .commit();
    repo.add("--whole").ok().never_says("Not in codex");
    real.pan("skills pack allow-code kit on --yes").ok();

    // The launcher adds nothing to `app-server`, so that is given the overrides of a launch.
    let plan = real.plan("--pack kit codex exec");
    let overrides =
        plan["args"].as_array().unwrap().iter().filter_map(Value::as_str).filter(|word| *word != "exec");
    real.ask(&real, "--pack kit codex", "hello");
    let requests = [
        json!({"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}}),
        json!({"method": "initialized"}),
        json!({"id": 2, "method": "hooks/list", "params": {"cwds": [real.dir]}}),
    ];
    real.write("requests", requests.map(|request| format!("{request}\n")).concat());
    let script = r#"{ cat requests; for i in $(seq 300); do grep -qs '"id":2' answers && break; sleep 0.1; done; } | codex "$@" app-server > answers"#;
    real.run("sh", ["-c", script, "sh"].into_iter().chain(overrides)).ok();
    let answers = real.read("answers");
    assert_eq!(answers.matches("\"trustStatus\":\"trusted\"").count(), 4 * EVENTS.len(), "{answers}");
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn pi_gets_servers() {
    let real = with_kit(true);
    real.ask(&real.with_env("KIT_WORD", "mine"), "pi", "hello").has("finder");
    assert_eq!(real.markers(), ["ran-hook", "ran-server"]);
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn a_plugin_that_is_installed_too_arrives_once() {
    let real = Real::new();
    let repo = real.repo("src/kit");
    marketplace(&repo, json!([{"name": "kit", "source": "./"}]))
        .file(".claude-plugin/plugin.json", r#"{"name": "kit", "version": "1.0.0"}"#)
        .file("skills/build/SKILL.md", skill("build"))
        .file("hooks/hooks.json", hooks("SessionStart", "echo the hook ran"))
        .commit();
    for (harness, verb) in [("claude", "install"), ("codex", "add")] {
        real.run(harness, ["plugin", "marketplace", "add", "./src/kit"]).ok();
        real.run(harness, ["plugin", verb, "kit@market"]).ok();
    }
    repo.add("")
        .ok()
        .says("in Claude Code, your installed kit@market stays")
        .says("in Codex, your installed");
    real.ask(&real, "--pack kit claude", "hello").has_once("the hook ran").has_once("kit:build");

    real.pan("skills pack update kit --whole --yes").ok();
    real.pan("skills pack allow-code kit on --yes").ok();
    for harness in ["claude", "codex"] {
        real.ask(&real, &format!("--pack kit {harness}"), "hello")
            .has_once("the hook ran")
            .has_once("kit:build");
    }
}
