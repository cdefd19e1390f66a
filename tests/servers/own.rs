//! What a plugin declares for Codex or Copilot CLI alone, in that harness's own format.

use serde_json::{Value, json};

use crate::fixtures::local;
use crate::remote::Remote;
use crate::support::real::Real;
use crate::support::{Repo, World};

/// Has the server `db` for each of three harnesses, and hooks for two.
fn kit(world: &World, far_url: &str) -> Repo {
    let repo = world.plugin_with("kit", json!({}), json!({"db": local("of-claude")}));
    let of_codex = json!({
        "db": {"command": "./server", "args": ["of-codex"], "cwd": ".", "env_vars": ["DB_USER"], "tool_timeout_sec": 9},
        "far": {"url": far_url, "bearer_token_env_var": "DB_USER", "env_http_headers": {"x-key": "MOCK_KEY"}},
    });
    let of_copilot = json!({"db": {"type": "stdio", "command": "./server", "args": ["of-copilot", "root=${PLUGIN_ROOT}"]}});
    let group = json!({"hooks": [{"type": "command", "command": "touch ~/ran-hook-of-claude"}]});
    let hook = json!({"type": "command", "bash": r#"./greet "${PLUGIN_ROOT}""#});

    repo.file(".codex-plugin/plugin.json", r#"{"name": "kit", "mcpServers": "./codex.json"}"#)
        .file("codex.json", json!({"mcpServers": of_codex}).to_string())
        .file("plugin.json", r#"{"name": "kit"}"#)
        .file("mcp.json", json!({"mcpServers": of_copilot}).to_string())
        .file("hooks/hooks.json", json!({"hooks": {"SessionStart": [group]}}).to_string())
        .file("hooks.json", json!({"version": 1, "hooks": {"sessionStart": [hook]}}).to_string())
        .script(
            "greet",
            r#"[ -x "$1/greet" ] && [ "$1" = "$PLUGIN_ROOT" ] && echo '{"additionalContext": "Ahoy."}'"#,
        );
    repo
}

const FAR_URL: &str = "https://far.example/mcp";

/// What the last release that did not show them stored as the consent to [`kit`].
const EARLIER_CONSENT: &str = "1a92187236e8e732a679fd21540db56740571dfda38030162f150bd36d83d719";

fn with_earlier_consent() -> (World, Repo) {
    let world = World::new();
    world.script("bin/copilot", r#"[ "$1" = --help ] || printf '%s\0' "$@""#);
    let repo = kit(&world, FAR_URL);
    world.allow(&repo);

    let config = world.read(".overdeck/config.yaml");
    let today = config.lines().find_map(|line| line.trim().strip_prefix("allow_code: ")).unwrap();
    world.write(".overdeck/config.yaml", config.replace(today.trim_matches(['"', '\'']), EARLIER_CONSENT));
    (world, repo)
}

/// Which of its declarations Codex and Copilot CLI get: `true` for their own.
fn gets_own(world: &World) -> [bool; 3] {
    let overrides = world.launch("codex").ok().values_of("-c");
    assert!(overrides.iter().any(|line| line.starts_with("mcp_servers.db=")), "{overrides:?}");

    world.run("rm", ["-rf", "seen"]).ok();
    world.start("kit_db").ok();
    let plugins = world.launch("copilot").ok().values_of("--plugin-dir");
    [
        overrides.iter().any(|line| line.starts_with("mcp_servers.far=")),
        world.list("seen") == ["of-copilot"],
        plugins.iter().any(|dir| world.exists(format!("{dir}/hooks.json"))),
    ]
}

#[test]
fn the_prompt_shows_them_and_nothing_runs_before_consent() {
    let world = World::new();
    world.script("bin/copilot", "true");
    kit(&world, FAR_URL)
        .commit()
        .add("--whole --full")
        .ok()
        .says(
            r#"MCP server in Codex: db, from the start: ./server of-codex {"cwd":".","env_vars":["DB_USER"]"#,
        )
        .says("MCP server in Copilot CLI: db, from the start: ./server of-copilot")
        .says(r#"hook in Copilot CLI: on sessionStart: ./greet "${PLUGIN_ROOT}""#)
        .never_says("left out");

    for harness in ["codex", "copilot"] {
        let args = world.plan(&format!("--pack kit {harness}"))["args"].to_string();
        assert!(!args.contains("mcp") && !args.contains("--plugin-dir"), "{args}");
    }
}

#[test]
fn an_earlier_consent_covers_what_it_did_and_no_more() {
    let (world, _) = with_earlier_consent();
    assert_eq!(gets_own(&world), [false; 3]);

    world.pan("skills pack update kit --yes").ok();
    assert_eq!(gets_own(&world), [false; 3]);

    world.pan("skills pack allow-code kit on --yes").ok().says("MCP server in Codex");
    assert_eq!(gets_own(&world), [true; 3]);
}

#[test]
fn an_update_does_not_widen_an_earlier_consent() {
    let (world, repo) = with_earlier_consent();
    repo.file("README.md", "Prose.").commit();
    world.pan("skills pack update kit --yes").ok();
    assert!(!world.plan("codex")["args"].to_string().contains("mcp_servers.far"));
}

#[test]
fn a_consent_lasts_until_one_of_them_changes() {
    let (world, repo) = with_earlier_consent();
    world.pan("skills pack allow-code kit on --yes").ok();
    repo.file("README.md", "Prose.").commit();
    world.pan("skills pack update kit --yes").ok();
    assert_eq!(gets_own(&world), [true; 3]);

    repo.file("mcp.json", r#"{"mcpServers": {"db": {"command": "other"}}}"#).commit();
    world.pan("skills pack update kit --yes").ok();
    assert_eq!(world.servers_of_copilot(), Value::Null);
}

#[test]
fn a_plugin_for_copilot_alone_has_code_to_allow() {
    let world = World::new();
    world.script("bin/copilot", r#"[ "$1" = --help ] || printf '%s\0' "$@""#);
    let repo = world.repo("src/solo");
    repo.file("plugin.json", r#"{"name": "solo"}"#)
        .file("mcp.json", r#"{"mcpServers": {"db": {"command": "cat", "args": ["note"]}}}"#)
        .file("note", "From its own directory.");

    world.allow(&repo);
    world.start("solo_db").ok().says("From its own directory.");
}

mod real {
    use super::*;

    #[test]
    #[ignore = "needs the real harnesses: run contrib/test"]
    fn codex_and_copilot_run_their_own() {
        let (real, remote) = (Real::with_all(), Remote::start());
        real.allow(&kit(&real, &format!("{}/far", remote.url)));
        let place = real.at("project").with_env("DB_USER", "me");

        real.ask(&place, "copilot", "hello").has("Ahoy.");
        assert!(!real.exists("ran-hook-of-claude"));
        let seen = real.seen_by("of-copilot");
        assert_eq!([&seen["root"], &seen["PLUGIN_ROOT"]], [&seen["dir"]; 2]);

        real.ask(&place, "codex", "hello").has("Of of-codex.");
        let seen = real.seen_by("of-codex");
        assert_eq!([&seen["dir"], &seen["DB_USER"]], [&seen["CLAUDE_PLUGIN_ROOT"], "me"]);
        let headers = &remote.seen()["/far"];
        assert_eq!([&headers["authorization"], &headers["x-key"]], ["Bearer me", ""]);

        assert_eq!(real.list("seen"), ["of-codex", "of-copilot"]);
    }
}
