//! MCP and LSP servers: `{"servers": {name: config}, "bundles": [path or URL]}`.

use serde_json::{Map, Value, json};

use super::part::{NOT_PINNED, Part, command_line};
use crate::model::PartKind;
use crate::skill::Finding;
use crate::store::plugin::declaration::{Declaration, Document, items};

pub const MCP_FILE: &str = ".mcp.json";
const LSP_FILE: &str = ".lsp.json";

pub const MCP: Part = Part {
    kind: PartKind::McpServers,
    keys: &["mcpServers"],
    is_loaded: |path| path == MCP_FILE,
    read: |declaration| read(declaration, MCP_FILE, "mcpServers"),
    describe: |value| describe(value, "MCP server", "from the start"),
    write: |value, output| {
        output.json(MCP_FILE, &json!({"mcpServers": value["servers"]}));
        if !items(&value["bundles"]).is_empty() {
            output.manifest.insert("mcpServers".into(), value["bundles"].clone());
        }
    },
};

pub const LSP: Part = Part {
    kind: PartKind::LspServers,
    keys: &["lspServers"],
    is_loaded: |path| path == LSP_FILE,
    read: |declaration| read(declaration, LSP_FILE, "lspServers"),
    describe: |value| describe(value, "LSP server", "when a file of its kind is written"),
    write: |value, output| output.json(LSP_FILE, &value["servers"]),
};

fn read(declaration: &mut Declaration<'_>, usual: &str, key: &str) -> Option<Value> {
    let is_bundle = |value: &Value| {
        key == "mcpServers"
            && value.as_str().is_some_and(|path| path.ends_with(".mcpb") || path.ends_with(".dxt"))
    };
    let (bundles, declared): (Vec<_>, Vec<_>) =
        declaration.values(key).iter().flat_map(items).cloned().partition(is_bundle);
    let servers = listed(declaration, Some(usual), key, &declared);
    (!servers.is_empty() || !bundles.is_empty()).then(|| json!({"servers": servers, "bundles": bundles}))
}

/// By name: the servers in the file at the `usual` place, and those that the `declared` values hold or name.
pub fn listed(
    declaration: &mut Declaration<'_>,
    usual: Option<&str>,
    key: &str,
    declared: &[Value],
) -> Map<String, Value> {
    let mut servers = Map::new();
    for Document { label, value } in declaration.documents(usual, key, declared) {
        let Some(listed) = value.get(key).unwrap_or(&value).as_object() else {
            declaration.found.skip(&label, "not a map of servers");
            continue;
        };
        for (name, config) in listed {
            if config["command"].is_string() || config["url"].is_string() {
                servers.insert(name.clone(), config.clone());
            } else if name != "$schema" {
                declaration.found.skip(&format!("{label} ({name})"), "a server needs a command or a URL");
            }
        }
    }
    servers
}

pub fn describe(value: &Value, kind: &str, when: &str) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (name, config) in value["servers"].as_object().into_iter().flatten() {
        let remote = if config["url"].is_string() { " [not pinned: it runs elsewhere]" } else { "" };
        let line = command_line(config, &["description", "extensionToLanguage"]);
        findings.push(Finding::new(kind, format!("{name}, {when}: {line}{remote}")));
    }
    for bundle in items(&value["bundles"]).iter().filter_map(Value::as_str) {
        findings.push(Finding::new(kind, format!("{when}: the bundle {bundle} {NOT_PINNED}")));
    }
    findings
}
