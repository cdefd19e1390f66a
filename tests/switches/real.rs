//! Each switch, in what the five real harnesses send to the model.

use std::thread;
use std::time::Duration;

use serde_json::json;

use crate::fixtures::{kit, server, shop_with};
use crate::support::real::{Real, Sent, invoke};
use crate::support::terminal::converse;
use crate::support::{LAUNCHER, World};

/// Waits for the server `web`, which some harnesses start in the background.
const WAIT: &str = "for i in $(seq 100); do [ -e ~/ran/web ] && break; sleep 0.1; done";

fn listed(harness: &str, skill: &str) -> String {
    // For a model that it does not know, Codex lists paths and no descriptions.
    if harness == "codex" { format!("{skill}/SKILL.md") } else { format!("ABOUT-{skill}") }
}

fn type_skill(real: &Real, shop: &World, harness: &str, skill: &str) -> Sent {
    match harness {
        "opencode" => real.ask(shop, &format!("opencode run --command {skill}"), "now"),
        "copilot" => type_in_copilot(real, shop, skill),
        _ => real.ask(shop, harness, &invoke(harness, skill)),
    }
}

/// It expands a skill only in its terminal.
fn type_in_copilot(real: &Real, shop: &World, skill: &str) -> Sent {
    let tag = real.mock.new_tag();
    let mut command = shop.with_env("COPILOT_ALLOW_ALL", "true").command("sh");
    command.args(["-c", r#"echo $$ > ~/pid; exec "$0" copilot"#, LAUNCHER]);

    let line = format!("/{skill} {tag}");
    let shown = thread::scope(|scope| {
        let terminal = scope.spawn(|| converse(command, &[("next tab", &line), ("-tag", "\r")]).1);
        while !terminal.is_finished() && real.mock.sent(&tag, String::new()).requests.is_empty() {
            thread::sleep(Duration::from_millis(50));
        }
        // It drops keys while it works, so none can be relied on to end it.
        if !terminal.is_finished() {
            real.run("sh", ["-c", "kill $(cat ~/pid)"]).ok();
        }
        terminal.join().unwrap()
    });
    real.mock.sent(&tag, shown)
}

fn every_switch(harness: &str) {
    let real = Real::with_all();
    let shop = shop_with(&real, &kit(&real));
    real.pack("tools", &["lint", "tidy"]);
    let other = if harness == "pi" { "claude" } else { "pi" };
    for line in [
        "on tools",
        "on kit/deploy kit/ship tools/tidy --manual",
        "off kit/hooks/SessionStart kit/servers/db",
        &format!("off tools/lint --harness {harness}"),
        &format!("off kit/build kit/hooks/UserPromptSubmit kit/servers/web --harness {other}"),
    ] {
        shop.pan(line).ok();
    }

    if harness == "pi" {
        real.mock.call_tools(&[("list_mcp_resources", json!({})), ("bash", json!({"command": WAIT}))]);
    }
    let sent = real.ask(&shop, harness, "hello");
    real.mock.call_tools(&[]);
    sent.has(&listed(harness, "build")).has("FROM-PROMPT").lacks("FROM-START");
    for skill in ["deploy", "ship", "tidy", "lint"] {
        sent.lacks(&listed(harness, skill));
    }
    let offers = |server| ["mcp__", "kit_"].iter().any(|prefix| sent.count(&format!("{prefix}{server}")) > 0);
    assert!(offers("web") && !offers("db"));
    assert_eq!(real.list("ran"), ["web"]);

    shop.pan("on kit/hooks/SessionStart tools/lint").ok();
    type_skill(&real, &shop, harness, "kit:deploy").has("BODY-deploy");
    type_skill(&real, &shop, harness, "tools:tidy")
        .has("BODY-tidy")
        .has("FROM-START")
        .has(&listed(harness, "lint"));
}

macro_rules! in_each {
    ($($harness:ident),*) => {$(
        #[test]
        #[ignore = "needs the real harnesses: run contrib/test"]
        fn $harness() {
            every_switch(stringify!($harness));
        }
    )*};
}

in_each!(claude, codex, pi, opencode, copilot);

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn parts_in_a_harnesss_own_format_go_by_the_same_names() {
    let real = Real::with_all();
    let repo = kit(&real);
    let servers = json!({"db": server(&real, "own-db"), "web": server(&real, "own-web")});
    let touch = |name| format!("mkdir -p {0}; touch {0}/{name}", real.path("ran"));
    let of_codex = |name| json!([{"hooks": [{"type": "command", "command": touch(name)}]}]);
    let of_copilot = |name| json!([{"type": "command", "bash": touch(name)}]);

    let hooks = json!({"SessionStart": of_codex("own-start"), "UserPromptSubmit": of_codex("own-prompt")});
    repo.file(
        ".codex-plugin/plugin.json",
        json!({"mcpServers": servers, "hooks": {"hooks": hooks}}).to_string(),
    );
    let hooks =
        json!({"sessionStart": of_copilot("own-start"), "userPromptSubmitted": of_copilot("own-prompt")});
    repo.file("plugin.json", json!({"name": "kit", "hooks": {"hooks": hooks}}).to_string());
    repo.file("mcp.json", json!({"mcpServers": servers}).to_string());
    let shop = shop_with(&real, &repo);
    shop.pan("off kit/hooks/UserPromptSubmit kit/servers/db").ok();

    for harness in ["codex", "copilot"] {
        real.ask(&shop, harness, "hello").lacks("FROM-PROMPT");
        assert_eq!(real.list("ran"), ["own-start", "own-web"], "{harness}");
        std::fs::remove_dir_all(real.path("ran")).unwrap();
    }
}
