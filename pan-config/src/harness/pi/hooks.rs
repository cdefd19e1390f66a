//! Pi's events, as `relay.js` passes them on.

use anyhow::Result;
use serde_json::{Map, Value};

use crate::harness::hooks::{Call, Dialect, McpNames, Tool, Tools, script};
use crate::model::hooks::Event;

pub static DIALECT: Dialect = Dialect {
    harness: "pi",
    events: &[
        Event::SessionStart,
        Event::SessionEnd,
        Event::UserPromptSubmit,
        Event::PreToolUse,
        Event::PostToolUse,
        Event::PostToolUseFailure,
        Event::Stop,
    ],
    // It loads a skill by reading its file.
    unreported: &["Skill"],
    limits: &[],
    read,
    tools: Tools {
        renamed: &[
            Tool { own: "bash", claude: "Bash", keys: &[] },
            Tool { own: "read", claude: "Read", keys: &[("path", "file_path")] },
            Tool { own: "write", claude: "Write", keys: &[("path", "file_path")] },
            Tool { own: "grep", claude: "Grep", keys: &[("ignoreCase", "-i")] },
            Tool { own: "find", claude: "Glob", keys: &[] },
        ],
        split,
        mcp: McpNames { prefix: "mcp__", separator: "__" },
    },
    answer: script::answer,
    can_ask: true,
    takes_variables: true,
    gets_flat_answers: false,
    starts_in_session: false,
};

fn read(message: &mut Map<String, Value>) {
    if let Some(source) = message.get_mut("source").filter(|source| *source == "new") {
        *source = "clear".into();
    }
    if let Some(reason) = message.get_mut("reason").filter(|reason| *reason != "resume") {
        *reason = if reason == "new" { "clear" } else { "other" }.into();
    }
    // Its tools take a path with `@` before it, and a URL.
    if let Some(Value::String(path)) = message.get_mut("tool_input").and_then(|input| input.get_mut("path")) {
        let bare = path.strip_prefix('@').unwrap_or(path);
        *path = match bare.strip_prefix("file://") {
            Some(encoded) => percent_encoding::percent_decode_str(encoded).decode_utf8_lossy().into_owned(),
            None => bare.to_owned(),
        };
    }
}

/// One `edit` makes several replacements.
fn split(name: &str, input: &Value) -> Option<Result<Vec<Call>>> {
    if name != "edit" {
        return None;
    }
    let edits = input["edits"].as_array().map_or(std::slice::from_ref(input), Vec::as_slice);
    let call =
        |edit: &Value| Call::edit(input["path"].clone(), edit["oldText"].clone(), edit["newText"].clone());
    Some(Ok(edits.iter().map(call).collect()))
}
