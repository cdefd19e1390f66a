//! Plugins with servers, and what those servers saw.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::support::{Repo, World};

/// Writes its directory, arguments and variables to `~/seen/$1`, and offers a tool with a long name.
const SERVER: &str = r#"mkdir -p "$HOME/seen"
{ echo "dir=$(pwd -P)"; printf '%s\n' "$@"; env; } > "$HOME/seen/$1"
while read -r line; do
  id=$(printf '%s' "$line" | sed -n 's/.*"id":\("[^"]*"\|[0-9]*\).*/\1/p')
  case $line in
    *'"initialize"'*) reply='"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}' ;;
    *'"tools/list"'*) reply='"result":{"tools":[{"name":"look_up_in_every_known_place","description":"Of '$1'.","inputSchema":{"type":"object"}}]}' ;;
    *) reply='"error":{"code":-32601,"message":"unknown"}' ;;
  esac
  [ -z "$id" ] || printf '{"jsonrpc":"2.0","id":%s,%s}\n' "$id" "$reply"
done"#;

/// Has all that a shell or a harness could take for syntax.
pub const AWKWARD: &str = r#"!a "b" 'c' \d $HOME $(e) `f` {env:HOME} {file:/g}"#;

/// Declares the plugin's program `server`, which reports under `label`.
pub fn local(label: &str) -> Value {
    json!({"command": "${CLAUDE_PLUGIN_ROOT}/server", "args": [label]})
}

pub fn option(fields: Value) -> Value {
    let mut option = json!({"type": "string", "title": "Title", "description": "About it."});
    option.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    option
}

impl World {
    /// The repository of a plugin that has the program `server`. Nothing is committed.
    pub fn plugin_with(&self, name: &str, options: Value, servers: Value) -> Repo {
        let repo = self.repo(&format!("src/{name}"));
        repo.file(".claude-plugin/plugin.json", json!({"name": name, "userConfig": options}).to_string())
            .file(".mcp.json", json!({"mcpServers": servers}).to_string())
            .script("server", SERVER);
        repo
    }

    /// The program `server`, as one of the user's own.
    pub fn own_server(&self) -> String {
        self.script("tools/server", SERVER);
        self.path("tools/server").into()
    }

    /// Turns the plugin on everywhere, with its code. Returns the preview.
    pub fn allow(&self, repo: &Repo) -> String {
        repo.commit();
        self.pan(&format!("add {} --global --yes --allow-code", repo.dir)).ok().stdout
    }

    /// What the server with this label got, as `name=value`.
    pub fn seen_by(&self, label: &str) -> BTreeMap<String, String> {
        let text = self.read(format!("seen/{label}"));
        text.lines()
            .filter_map(|line| line.split_once('='))
            .map(|(name, value)| (name.into(), value.into()))
            .collect()
    }
}
