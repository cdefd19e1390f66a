//! From a harness's message to what a hook reads on stdin.

use std::io::Read;

use anyhow::{Context, Result};
use camino::{Utf8Component, Utf8Path, Utf8PathBuf};
use serde_json::{Map, Value, json};

use crate::harness::hooks::{Call, Dialect};
use crate::model::hooks::Event;
use crate::sys::env;

pub struct Message {
    pub dialect: &'static Dialect,
    pub event: Event,
    /// By Claude Code's names, but a tool's name and input are still the harness's.
    pub fields: Value,
}

impl Message {
    pub fn read(dialect: &'static Dialect, event: Event, mut stdin: impl Read) -> Result<Self> {
        let mut bytes = Vec::new();
        stdin.read_to_end(&mut bytes)?;
        let mut fields: Map<String, Value> =
            serde_json::from_slice(&bytes).context("the harness's message cannot be read")?;
        (dialect.read)(&mut fields);

        fields.insert("hook_event_name".into(), json!(event));
        fields.entry("permission_mode").or_insert("default".into());
        if !fields.get("transcript_path").is_some_and(Value::is_string) {
            fields.insert("transcript_path".into(), "".into());
        }
        Ok(Self { dialect, event, fields: fields.into() })
    }

    /// Empty if it has no such field.
    pub fn text(&self, field: &str) -> &str {
        self.fields[field].as_str().unwrap_or_default()
    }

    pub fn cwd(&self) -> &Utf8Path {
        self.text("cwd").into()
    }

    /// The input of a hook that knows `call` by `name`.
    pub fn about(&self, call: &Call, name: &str) -> Value {
        let mut input = self.fields.clone();
        input["tool_name"] = name.into();
        input["tool_input"] = call.input.clone();

        if let ("Read" | "Write" | "Edit", Some(path)) = (name, call.input["file_path"].as_str()) {
            input["tool_input"]["file_path"] = absolute(self.cwd(), path).as_str().into();
        }
        if let Some(output) = self.fields["tool_response"].as_str() {
            input["tool_response"] = response(name, &input["tool_input"], output);
        }
        input
    }
}

/// Without `~`, `.` and `..`, so that no spelling of a path gets past a guard.
fn absolute(cwd: &Utf8Path, path: &str) -> Utf8PathBuf {
    let whole = match (path.strip_prefix("~/"), env::variable("HOME")) {
        (Some(rest), Some(home)) => Utf8Path::new(&home).join(rest),
        _ => cwd.join(path),
    };

    let mut plain = Utf8PathBuf::new();
    for component in whole.components() {
        match component {
            Utf8Component::ParentDir => _ = plain.pop(),
            other => plain.push(other),
        }
    }
    plain
}

/// As much of Claude Code's `tool_response` as the tool's input and its output tell.
fn response(name: &str, input: &Value, output: &str) -> Value {
    let path = &input["file_path"];
    match name {
        "Bash" => {
            json!({"stdout": output.trim_end_matches('\n'), "stderr": "", "interrupted": false, "isImage": false})
        }
        "Read" => json!({"type": "text", "file": {"filePath": path, "content": output}}),
        "Write" => json!({"filePath": path, "content": input["content"]}),
        "Edit" => {
            json!({"filePath": path, "oldString": input["old_string"], "newString": input["new_string"]})
        }
        _ if name.starts_with("mcp__") => json!([{"type": "text", "text": output}]),
        _ => output.into(),
    }
}
