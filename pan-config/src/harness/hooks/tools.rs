//! A harness's tool calls, by Claude Code's names and in its shapes.

use anyhow::Result;
use serde_json::{Value, json};

use crate::model::Plugin;
use crate::model::servers::Servers;
use crate::names::plain_name;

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
    /// Whether our name for a server starts with its plugin's.
    pub has_plugin: bool,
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
    /// As the hooks of `plugin` know them.
    pub fn calls(&self, name: &str, input: &Value, plugin: &Plugin) -> Result<Vec<Call>> {
        if let Some(calls) = (self.split)(name, input) {
            return calls;
        }
        if let Some(Tool { claude, keys, .. }) = self.renamed.iter().find(|tool| tool.own == name) {
            let input = with_keys(input, keys.iter().copied());
            return Ok(vec![Call { names: vec![(*claude).into()], input, keys: Some(keys) }]);
        }

        let mut call = Call::as_it_is(name, input);
        let names = self.mcp.in_claude_code(name, plugin);
        if !names.is_empty() {
            call.names = names;
        }
        Ok(vec![call])
    }
}

impl McpNames {
    /// What Claude Code may call the tool `name`. Empty if that is no server's.
    fn in_claude_code(&self, name: &str, plugin: &Plugin) -> Vec<String> {
        let Some(name) = name.strip_prefix(self.prefix) else { return Vec::new() };
        // Some harnesses write `_` for each `-`.
        let folded = |text: &str| text.replace('-', "_");
        let spellings = |text: &str| [text.to_owned(), text.replace('_', "-")];

        let mut readings = Vec::new();
        for (at, _) in name.match_indices(self.separator) {
            readings.push((&name[..at], &name[at + self.separator.len()..]));
        }

        let mut names = Vec::new();
        for own in Servers::of(plugin).declared {
            let mut ours = plain_name(&own.name);
            if self.has_plugin {
                ours = format!("{}_{ours}", plain_name(&plugin.name));
            }
            let in_claude_code = format!("plugin_{}_{}", identifier(&plugin.name), identifier(&own.name));
            for (_, tool) in readings.iter().filter(|(server, _)| folded(server) == folded(&ours)) {
                names.extend(spellings(tool).map(|tool| format!("mcp__{in_claude_code}__{tool}")));
            }
        }
        if !names.is_empty() {
            return names;
        }

        // Where the name of somebody else's server ends is anyone's guess.
        for (server, tool) in readings {
            for server in spellings(server) {
                names.extend(spellings(tool).map(|tool| format!("mcp__{server}__{tool}")));
            }
        }
        names
    }
}

fn identifier(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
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
