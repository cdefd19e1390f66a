//! A harness's tool calls, by Claude Code's names and in its shapes.

use anyhow::Result;
use serde_json::{Value, json};

use crate::harness::servers::{self, McpTool};
use crate::model::Bridged;

pub struct Tools {
    pub renamed: &'static [Tool],
    /// From a tool's name and input: its calls, if it does the work of several of Claude Code's.
    pub split: fn(&str, &Value) -> Option<Result<Vec<Call>>>,
    pub mcp: McpNames,
}

pub struct Tool {
    pub own: &'static str,
    pub claude: &'static str,
    /// The keys of its input that differ: its own, and Claude Code's.
    pub keys: &'static [(&'static str, &'static str)],
}

/// It calls a server's tool `<prefix><server><separator><tool>`.
pub struct McpNames {
    pub prefix: &'static str,
    pub separator: &'static str,
}

#[derive(Clone)]
pub struct Call {
    /// What Claude Code may call the tool, the likeliest first.
    pub names: Vec<String>,
    pub input: Value,
    /// See [`Tool::keys`]. `None` for a part of a call, which no other input can replace.
    keys: Option<&'static [(&'static str, &'static str)]>,
}

impl Tools {
    /// As the hooks of `bridged` know them.
    pub fn calls(&self, name: &str, input: &Value, bridged: &Bridged) -> Result<Vec<Call>> {
        if let Some(calls) = (self.split)(name, input) {
            return calls;
        }
        if let Some(Tool { claude, keys, .. }) = self.renamed.iter().find(|tool| tool.own == name) {
            let input = with_keys(input, keys.iter().copied());
            return Ok(vec![Call { names: vec![(*claude).into()], input, keys: Some(keys) }]);
        }

        let mut call = Call::as_it_is(name, input);
        let names = match servers::names(bridged, name)? {
            Some(ours) => {
                Vec::from(spellings(&ours.tool).map(|tool| McpTool { tool, ..ours.clone() }.in_claude_code()))
            }
            None => self.mcp.in_claude_code(name),
        };
        if !names.is_empty() {
            call.names = names;
        }
        Ok(vec![call])
    }
}

impl McpNames {
    /// What Claude Code may call the tool `name` of one of the user's own servers. Empty if it can be no server's.
    fn in_claude_code(&self, name: &str) -> Vec<String> {
        let Some(name) = name.strip_prefix(self.prefix) else { return Vec::new() };

        // Where the server's name ends is anyone's guess.
        let mut names = Vec::new();
        for (at, _) in name.match_indices(self.separator) {
            let (server, tool) = (&name[..at], &name[at + self.separator.len()..]);
            for server in spellings(server) {
                names.extend(spellings(tool).map(|tool| format!("mcp__{server}__{tool}")));
            }
        }
        names
    }
}

/// Some harnesses write `_` for each `-`.
fn spellings(name: &str) -> [String; 2] {
    [name.to_owned(), name.replace('_', "-")]
}

impl Call {
    pub fn as_it_is(name: &str, input: &Value) -> Self {
        Self { names: vec![name.into()], input: input.clone(), keys: Some(&[]) }
    }

    pub fn part(name: &str, input: Value) -> Self {
        Self { names: vec![name.into()], input, keys: None }
    }

    pub fn edit(path: Value, old: Value, new: Value) -> Self {
        Self::part(
            "Edit",
            json!({"file_path": path, "old_string": old, "new_string": new, "replace_all": false}),
        )
    }

    /// A hook's `updated` input, in the harness's shape. `None` if it has no such shape.
    pub fn own_input(&self, updated: &Value) -> Option<Value> {
        Some(with_keys(updated, self.keys?.iter().map(|&(own, claude)| (claude, own))))
    }
}

fn with_keys<'a>(input: &Value, renames: impl Iterator<Item = (&'a str, &'a str)>) -> Value {
    let mut input = input.clone();
    if let Value::Object(fields) = &mut input {
        for (from, to) in renames {
            if let Some(value) = fields.shift_remove(from) {
                fields.insert(to.into(), value);
            }
        }
    }
    input
}
