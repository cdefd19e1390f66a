//! What the three packs do inside the real harnesses.

use serde_json::{Value, json};

use crate::fakes::{self, variables};
use crate::sageox::{PREFIXES, in_hook, recorded_project};
use crate::support::LAUNCHER;
use crate::support::real::{Real, invoke};

fn bash(command: &str) -> (&'static str, Value) {
    ("Bash", json!({"command": command}))
}

/// Lets the model run any command without being asked.
const CLAUDE: &str = "claude --allowedTools=Bash";

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn sageoxs_hooks_fire_with_their_environment_beside_the_users_own() {
    let real = Real::new();
    let shop = recorded_project(&real, "it's a \"shop\"");
    let hook = |text: &str| json!({"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": format!("echo {text}")}]}]}});
    real.write(".claude/settings.json", hook("USER-HOOK").to_string());
    real.write("own.json", hook("FLAG-HOOK").to_string());
    real.mock.call_tools(&[bash("echo network=$OX_HOST_NETWORK")]);

    let sent = real.ask(&shop, &format!("{CLAUDE} --settings ../own.json"), "hello");
    sent.has("OX-SAW-SessionStart").has("USER-HOOK").has("FLAG-HOOK").has("network=off");
    sent.has("sageox:ox-cli-status").lacks("ox-cli-init");
    shop.launch("claude --continue -p /compact").ok();
    for event in ["SessionStart", "UserPromptSubmit", "PostToolUse", "Stop", "PreCompact", "SessionEnd"] {
        assert_eq!(variables(&real.read(format!("ox/{event}")), PREFIXES), in_hook(&shop), "{event}");
    }

    std::fs::remove_dir_all(real.path("ox")).unwrap();
    real.ask(&shop, &format!("--pack sageox=off {CLAUDE}"), "hello").lacks("network=off").lacks("sageox:");
    assert!(!real.exists("ox"));
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn an_agent_that_claude_starts_elsewhere_inherits_nothing_of_sageox() {
    let real = Real::new();
    let shop = recorded_project(&real, "shop");
    shop.pan("skills pack sageox upload on --project shop").ok();
    real.script("bin/inner", r#"env >"$HOME/inner.env""#);
    real.mock.call_tools(&[bash(&format!("cd && '{LAUNCHER}' --harness claude inner"))]);
    real.ask(&shop, CLAUDE, "hello");
    assert_eq!(variables(&real.read("inner.env"), PREFIXES), [].into());
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn directive_init_is_denied_outside_a_directive_project_and_runs_inside_one() {
    let real = Real::new();
    fakes::deft(&real).add("deft").ok();
    real.script("bin/directive", "touch initialized");
    real.mock.call_tools(&[bash("directive init"), bash("true && directive init")]);
    for (place, is_allowed) in
        [(real.project("blog"), false), (fakes::directive_project(&real, "shop"), true)]
    {
        let sent = real.ask(&place, &format!("--pack deft {CLAUDE}"), "/deft:glossary");
        sent.has("BODY-deft-directive-glossary").has("**Host notice.**");
        assert_eq!(sent.count("has been denied"), if is_allowed { 0 } else { 2 });
        assert_eq!(place.exists(place.dir.join("initialized")), is_allowed);
    }
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn the_kill_switch_reaches_a_bash_call_and_hides_the_pointer_skills() {
    let real = Real::new();
    fakes::deft(&real).add("deft").ok();
    let shop = fakes::directive_project(&real, "shop");
    real.mock.call_tools(&[bash("echo disable=${DEFT_DIRECTIVE_DISABLE:-unset}")]);
    real.ask(&shop, CLAUDE, "hello").has("disable=unset").has("ABOUT-deft-directive-build");
    real.ask(&shop, "codex", "hello").has("deft-directive-swarm");

    shop.pan("skills set --pack deft off --project shop").ok();
    real.ask(&shop, CLAUDE, "hello").has("disable=1").has("ABOUT-house-style").lacks("ABOUT-deft-directive");
    real.ask(&shop, "codex", "hello").lacks("deft-directive-swarm");
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn a_gstack_skill_calls_into_its_render_and_keeps_its_hook() {
    let real = Real::new();
    let repo = fakes::gstack(&real);
    // Claude Code needs the real one.
    std::fs::remove_file(real.path("bin/bash")).unwrap();
    repo.add("gstack").ok();
    let (place, pack) = (real.at("work"), real.path(".overdeck/packs/gstack"));
    let script = format!("{pack}/render/{}/bin/gstack-config", repo.head());
    for harness in ["claude", "codex", "pi"] {
        real.ask(&place, &format!("--pack gstack {harness}"), &invoke(harness, "gstack:review")).has(&script);
    }
    real.mock.call_tools(&[bash(&script)]);
    let sent = real.ask(&place, &format!("--skill gstack/careful {CLAUDE}"), "/gstack:careful");
    sent.has(&format!("CONFIG-OF-{pack}/state"));
    assert_eq!(real.read("careful-hook"), "checked\n");
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn doctor_reads_each_harnesss_version() {
    let real = Real::new();
    let checks = real.pan("doctor --json").ok().json();
    for harness in ["claude", "codex", "pi"] {
        let check = checks.as_array().unwrap().iter().find(|check| check["name"] == harness).unwrap();
        let (version, _) = check["detail"].as_str().unwrap().split_once(" at ").unwrap();
        assert!(check["status"] == "ok" && version.matches('.').count() == 2, "{check}");
    }
}
