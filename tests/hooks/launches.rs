//! What the preview and `status` say of hooks, and which launches get them.

use serde_json::json;

use crate::fixtures::{allow, command, group, plugin};
use crate::support::World;

#[test]
fn each_hook_that_a_harness_cannot_honour_is_named() {
    let world = World::new();
    let review = json!({"type": "command", "command": "true", "if": "Bash(git push:*)", "asyncRewake": true});
    let events = json!({
        "SessionStart": [group("startup|clear|compact", command("true"))],
        "PreToolUse": [group("Read|Edit", command("true")), group("Bash", json!({"type": "prompt", "prompt": "Safe?"}))],
        "PostToolUse": [group("Bash", review)],
        "Stop": [group("", command("true"))],
        "PreCompact": [group("", command("true"))],
    });
    allow(&world, &plugin(&world, "kit", events), "kit")
        .says("Not in codex")
        .says("PreToolUse hook for Read");

    let prompt = "a PreToolUse prompt hook for Bash of kit";
    let review = "the background run of a PostToolUse hook for Bash(git push:*) of kit";
    let expected = json!({
        "codex": ["a PreToolUse hook for Read of kit", prompt, review],
        "pi": [prompt, review, "a PreCompact hook of kit"],
        "opencode": [prompt, review, "going on under `opencode run` after a Stop hook of kit", "a PreCompact hook of kit"],
        "copilot": ["a SessionStart hook for compact of kit", prompt, review],
    });
    assert_eq!(world.pan("status --json").ok().json()["packs"][0]["losses"], expected);

    // One that arrives in part is on.
    let status = world.pan("status --json").ok().json();
    let row = |event: &str| {
        status["packs"][0]["parts"].as_array().unwrap().iter().find(|it| it["name"] == event).unwrap()
    };
    assert!(row("PostToolUse")["differsIn"].is_null() && row("PostToolUse")["losses"]["pi"].is_array());
    assert_eq!(
        row("PreCompact")["differsIn"],
        json!({"pi": "Pi cannot run it", "opencode": "OpenCode cannot run it"})
    );
}

#[test]
fn a_plugin_whose_hooks_may_read_the_transcript_is_named() {
    let world = World::new();
    let repo = plugin(&world, "kit", json!({"Stop": [group("", command("${CLAUDE_PLUGIN_ROOT}/stop"))]}));
    repo.script("stop", "tail -1 \"$(jq -r .transcript_path)\"");
    allow(&world, &repo, "kit");
    world.pan("status").ok().says("Claude Code's kind of transcript for the hooks of kit");
}

#[test]
fn a_plugin_that_declares_no_hooks_for_codex_gets_none_and_misses_none() {
    let world = World::new();
    let repo = plugin(&world, "kit", json!({"SessionStart": [group("", command("true"))]}));
    repo.file(".codex-plugin/plugin.json", r#"{"name": "kit", "hooks": {}}"#);
    allow(&world, &repo, "kit").never_says("Not in codex");
    world.launch("codex").ok().says("plugins.kit@").never_says("hooks.");
}

#[test]
fn opencode_takes_the_plugin_route_only_for_hooks_that_are_allowed() {
    let world = World::new();
    world.script(
        "bin/opencode",
        r#"[ "$1" = --help ] || echo "$OPENCODE_CONFIG_CONTENT [$npm_config_offline]""#,
    );
    plugin(&world, "kit", json!({"PreToolUse": [group("", command("true"))]})).skill("build").commit();
    world.pan("skills pack add kit src/kit --whole --yes").ok();
    world.pan("skills set --pack kit on").ok();
    world.launch("opencode").ok().never_says("\"plugin\"").says(" []");

    world.pan("skills pack allow-code kit on --yes").ok();
    world.launch("opencode").ok().says("pan-hooks").says("[ true ]");
    world.launch("opencode --pure").ok().warns("hooks not applied").says(" []");
    world.with_env("npm_config_offline", "false").launch("opencode").ok().says("[false]");

    // The user's own plugin may need npm.
    world.write(".config/opencode/opencode.json", r#"{"plugin": ["mine"]}"#);
    world.launch("opencode").ok().says("pan-hooks").says(" []");
}
