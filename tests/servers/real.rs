//! One table of cases for the five real harnesses. Claude Code is the reference.

use serde_json::{Value, json};

use crate::fixtures::{AWKWARD, local, option};
use crate::remote::Remote;
use crate::support::real::{Real, Sent};
use crate::support::{PAN, World};

/// What a plugin writes, and what a server gets for it.
const ANYWHERE: &[(&str, &str)] = &[
    ("${SET}", "mine"),
    ("${SET:-usual}", "mine"),
    ("${UNSET:-usual}", "usual"),
    ("${EMPTY:-usual}", ""),
    ("${UNSET}", "${UNSET}"),
    ("$SET", "$SET"),
    ("${no.name}", "${no.name}"),
    ("${AWKWARD}", AWKWARD),
    (AWKWARD, AWKWARD),
    ("${user_config.region}", "north"),
    ("${user_config.awkward}", AWKWARD),
    ("${user_config.optional}", ""),
    ("${user_config.passed}", "passed on"),
    ("${user_config.token}", "the-token"),
    ("${user_config.token}/${SET}", "the-token/mine"),
    ("${UNSET:-${user_config.region}}", "north"),
];
const IN_A_PROGRAM: &[(&str, &str)] = &[("${NPM_TOKEN}", "of-npm")];
const IN_A_HEADER: &[(&str, &str)] =
    &[("${ANTHROPIC_API_KEY}", ""), ("${NPM_TOKEN:-usual}", ""), ("${UNSET:-${ANTHROPIC_API_KEY}}", "")];

const LONG_NAME: &str = "a-server-with-a-name-that-goes-on-for-much-longer-than-most-do";

fn cases(further: &'static [(&str, &str)]) -> impl Iterator<Item = (usize, (&'static str, &'static str))> {
    ANYWHERE.iter().chain(further).copied().enumerate()
}

fn add_plugins(real: &Real, remote: &Remote) {
    let mut program = local("program");
    for (number, (written, _)) in cases(IN_A_PROGRAM) {
        program["args"].as_array_mut().unwrap().push(format!("arg{number}={written}").into());
        program["env"][format!("CASE_{number}")] = written.into();
    }

    let mut far =
        json!({"type": "http", "url": format!("${{FAR_URL:-{}/usual}}/${{user_config.region}}", remote.url)});
    far["headers"] =
        json!({"Authorization": "Bearer ${user_config.token}", "x-bare": AWKWARD, "x-none": "${EMPTY}"});
    for (number, (written, _)) in cases(IN_A_HEADER) {
        far["headers"][format!("x-case-{number}")] = format!("<{written}>").into();
    }

    let options = json!({
        "region": option(json!({"default": "north"})),
        "awkward": option(json!({"default": AWKWARD})),
        "optional": option(json!({})), "passed": option(json!({})),
        "token": option(json!({"sensitive": true})),
        "needed": option(json!({"required": true})),
    });
    let servers = json!({
        "program": program,
        "far": far,
        "keyed": {"type": "http", "url": format!("{}/keyed?key=${{FAR_KEY}}", remote.url)},
        "needy": {"command": "${CLAUDE_PLUGIN_ROOT}/server", "args": ["needy", "${user_config.needed}"]},
        "docs": local("docs-of-kit"),
        "notes": local("notes-of-kit"),
        LONG_NAME: local("long"),
    });
    real.allow(&real.plugin_with("kit", options, servers));
    real.run("sh", ["-c", r#"echo the-token | "$0" option kit token --global"#, PAN]).ok();
    real.pan("option kit passed --env FOR_KIT --global").ok();
    real.allow(&real.plugin_with("other", json!({}), json!({"docs": local("docs-of-other")})));
}

/// In each harness, the user has a server `notes` of their own.
fn add_own_servers(real: &Real) {
    let program = real.own_server();
    let servers = json!({"mcpServers": {"notes": {"command": program, "args": ["notes-of-user"]}}});
    for file in [".claude.json", ".pi/agent/mcp.json", ".copilot/mcp-config.json"] {
        real.write(file, servers.to_string());
    }

    let table = format!("\n[mcp_servers.notes]\ncommand = {program:?}\nargs = [\"notes-of-user\"]\n");
    real.write(".codex/config.toml", real.read(".codex/config.toml") + &table);
    let settings = json!({"mcp": {"notes": {"type": "local", "command": [program, "notes-of-user"]}}});
    real.write(".config/opencode/opencode.json", settings.to_string());
}

/// Runs every case. Returns what the model was sent, and the launch's record of its servers' names.
fn run_cases(harness: &str, hides_urls: bool) -> (Sent, Value) {
    let (real, remote) = (Real::with_all(), Remote::start());
    add_plugins(&real, &remote);
    add_own_servers(&real);

    let far_url = format!("{}/mine", remote.url);
    let variables = [
        ("SET", "mine"),
        ("EMPTY", ""),
        ("FOR_KIT", "passed on"),
        ("AWKWARD", AWKWARD),
        ("NPM_TOKEN", "of-npm"),
        ("FAR_URL", &far_url),
        ("FAR_KEY", "the-key"),
    ];
    let place = variables.iter().fold(real.at("project"), |place, (name, value)| place.with_env(name, value));
    // Pi starts servers in the background, and waits for them only when a tool needs them.
    if harness == "pi" {
        real.mock.call_tools(&[("list_mcp_resources", json!({})), ("bash", json!({"command": WAIT}))]);
    }
    let sent = real.ask(&place, harness, "hello");
    assert!(!sent.stderr.contains("[launcher] WARNING"), "{}", sent.stderr);

    let started = ["docs-of-kit", "docs-of-other", "long", "notes-of-kit", "notes-of-user", "program"];
    assert_eq!(real.list("seen"), started, "{}", sent.stderr);
    check_program(&place);
    check_remote(&remote, hides_urls);

    let plan = place.plan(harness);
    let record = plan["env"]["PAN_BRIDGE_SERVERS"].as_str().unwrap_or("[]");
    (sent, serde_json::from_str(record).unwrap())
}

const WAIT: &str = "for i in $(seq 300); do [ $(ls ~/seen | wc -l) -ge 6 ] && break; sleep 0.1; done";

fn check_program(place: &World) {
    let seen = place.seen_by("program");
    for (number, (written, expected)) in cases(IN_A_PROGRAM) {
        assert_eq!(seen[&format!("arg{number}")], expected, "the argument {written}");
        assert_eq!(seen[&format!("CASE_{number}")], expected, "the variable {written}");
    }

    assert_eq!([&seen["dir"], &seen["CLAUDE_PROJECT_DIR"]], [place.dir.as_str(); 2]);
    assert!(place.exists(format!("{}/server", seen["CLAUDE_PLUGIN_ROOT"])));
    assert!(place.exists(&seen["CLAUDE_PLUGIN_DATA"]));

    let of_other = place.seen_by("docs-of-other");
    assert!(of_other.values().all(|value| !value.contains("the-token")), "{of_other:?}");
}

fn check_remote(remote: &Remote, hides_urls: bool) {
    let seen = remote.seen();
    let expected = if hides_urls { &["/keyed?key=the-key", "/mine/north"][..] } else { &["/mine/north"] };
    assert_eq!(Vec::from_iter(seen.keys()), expected);

    let headers = &seen["/mine/north"];
    assert_eq!([&headers["authorization"], &headers["x-bare"]], ["Bearer the-token", AWKWARD]);
    for (number, (written, expected)) in cases(IN_A_HEADER) {
        assert_eq!(headers[&format!("x-case-{number}")], format!("<{expected}>"), "the header {written}");
    }
}

/// The names of the tools, and in Codex of their namespaces, that the model was offered.
fn tools(sent: &Sent) -> Vec<String> {
    let tools = sent.requests.iter().filter_map(|request| request["tools"].as_array()).flatten();
    let names = tools.filter_map(|tool| tool["name"].as_str().or(tool["function"]["name"].as_str()));
    names.map(String::from).collect()
}

/// Each of `usual` is offered, nothing is too long, and the launch has told the bridge what its tools start with.
fn check_names((sent, record): (Sent, Value), usual: &[&str]) {
    let tools = tools(&sent);
    for name in usual {
        assert!(tools.iter().any(|tool| tool == name), "no {name} in {tools:?}");
    }
    assert!(tools.iter().all(|tool| tool.len() <= 64), "{tools:?}");

    let servers = record.as_array().unwrap().iter().filter(|server| server["server"] != "needy");
    assert!(servers.clone().count() >= 6, "{record}");
    for server in servers {
        let prefix = server["prefix"].as_str().unwrap().replace('-', "_");
        let is_its = |tool: &String| format!("{}__", tool.replace('-', "_")).starts_with(&prefix);
        assert!(tools.iter().any(is_its), "no {prefix} in {tools:?}");
    }
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn in_claude() {
    let (sent, _) = run_cases("claude", true);
    sent.has("mcp__plugin_kit_far__ask").has("mcp__plugin_other_docs__look_up");
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn in_codex() {
    let usual = ["mcp__far", "mcp__docs", "mcp__other_docs", "mcp__notes", "mcp__kit_notes"];
    check_names(run_cases("codex", false), &usual);
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn in_pi() {
    // It offers the tools to scripts, and does not declare them to the model.
    let (sent, _) = run_cases("pi", false);
    sent.has("mcp__far").has("mcp__docs").has("mcp__other_docs").has("mcp__kit_notes");
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn in_opencode() {
    check_names(run_cases("opencode", true), &["kit_far_ask", "other_docs_look_up_in_every_known_place"]);
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn in_copilot() {
    check_names(run_cases("copilot", true), &["kit_far-ask", "other_docs-look_up_in_every_known_place"]);
}
