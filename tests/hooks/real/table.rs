//! All cases in one run of each harness, and those that need a run of their own.

use serde_json::{Map, Value, json};

use super::agent::{self, unattended};
use super::cases::{self, Case, Outcome};
use crate::fixtures::{allow, command, group, plugin};
use crate::support::LAUNCHER;
use crate::support::real::Real;

/// Runs the script of the case `$1`. Like many real plugins, it writes in its own directory.
const RUN: &str = r#"INPUT=$(cat) FILE=file-$1.txt SAID=SAID-$1
echo "$1" >> "$CLAUDE_PLUGIN_ROOT/log"
case $INPUT in *'"tool_input"'*) case $INPUT in *"$FILE"*) ;; *) exit 0 ;; esac ;; esac
. "$CLAUDE_PLUGIN_ROOT/cases/$1""#;

/// Just enough of MCP for a tool that writes a file.
const SERVER: &str = r#"while read -r line; do
  id=$(printf '%s' "$line" | sed -n 's/.*"id":\("[^"]*"\|[0-9]*\).*/\1/p')
  case $line in
    *'"initialize"'*) result='{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}' ;;
    *'"tools/list"'*) result='{"tools":[{"name":"make-file","description":"Makes it.","inputSchema":{"type":"object","properties":{"file":{"type":"string"}}}}]}' ;;
    *'"tools/call"'*) echo after > "$(printf '%s' "$line" | sed 's/.*"file":"\([^"]*\)".*/\1/')"; result='{"content":[{"type":"text","text":"Made."}]}' ;;
    *) result='{}' ;;
  esac
  [ -z "$id" ] || printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$result"
done"#;

fn add_kit(real: &Real, cases: &[(String, Case)]) {
    let mut events = Map::new();
    for (number, case) in cases {
        let mut hook = command(&format!("sh \"${{CLAUDE_PLUGIN_ROOT}}/run\" {number}"));
        let keys: Map<_, _> = serde_json::from_str(&case.keys.to_string().replace("NUMBER", number)).unwrap();
        hook.as_object_mut().unwrap().extend(keys);
        events.entry(case.event).or_insert(json!([])).as_array_mut().unwrap().push(group(case.matcher, hook));
    }
    let secret = "grep -q SECRET && { echo No secrets. >&2; exit 2; }; exit 0";
    events["UserPromptSubmit"].as_array_mut().unwrap().push(group("", command(secret)));
    let halt = r#"grep -q halt-here && echo '{"continue": false, "stopReason": "Enough."}'; exit 0"#;
    events["PostToolUse"].as_array_mut().unwrap().push(group("Bash", command(halt)));

    let repo = plugin(real, "kit", Value::from(events));
    for (number, case) in cases {
        repo.file(&format!("cases/{number}"), format!("{}\n", case.script));
    }
    let server = json!({"command": "${CLAUDE_PLUGIN_ROOT}/server"});
    repo.file(".mcp.json", json!({"mcpServers": {"my-db": server}}).to_string())
        .file("run", RUN)
        .script("server", SERVER);
    allow(real, &repo, "kit");
}

fn acts_as_the_table_says(harness: &str) {
    let real = Real::with_all();
    let numbered = cases::all().into_iter().enumerate();
    let cases: Vec<_> = numbered.map(|(number, case)| (format!("{number:02}"), case)).collect();
    add_kit(&real, &cases);

    let file = |number: &str| format!("file-{number}.txt");
    let calls =
        cases.iter().flat_map(|(number, case)| agent::calls(&real, harness, case.action, &file(number)));
    let mut calls: Vec<_> = calls.collect();
    real.mock.call_tools(&calls);
    let sent = real.ask(&real, unattended(harness), "hello");
    let text = sent.text();

    let mut differences = Vec::new();
    for (number, case) in &cases {
        let is_done = real.exists(file(number)) && real.read(file(number)).trim() == "after";
        let outcome = Outcome { is_done, is_told: text.contains(&format!("SAID-{number}")) };
        if outcome != case.expected && !case.not_in.contains(&harness) {
            differences.push(format!("{number} {}: {outcome:?}", case.name));
        }
    }
    assert_eq!(differences, [""; 0], "{}", sent.stderr);
    sent.lacks("REPLACED");

    calls.extend(["touch halt-here", "touch went-on"].map(|line| agent::shell(harness, line)));
    real.mock.call_tools(&calls);
    resumes(&real, harness, &cases);
    assert!(real.exists("halt-here"));
    assert_eq!(real.exists("went-on"), ["codex", "copilot"].contains(&harness), "after `continue: false`");

    refuses_a_prompt(&real, harness);
}

/// The plugin has written in its directory by now.
fn resumes(real: &Real, harness: &str, cases: &[(String, Case)]) {
    let words: &[&str] = match harness {
        "codex" => &["exec", "--skip-git-repo-check", "resume", "--last"],
        "opencode" => &["run", "--continue"],
        _ => &["--continue", "-p"],
    };
    let run =
        real.run(LAUNCHER, unattended(harness).split(' ').chain(words.iter().copied()).chain(["once-more"]));
    let sent = real.mock.sent("once-more", run.stderr);

    let said_at = |source| {
        let (number, _) = cases.iter().find(|(_, case)| case.matcher == source).unwrap();
        sent.count(&format!("SAID-{number}"))
    };
    assert_eq!(said_at("resume"), 1, "{}", sent.stderr);
    assert!(said_at("startup") <= 1, "the hook for a new session ran again");
}

fn refuses_a_prompt(real: &Real, harness: &str) {
    let words: &[&str] = match harness {
        "codex" => &["codex", "exec", "--skip-git-repo-check"],
        "opencode" => &["opencode", "run"],
        _ => &[harness, "-p"],
    };
    let run = real.run(LAUNCHER, words.iter().chain(&["A-SECRET"]));
    let said = run.stdout + &run.stderr;
    assert_eq!(real.mock.sent("A-SECRET", String::new()).requests.len(), 0, "{said}");
    // Codex's `exec` prints no hook's words.
    assert!(
        said.contains(if harness == "codex" { "UserPromptSubmit Blocked" } else { "No secrets." }),
        "{said}"
    );
}

/// The first call takes the bridge away.
fn refuses_without_the_bridge(harness: &str) {
    let real = Real::with_all();
    allow(&real, &plugin(&real, "kit", json!({"PreToolUse": [group("Bash", command("true"))]})), "kit");
    let lines = ["rm .overdeck/cache/pan-bridge", "touch unguarded"];
    real.mock.call_tools(&lines.map(|line| agent::shell(harness, line)));

    real.ask(&real, unattended(harness), "hello").has("pan-bridge is missing");
    assert!(!real.exists("unguarded"));
}

macro_rules! in_each {
    ($check:ident: $($harness:ident),*) => {
        mod $check {$(
            #[test]
            #[ignore = "needs the real harnesses: run contrib/test"]
            fn $harness() {
                super::$check(stringify!($harness));
            }
        )*}
    };
}

in_each!(acts_as_the_table_says: claude, codex, pi, opencode, copilot);
in_each!(refuses_without_the_bridge: codex, pi, opencode, copilot);
