//! What the mock model has to say to make each harness do the same thing.

use serde_json::{Value, json};

use crate::support::real::Real;

#[derive(Clone, Copy)]
pub enum Action {
    /// Nothing but to start, take a prompt and stop.
    None,
    /// This line, in which `FILE` stands for the case's file.
    Shell(&'static str),
    /// Creates the file.
    Write,
    /// Replaces `before` with `after` in the file, which it has just created.
    Edit,
    /// The tool `make-file` of the plugin's own server `my-db`.
    Server,
}

/// With the arguments by which it runs every tool unasked.
pub fn unattended(harness: &str) -> &str {
    match harness {
        "claude" => "claude --allowedTools=Bash,Write,Edit,mcp__plugin_kit_my-db",
        "codex" => "codex --dangerously-bypass-approvals-and-sandbox",
        "copilot" => "copilot --allow-all",
        other => other,
    }
}

/// `file` is in the agent's directory.
pub fn calls(real: &Real, harness: &str, action: Action, file: &str) -> Vec<(&'static str, Value)> {
    let path = real.path(file);
    let write = |text: &str| match harness {
        "claude" => ("Write", json!({"file_path": path, "content": text})),
        "codex" => {
            patch(&format!("*** Add File: {file}-first\n+Another file.\n*** Add File: {file}\n+{text}"))
        }
        "pi" => ("write", json!({"path": format!("@./{file}"), "content": text})),
        "opencode" => ("write", json!({"filePath": path, "content": text})),
        _ => ("create", json!({"path": path, "file_text": text})),
    };
    let edit = match harness {
        "claude" => ("Edit", json!({"file_path": path, "old_string": "before", "new_string": "after"})),
        "codex" => patch(&format!("*** Update File: {file}\n@@\n-before\n+after")),
        "pi" => ("edit", json!({"path": file, "edits": [{"oldText": "before", "newText": "after"}]})),
        "opencode" => ("edit", json!({"filePath": path, "oldString": "before", "newString": "after"})),
        _ => ("edit", json!({"path": path, "old_str": "before", "new_str": "after"})),
    };
    let input = json!({"file": path});
    let server = match harness {
        "claude" => ("mcp__plugin_kit_my-db__make-file", input),
        "codex" => ("mcp__my_db.make_file", input),
        "pi" => ("codemode", json!({"code": format!("return await tools.mcp__my_db__make_file({input})")})),
        "opencode" => ("kit_my-db_make-file", input),
        _ => ("kit_my-db-make-file", input),
    };

    match action {
        Action::None => Vec::new(),
        Action::Shell(line) => vec![shell(harness, &line.replace("FILE", file))],
        Action::Write => vec![write("after")],
        Action::Edit => vec![write("before"), edit],
        Action::Server => vec![server],
    }
}

pub fn shell(harness: &str, line: &str) -> (&'static str, Value) {
    match harness {
        "claude" => ("Bash", json!({"command": line})),
        "codex" => ("exec_command", json!({"cmd": line, "login": false})),
        "pi" => ("bash", json!({"command": line})),
        _ => ("bash", json!({"command": line, "description": "Runs it."})),
    }
}

/// Codex turns this command into a call of its own tool, which it offers only to models that it knows.
fn patch(body: &str) -> (&'static str, Value) {
    shell("codex", &format!("apply_patch <<'END'\n*** Begin Patch\n{body}\n*** End Patch\nEND"))
}
