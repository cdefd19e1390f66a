//! What a plugin declares for one harness alone, in that harness's own format.
//!
//! It takes the place of the same kind of part there. Consents are older than our reading of it, so it can be
//! [withheld](withhold) while the rest of the plugin's code runs.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use super::declaration::{Declaration, items};
use super::parts::{command_line, servers};
use crate::model::{PartKind, Plugin};
use crate::names::path::join;
use crate::skill::Finding;
use crate::store::manifest::CODEX_MANIFEST;

/// The manifest of the Agent Plugins format, which has its servers in [`ROOT_SERVERS`].
pub const ROOT_MANIFEST: &str = "plugin.json";
const ROOT_SERVERS: &str = "mcp.json";

const COPILOT_MANIFESTS: [&str; 3] = [ROOT_MANIFEST, ".plugin/plugin.json", ".github/plugin/plugin.json"];
const COPILOT_HOOKS: [&str; 3] = ["com.github.copilot/hooks/hooks.json", "hooks.json", "hooks/hooks.json"];

type Parts = BTreeMap<PartKind, Value>;

struct Format {
    harness: &'static str,
    title: &'static str,
    /// It is given the plugin with its parts for Claude Code.
    read: fn(&mut Declaration<'_>, &Plugin) -> Parts,
}

const FORMATS: [Format; 2] = [
    Format { harness: "codex", title: "Codex", read: for_codex },
    Format { harness: "copilot", title: "Copilot CLI", read: for_copilot },
];

pub fn read(plugin: &mut Plugin, declaration: &mut Declaration<'_>) {
    for Format { harness, title, read } in FORMATS {
        let parts = read(declaration, plugin);
        for kind in parts.keys().filter(|kind| plugin.parts.contains_key(kind)) {
            let detail = format!("its {} for {title} take the place of those for Claude Code", kind.plural());
            plugin.notes.push(Finding::new(&format!("in {title}"), detail));
        }
        if !parts.is_empty() {
            plugin.own.insert(harness.into(), parts);
        }
    }
    plugin.code.extend(describe(plugin));
}

/// Makes `plugin` what it would be if it declared none.
pub fn withhold(plugin: &mut Plugin) {
    let own = describe(plugin);
    plugin.code.retain(|finding| !own.contains(finding));
    plugin.own.clear();
}

fn describe(plugin: &Plugin) -> Vec<Finding> {
    let mut findings = Vec::new();
    for Format { harness, title, .. } in FORMATS {
        if let Some(part) = plugin.own_part(harness, PartKind::McpServers) {
            findings.extend(servers::describe(part, &format!("MCP server in {title}"), "from the start"));
        }
        let events = plugin.own_part(harness, PartKind::Hooks).and_then(Value::as_object);
        for (event, hooks) in events.into_iter().flatten() {
            let line =
                |hook| format!("on {event}: {}", command_line(&as_command(hook), &["timeoutSec", "comment"]));
            findings.extend(
                items(hooks).iter().map(|hook| Finding::new(&format!("hook in {title}"), line(hook))),
            );
        }
    }
    findings
}

/// With its line under the key by which the prompt knows a command.
fn as_command(hook: &Value) -> Value {
    let mut hook = hook.as_object().cloned().unwrap_or_default();
    hook.retain(|key, value| key != "type" || value != "command");
    if !hook.contains_key("command")
        && let Some(line) = hook.shift_remove("bash")
    {
        hook.insert("command".into(), line);
    }
    hook.into()
}

/// Its hooks for Codex are in Claude Code's format, and are read with those.
fn for_codex(declaration: &mut Declaration<'_>, plugin: &Plugin) -> Parts {
    let Some(manifest) = declaration.load(CODEX_MANIFEST) else { return Parts::new() };
    let declared = items(&manifest.value["mcpServers"]);

    let usual = declared.is_empty().then_some(servers::MCP_FILE);
    let listed = servers::listed(declaration, usual, "mcpServers", declared);
    if listed.is_empty() || is_shared(&listed, plugin) {
        return Parts::new();
    }
    Parts::from([(PartKind::McpServers, json!({"servers": listed}))])
}

fn for_copilot(declaration: &mut Declaration<'_>, plugin: &Plugin) -> Parts {
    let manifest = COPILOT_MANIFESTS.iter().find_map(|file| declaration.load(file)).map(|file| file.value);

    let mut parts = Parts::new();
    if let Some(manifest) = &manifest {
        let mut listed = copilot_servers(declaration, manifest);
        if !listed.is_empty() && !is_shared(&listed, plugin) {
            for config in listed.values_mut().filter(|config| config["command"].is_string()) {
                // It starts a plugin's server in the plugin's directory.
                config["cwd"] = config.get("cwd").cloned().unwrap_or(".".into());
            }
            parts.insert(PartKind::McpServers, json!({"servers": listed}));
        }
    }

    let events = copilot_hooks(declaration, manifest.as_ref());
    if !events.is_empty() {
        parts.insert(PartKind::Hooks, events.into());
    }
    parts
}

fn copilot_servers(declaration: &mut Declaration<'_>, manifest: &Value) -> Map<String, Value> {
    let has = |file| declaration.tree.is_file(&join(declaration.root, file));
    let (usual, declared) = if has(ROOT_MANIFEST) && has(ROOT_SERVERS) {
        (Some(ROOT_SERVERS), &[][..])
    } else if has(servers::MCP_FILE) {
        (Some(servers::MCP_FILE), &[][..])
    } else {
        (None, items(&manifest["mcpServers"]))
    };
    servers::listed(declaration, usual, "mcpServers", declared)
}

fn copilot_hooks(declaration: &mut Declaration<'_>, manifest: Option<&Value>) -> Map<String, Value> {
    let declared = manifest.map_or(&[][..], |manifest| items(&manifest["hooks"]));
    let usual =
        COPILOT_HOOKS.into_iter().find(|file| declaration.tree.is_file(&join(declaration.root, file)));

    let mut events = Map::new();
    for document in declaration.documents(usual.filter(|_| declared.is_empty()), "hooks", declared) {
        let listed = document.value.get("hooks").unwrap_or(&document.value);
        for (event, hooks) in listed.as_object().into_iter().flatten() {
            // Claude Code's format has groups here. Cursor's has `command`, and no manifest of Copilot's.
            let is_its = |hook: &&Value| {
                hook.is_object()
                    && hook["hooks"].is_null()
                    && (manifest.is_some() || hook["bash"].is_string())
            };
            for hook in items(hooks).iter().filter(is_its) {
                let so_far = events.entry(event).or_insert(Value::Null);
                *so_far = [items(so_far), std::slice::from_ref(hook)].concat().into();
            }
        }
    }
    events
}

/// Whether they are the servers that Claude Code gets, and mean the same in both.
fn is_shared(listed: &Map<String, Value>, plugin: &Plugin) -> bool {
    const OWN_KEYS: [&str; 5] =
        ["cwd", "env_vars", "bearer_token_env_var", "http_headers", "env_http_headers"];
    let is_particular = |config: &Value| {
        OWN_KEYS.iter().any(|key| config.get(key).is_some()) || config.to_string().contains("${PLUGIN_")
    };

    let of_claude_code = plugin.parts.get(&PartKind::McpServers).and_then(|part| part["servers"].as_object());
    of_claude_code == Some(listed) && !listed.values().any(is_particular)
}
