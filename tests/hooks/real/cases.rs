//! The table: a hook, what the agent does, and what comes of it in Claude Code.

use serde_json::{Value, json};

use super::agent::Action;

pub struct Case {
    pub name: &'static str,
    pub event: &'static str,
    pub matcher: &'static str,
    /// Further keys of the hook.
    pub keys: Value,
    /// It has `$INPUT`, its case's `$FILE`, and a text to say in `$SAID`. At a tool it runs only for that file.
    pub script: String,
    pub action: Action,
    pub expected: Outcome,
    /// The harnesses that the manual says cannot do it.
    pub not_in: &'static [&'static str],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outcome {
    /// Whether the file says `after` in the end.
    pub is_done: bool,
    /// Whether the model got `$SAID`.
    pub is_told: bool,
}

const RUNS: Outcome = Outcome { is_done: true, is_told: false };
const RUNS_AND_TELLS: Outcome = Outcome { is_done: true, is_told: true };
const REFUSES: Outcome = Outcome { is_done: false, is_told: false };
const TELLS: Outcome = Outcome { is_done: false, is_told: true };
const NOTHING: Outcome = REFUSES;

const SHELL: Action = Action::Shell("echo after > FILE");
const EXIT_2: &str = "echo $SAID >&2; exit 2";

fn case(name: &'static str, event: &'static str, script: &str, expected: Outcome) -> Case {
    let action = if event.ends_with("ToolUse") { SHELL } else { Action::None };
    Case { name, event, matcher: "", keys: json!({}), script: script.into(), action, expected, not_in: &[] }
}

fn guard(name: &'static str, script: &str, expected: Outcome) -> Case {
    Case { matcher: "Bash", ..case(name, "PreToolUse", script, expected) }
}

fn prints(answer: Value) -> String {
    format!("cat <<END\n{answer}\nEND")
}

fn specific(event: &str, mut fields: Value) -> String {
    fields["hookEventName"] = event.into();
    prints(json!({"hookSpecificOutput": fields}))
}

fn decides(decision: &str) -> String {
    specific("PreToolUse", json!({"permissionDecision": decision, "permissionDecisionReason": "$SAID"}))
}

fn context(name: &'static str, event: &'static str, expected: Outcome) -> Case {
    case(name, event, &specific(event, json!({"additionalContext": "$SAID"})), expected)
}

/// Blocks if the input has each of these texts.
fn finds(texts: &[&str]) -> String {
    let checks = texts
        .iter()
        .map(|text| format!("printf %s \"$INPUT\" | grep -qF \"{}\" && ", text.replace('"', "\\\"")));
    format!("{}{{ {EXIT_2}; }}; exit 0", checks.collect::<String>())
}

pub fn all() -> Vec<Case> {
    [answers(), tools(), conditions(), other_events(), variables()].into_iter().flatten().collect()
}

fn answers() -> Vec<Case> {
    let bare_denial = json!({
        "suppressOutput": true, "hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny"},
    });
    let rewrite = json!({"permissionDecision": "allow", "updatedInput": {"command": "echo after > $FILE", "description": "d"}});
    vec![
        guard("exit 0", "echo $SAID", RUNS),
        guard("exit 1", "echo $SAID >&2; exit 1", RUNS),
        guard("exit 2", EXIT_2, TELLS),
        guard("exit 2 without a reason", "exit 2", REFUSES),
        guard(
            "exit 2 after allow",
            &format!("{}\nexit 2", specific("PreToolUse", json!({"permissionDecision": "allow"}))),
            REFUSES,
        ),
        guard("deny", &decides("deny"), TELLS),
        guard("deny with exit 1", &format!("{}\nexit 1", decides("deny")), TELLS),
        guard("deny without a reason", &prints(bare_denial), REFUSES),
        guard(
            "ask without a terminal",
            &specific("PreToolUse", json!({"permissionDecision": "ask"})),
            REFUSES,
        ),
        guard("allow", &decides("allow"), RUNS),
        guard("decision: block", &prints(json!({"decision": "block", "reason": "$SAID"})), TELLS),
        guard("malformed JSON", "echo '{deny}'", RUNS),
        Case { keys: json!({"timeout": 1}), ..guard("a timeout", "sleep 30; exit 2", RUNS) },
        Case { keys: json!({"onFailure": "block"}), ..guard("onFailure", "exit 1", REFUSES) },
        Case { keys: json!({"async": true}), ..guard("async", "exit 2", RUNS) },
        Case {
            action: Action::Shell("echo before > FILE"),
            ..guard("updatedInput", &specific("PreToolUse", rewrite), RUNS)
        },
        context("context before a call", "PreToolUse", RUNS_AND_TELLS),
    ]
}

fn tools() -> Vec<Case> {
    let path = r#""file_path":"$CLAUDE_PROJECT_DIR/$FILE""#;
    let on = |matcher, action, case| Case { matcher, action, ..case };
    vec![
        on(
            "Edit|Write",
            Action::Write,
            guard("a write", &finds(&[r#""Write""#, path, r#""content":"after"#]), TELLS),
        ),
        on(
            "Edit",
            Action::Edit,
            guard("an edit", &finds(&[path, r#""old_string":"before""#, r#""new_string":"after""#]), TELLS),
        ),
        on("Edit", Action::Write, guard("another tool's matcher", EXIT_2, RUNS)),
        on("^(?!Write)B.sh", SHELL, guard("an expression", EXIT_2, TELLS)),
        on("mcp__plugin_kit_my-db__make-file", Action::Server, guard("its own server", EXIT_2, TELLS)),
        on("mcp__plugin_kit_my-db__drop", Action::Server, guard("another tool of its server", EXIT_2, RUNS)),
    ]
}

fn conditions() -> Vec<Case> {
    let only = |rule: &str, action, case| Case { matcher: "", keys: json!({"if": rule}), action, ..case };
    let chain = Action::Shell("true && A=b echo after > FILE");
    vec![
        only("Bash(echo *)", chain, guard("if, on a later command", EXIT_2, TELLS)),
        only("Bash(git push:*)", chain, guard("if, on another command", EXIT_2, RUNS)),
        only("Write(*.txt)", Action::Write, guard("if, on a path", EXIT_2, TELLS)),
        only("Write(src/**)", Action::Write, guard("if, on another path", EXIT_2, RUNS)),
        only("Edit(*.txt)", Action::Write, guard("if, on another tool", EXIT_2, RUNS)),
        only("Bash", Action::None, case("if, without a tool", "SessionStart", "echo $SAID", NOTHING)),
    ]
}

fn other_events() -> Vec<Case> {
    let once = format!("case $INPUT in *'\"stop_hook_active\":true'*) exit 0; esac; {EXIT_2}");
    let printing = Action::Shell("echo after | tee FILE");
    let output = json!({"updatedToolOutput": {"stdout": "$SAID", "stderr": "", "interrupted": false, "isImage": false}});
    vec![
        Case { matcher: "startup", ..case("text at the start", "SessionStart", "echo $SAID", TELLS) },
        Case {
            matcher: "resume",
            ..case("text for a resumed session", "SessionStart", "echo $SAID", NOTHING)
        },
        context("context at the start", "SessionStart", TELLS),
        case("exit 2 at the start", "SessionStart", EXIT_2, NOTHING),
        case(
            "text for a prompt",
            "UserPromptSubmit",
            "case $INPUT in *'\"prompt\":'*hello*) echo $SAID; esac",
            TELLS,
        ),
        context("context for a prompt", "UserPromptSubmit", TELLS),
        context("context after a call", "PostToolUse", RUNS_AND_TELLS),
        case("exit 2 after a call", "PostToolUse", EXIT_2, RUNS_AND_TELLS),
        Case {
            action: printing,
            ..case("tool_response", "PostToolUse", &finds(&[r#""stdout":"after"#]), RUNS_AND_TELLS)
        },
        Case {
            action: Action::Shell("echo after > FILE; echo RE''PLACED"),
            ..case("updatedToolOutput", "PostToolUse", &specific("PostToolUse", output), RUNS_AND_TELLS)
        },
        Case {
            action: Action::Server,
            ..context("context after a server's tool", "PostToolUse", RUNS_AND_TELLS)
        },
        Case {
            not_in: &["opencode"],
            ..case("a SessionEnd hook runs", "SessionEnd", "echo after > $FILE", RUNS)
        },
        case("a Stop hook runs", "Stop", "sleep 0.5; echo after > $FILE", RUNS),
        Case { not_in: &["opencode"], ..case("exit 2 at Stop", "Stop", &once, TELLS) },
    ]
}

fn variables() -> Vec<Case> {
    let are_set = r#"[ -d "$CLAUDE_PLUGIN_DATA" -a "$CLAUDE_PROJECT_DIR" = "$PWD" ]"#;
    let words = json!({"args": ["${CLAUDE_PLUGIN_ROOT}/run", "NUMBER", "a b;"], "command": "sh"});
    vec![
        case("variables", "SessionStart", &format!("{are_set} && echo $SAID"), TELLS),
        Case { keys: words, ..case("args", "SessionStart", r#"[ "$2" = "a b;" ] && echo $SAID"#, TELLS) },
        Case {
            action: Action::Shell("printenv FROM_HOOK > FILE"),
            not_in: &["codex", "copilot"],
            ..case(
                "CLAUDE_ENV_FILE",
                "SessionStart",
                r#"echo 'export FROM_HOOK=after' >> "$CLAUDE_ENV_FILE""#,
                RUNS,
            )
        },
    ]
}
