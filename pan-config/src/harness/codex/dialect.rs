//! Codex's events, which are close to Claude Code's. It ignores a whole answer for one key that it does not know.

use serde_json::{Value, json};

use crate::harness::hooks::{Dialect, McpNames, Tool, Tools, patch, text_fields};
use crate::model::hooks::{Decision, Event, Verdict};

pub static DIALECT: Dialect = Dialect {
    harness: "codex",
    events: &[
        Event::SessionStart,
        Event::SessionEnd,
        Event::UserPromptSubmit,
        Event::PreToolUse,
        Event::PermissionRequest,
        Event::PostToolUse,
        Event::PreCompact,
        Event::PostCompact,
        Event::SubagentStart,
        Event::SubagentStop,
        Event::Stop,
    ],
    // It reads and searches through its shell, and its provider searches the web.
    unreported: &["Read", "Grep", "Glob", "Skill", "WebFetch", "WebSearch"],
    limits: &[],
    read: |_| {},
    tools: Tools {
        renamed: &[
            Tool { own: "view_image", claude: "Read", keys: &[("path", "file_path")] },
            Tool {
                own: "spawn_agent",
                claude: "Agent",
                keys: &[("message", "prompt"), ("agent_type", "subagent_type")],
            },
        ],
        split: |name, input| {
            (name == "apply_patch").then(|| patch::calls(input["command"].as_str().unwrap_or_default()))
        },
        mcp: McpNames { prefix: "mcp__", separator: "__" },
    },
    answer,
    can_ask: false,
    takes_variables: false,
    gets_flat_answers: false,
    starts_in_session: true,
};

fn answer(event: Event, verdict: &Verdict) -> Value {
    let Verdict { decision, reason, halt, context, notice, .. } = verdict;
    let mut answer = text_fields(&[("systemMessage", notice)]);
    let mut specific = text_fields(&[("additionalContext", context)]);

    match (event, decision) {
        (Event::PreToolUse, Decision::Block) => {
            specific["permissionDecision"] = "deny".into();
            specific["permissionDecisionReason"] = json!(reason);
        }
        // It takes `allow` only with an input, and then still asks by its own rules.
        (Event::PreToolUse, _) if verdict.input.is_some() => {
            specific["permissionDecision"] = "allow".into();
            specific["updatedInput"] = json!(verdict.input);
        }
        (Event::PreToolUse, _) => {}
        (Event::PermissionRequest, Decision::Block) => {
            specific = json!({"decision": {"behavior": "deny", "message": reason}});
        }
        // It would run the input that the hook wanted to replace.
        (Event::PermissionRequest, Decision::Allow) if verdict.input.is_none() => {
            specific = json!({"decision": {"behavior": "allow"}});
        }
        (Event::PermissionRequest, _) => specific = json!({}),
        (Event::PreCompact, Decision::Block) => stop(&mut answer, reason),
        (_, Decision::Block) => block(&mut answer, reason),
        _ if !halt.is_empty() => stop(&mut answer, halt),
        _ => {}
    }
    // After a call, the model gets the reason in place of the output.
    if let Some(output) = &verdict.output {
        block(&mut answer, if output.trim().is_empty() { "(no output)" } else { output });
    }

    if specific != json!({}) {
        specific["hookEventName"] = json!(event);
        answer["hookSpecificOutput"] = specific;
    }
    answer
}

fn block(answer: &mut Value, reason: &str) {
    answer["decision"] = "block".into();
    answer["reason"] = reason.into();
}

fn stop(answer: &mut Value, reason: &str) {
    answer["continue"] = false.into();
    answer["stopReason"] = reason.into();
}
