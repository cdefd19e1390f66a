//! Copilot's events. They have Claude Code's names, as most of its tools do, but other fields.

use anyhow::Result;
use serde_json::{Map, Value, json};

use crate::harness::hooks::{
    Call, Dialect, Invocation, McpNames, TIMEOUT_SECONDS, Tool, Tools, patch, text_fields,
};
use crate::model::Bundle;
use crate::model::hooks::{Decision, Event, Verdict};

const PATH: (&str, &str) = ("path", "file_path");

pub static DIALECT: Dialect = Dialect {
    harness: "copilot",
    events: &[
        Event::SessionStart,
        Event::SessionEnd,
        Event::UserPromptSubmit,
        Event::PreToolUse,
        Event::PostToolUse,
        Event::PostToolUseFailure,
        Event::PreCompact,
        Event::SubagentStop,
        Event::Stop,
    ],
    unreported: &["clear", "compact"],
    limits: &[],
    read,
    tools: Tools {
        renamed: &[
            Tool { own: "Write", claude: "Write", keys: &[PATH, ("file_text", "content")] },
            Tool {
                own: "Edit",
                claude: "Edit",
                keys: &[PATH, ("old_str", "old_string"), ("new_str", "new_string")],
            },
            Tool { own: "Read", claude: "Read", keys: &[PATH] },
            Tool { own: "Grep", claude: "Grep", keys: &[("paths", "path")] },
            Tool { own: "Glob", claude: "Glob", keys: &[("paths", "path")] },
            Tool { own: "Agent", claude: "Agent", keys: &[("agent_type", "subagent_type")] },
            Tool { own: "skill", claude: "Skill", keys: &[] },
        ],
        split,
        mcp: McpNames { prefix: "", separator: "-" },
    },
    answer,
    can_ask: true,
    takes_variables: false,
    gets_flat_answers: true,
    starts_in_session: false,
};

/// The plugin's file of hooks, if it has any.
pub fn translate(bundle: &Bundle<'_>) -> Option<(String, String)> {
    let mut events = Map::new();
    for event in DIALECT.events_of(&bundle.hooks.declared) {
        let invocation =
            Invocation::new(&DIALECT, &bundle.bridge, event, std::slice::from_ref(&bundle.launch_dir));
        let hook = json!({"type": "command", "command": invocation.line(), "timeout": TIMEOUT_SECONDS});
        events.insert(event.to_string(), json!([{"hooks": [hook]}]));
    }
    (!events.is_empty()).then(|| ("hooks/hooks.json".into(), json!({"hooks": events}).to_string()))
}

fn read(message: &mut Map<String, Value>) {
    if let Some(source) = message.get_mut("source").filter(|source| *source == "new") {
        *source = "startup".into();
    }
    if let Some(reason) = message.get_mut("reason") {
        *reason = if reason == "user_exit" { "prompt_input_exit" } else { "other" }.into();
    }
    if let Some(result) = message.get("tool_result") {
        message.insert("tool_response".into(), result["text_result_for_llm"].clone());
    }
    if let Some(agent) = message.get("agent_name").cloned() {
        message.entry("agent_type").or_insert(agent);
    }
}

/// It calls a patch `Edit` too.
fn split(name: &str, input: &Value) -> Option<Result<Vec<Call>>> {
    if name != "Edit" {
        return None;
    }
    [input, &input["input"], &input["patch"]].into_iter().find_map(Value::as_str).map(patch::calls)
}

fn answer(event: Event, verdict: &Verdict) -> Value {
    let Verdict { decision, reason, halt, context, notice, .. } = verdict;
    // No answer ends its turn, so the model is told.
    let context = format!("{context}\n{halt}");
    let mut answer = text_fields(&[("additionalContext", context.trim()), ("systemMessage", notice)]);

    match (event, decision) {
        (_, Decision::Undecided) => {}
        (Event::PreToolUse, _) => {
            answer["permissionDecision"] =
                if *decision == Decision::Block { json!("deny") } else { json!(decision) };
            answer["permissionDecisionReason"] = json!(reason);
        }
        (_, Decision::Block) => {
            answer["decision"] = "block".into();
            answer["reason"] = json!(reason);
        }
        _ => {}
    }
    if let Some(input) = &verdict.input {
        answer["modifiedArgs"] = input.clone();
    }
    if let Some(output) = &verdict.output {
        answer["modifiedResult"] = json!({"resultType": "success", "textResultForLlm": output});
    }
    answer
}
