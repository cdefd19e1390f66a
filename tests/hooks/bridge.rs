//! The bridge by itself, with messages that a mock model cannot make a harness send.

use camino::Utf8PathBuf;
use serde_json::{Value, json};

use crate::fixtures::{allow, command, group, plugin};
use crate::support::{Run, World};

/// A machine after a launch of `harness`.
struct Launched {
    world: World,
    harness: &'static str,
    launch_dirs: Vec<Utf8PathBuf>,
}

impl Launched {
    /// With a plugin for each of `events`.
    fn with(harness: &'static str, events: &[Value]) -> Self {
        let world = World::new();
        for (number, events) in events.iter().enumerate() {
            let name = format!("kit{number}");
            allow(&world, &plugin(&world, &name, events.clone()), &name);
        }
        Self::of(world, harness)
    }

    fn of(world: World, harness: &'static str) -> Self {
        world.script(&format!("bin/{harness}"), "");
        world.launch(harness).ok().silently();

        let records = world.run("find", [world.path(".overdeck").as_str(), "-name", "bridged.json"]).ok();
        let launch_dirs = records.stdout.lines().map(|file| Utf8PathBuf::from(file).parent().unwrap().into());
        Self { launch_dirs: launch_dirs.collect(), world, harness }
    }

    fn answer_to_text(&self, event: &str, message: &str) -> Value {
        self.world.write("message", message);
        let mut bridge = self.world.command(self.world.path(".overdeck/cache/pan-bridge"));
        bridge.args(["hook", self.harness, event]).args(&self.launch_dirs);
        Run::of(bridge.stdin(std::fs::File::open(self.world.path("message")).unwrap())).ok().json()
    }

    fn answer(&self, event: &str, mut message: Value) -> Value {
        message["cwd"] = json!(self.world.dir);
        self.answer_to_text(event, &message.to_string())
    }

    fn before(&self, tool: &str, input: Value) -> Value {
        self.answer("PreToolUse", json!({"tool_name": tool, "tool_input": input}))
    }
}

fn guard(matcher: &str, line: &str) -> Value {
    json!({"PreToolUse": [group(matcher, command(line))]})
}

fn answering(fields: Value) -> String {
    format!("echo '{}'", json!({"hookSpecificOutput": fields}))
}

const PATCH: &str = "*** Begin Patch
*** Add File: sub/../new
+one
+two
*** Update File: old
*** Move to: moved
@@ fn main
 *** Add File: mere-context
-was
+is
*** Delete File: /gone
*** End Patch";

#[test]
fn each_file_of_a_patch_is_checked_in_each_harness_that_has_patches() {
    for (harness, tool, input) in [
        ("codex", "apply_patch", json!({"command": PATCH})),
        ("opencode", "apply_patch", json!({"patchText": PATCH})),
        ("copilot", "Edit", json!({"input": PATCH})),
        ("copilot", "Edit", json!(PATCH)),
    ] {
        let launched = Launched::with(harness, &[guard("Edit|Write", "cat >> seen")]);
        launched.before(tool, input);

        let world = &launched.world;
        let seen: Vec<Value> = world.read("seen").lines().map(|line| line.parse().unwrap()).collect();
        let seen: Vec<_> =
            seen.iter().map(|input| json!([input["tool_name"], input["tool_input"]])).collect();
        let write = |file, text| json!(["Write", {"file_path": world.path(file), "content": text}]);
        let edit = |file, old, new| json!(["Edit", {"file_path": world.path(file), "old_string": old, "new_string": new, "replace_all": false}]);
        let expected = [
            write("new", "one\ntwo\n"),
            edit("old", "*** Add File: mere-context\nwas", "*** Add File: mere-context\nis"),
            write("moved", "*** Add File: mere-context\nis\n"),
            edit("/gone", "", ""),
        ];
        assert_eq!(seen, expected, "{harness}");
    }
}

#[test]
fn a_patch_is_allowed_only_if_all_of_it_is_and_is_never_rewritten() {
    let allows = guard("Write", &answering(json!({"permissionDecision": "allow"})));
    let launched = Launched::with("copilot", &[allows]);
    assert_eq!(launched.before("Edit", json!("*** Add File: a\n+b"))["permissionDecision"], "allow");
    assert_eq!(launched.before("Edit", json!(PATCH)), json!({}));
    assert_eq!(launched.before("Edit", json!("no patch"))["permissionDecision"], "deny");

    let rewrites = guard("Write", &answering(json!({"updatedInput": {"file_path": "/b", "content": "c"}})));
    let launched = Launched::with("copilot", &[rewrites]);
    assert_eq!(launched.before("Edit", json!(PATCH))["permissionDecision"], "deny");
    assert_eq!(
        launched.before("Write", json!({"path": "a"}))["modifiedArgs"],
        json!({"path": "/b", "file_text": "c"})
    );
}

#[test]
fn the_strictest_verdict_of_all_plugins_stands() {
    let says = |matcher, word: &str| {
        guard(matcher, &answering(json!({"permissionDecision": word, "permissionDecisionReason": word})))
    };
    let launched =
        Launched::with("pi", &[says("", "allow"), says("Write", "deny"), says("Write|Read", "ask")]);
    for (tool, decision, reason) in
        [("bash", "allow", "allow"), ("read", "ask", "ask"), ("write", "block", "deny")]
    {
        let verdict = launched.before(tool, json!({}));
        assert_eq!([&verdict["decision"], &verdict["reason"]], [decision, reason]);
    }
}

#[test]
fn a_guard_on_the_users_server_or_on_the_harnesss_own_name_holds() {
    for (harness, matcher, tool, input) in [
        ("copilot", "mcp__my-hub__.*", "my-hub-delete-repo", json!({})),
        ("opencode", "mcp__my_hub__delete_repo", "my_hub_delete_repo", json!({})),
        ("pi", "mcp__my-hub__delete-repo", "mcp__my_hub__delete_repo", json!({})),
        ("codex", "^apply_patch$", "apply_patch", json!({"command": PATCH})),
    ] {
        let launched = Launched::with(harness, &[guard(matcher, "echo Never. >&2; exit 2")]);
        assert_eq!(launched.before(tool, input).to_string().matches("Never.").count(), 1, "{harness}");
        assert!(!launched.before("other", json!({})).to_string().contains("Never."), "{harness}");
    }
}

#[test]
fn a_guard_that_cannot_be_run_refuses_and_says_why() {
    let hook = [group("", command("true"))];
    let mut launched = Launched::with("pi", &[json!({"PreToolUse": hook, "Stop": hook})]);
    let refuses = |verdict: Value, why: &str| {
        assert_eq!(verdict["decision"], "block");
        assert!(verdict["reason"].as_str().unwrap().contains(why), "{verdict}");
    };
    assert_eq!(launched.before("bash", json!({}))["decision"], "undecided");
    refuses(launched.answer_to_text("PreToolUse", "[1"), "message cannot be read");

    launched.world = launched.world.with_env("TMPDIR", "/nowhere");
    refuses(launched.before("bash", json!({})), "check TMPDIR");

    launched.world.write(launched.launch_dirs[0].join("bridged.json").as_str(), "{");
    refuses(launched.before("bash", json!({})), "is damaged; run pan");
    let at_stop = launched.answer("Stop", json!({}));
    assert_eq!(at_stop["decision"], "undecided");
    assert!(at_stop["notice"].as_str().unwrap().contains("is damaged"));
}

#[test]
fn an_agent_is_sent_back_eight_times_at_most_and_never_against_a_halt() {
    let blocks = json!({"Stop": [group("", command("exit 2"))]});
    let launched = Launched::with("pi", std::slice::from_ref(&blocks));
    assert_eq!(launched.answer("Stop", json!({"blocked_stops": 7}))["decision"], "block");
    assert_eq!(launched.answer("Stop", json!({"blocked_stops": 8}))["decision"], "undecided");

    let halts = json!({"Stop": [group("", command(r#"echo '{"continue": false}'"#))]});
    let answer = Launched::with("codex", &[blocks, halts]).answer("Stop", json!({}));
    assert_eq!([&answer["continue"], &answer["decision"]], [&json!(false), &Value::Null]);
}

#[test]
fn codex_is_answered_at_a_permission_request_and_told_of_lost_variables() {
    let denies = answering(json!({"decision": {"behavior": "deny", "message": "No."}}));
    let exports = command(r#"echo 'export COLOUR=red' >> "$CLAUDE_ENV_FILE""#);
    let events =
        json!({"PermissionRequest": [group("Bash", command(&denies))], "SessionStart": [group("", exports)]});
    let launched = Launched::with("codex", &[events]);

    let answer = launched.answer("PermissionRequest", json!({"tool_name": "Bash", "tool_input": {}}));
    assert_eq!(answer["hookSpecificOutput"]["decision"], json!({"behavior": "deny", "message": "No."}));
    let answer = launched.answer("SessionStart", json!({"source": "startup"}));
    assert!(answer["systemMessage"].as_str().unwrap().contains("sets COLOUR in"), "{answer}");
}

#[test]
fn an_option_reaches_a_hook_as_text_and_never_a_line_of_shell() {
    let words = json!({"type": "command", "command": "echo", "args": ["${user_config.colour}"]});
    let hooks =
        [words, command(r#"echo "$CLAUDE_PLUGIN_OPTION_COLOUR""#), command("echo ${user_config.colour}")];
    let world = World::new();
    let repo = plugin(&world, "kit", json!({"SessionStart": [{"hooks": hooks}]}));
    let manifest = json!({"name": "kit", "userConfig": {"colour": {"type": "string", "title": "Colour", "description": "Any."}}});
    repo.file(".claude-plugin/plugin.json", manifest.to_string());
    allow(&world, &repo, "kit").says("a SessionStart hook of kit");
    world.run(crate::support::PAN, ["option", "kit", "colour", "$(echo red)", "--global"]).ok();
    let verdict = Launched::of(world, "pi").answer("SessionStart", json!({"source": "startup"}));
    assert_eq!([&verdict["context"], &verdict["notice"]], ["$(echo red)\n$(echo red)", ""]);
}
