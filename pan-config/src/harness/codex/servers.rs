//! A plugin's MCP servers in Codex: an override for each.

use anyhow::Result;
use camino::Utf8Path;
use serde_json::{Map, Value, json};
use toml_edit::Item;

use super::home::CodexHome;
use super::installed;
use super::settings::{CodexSettings, Invoked};
pub(super) use crate::harness::servers::translate;
use crate::harness::servers::{self, Dialect, Entry, Mounted, Naming, Theirs};
use crate::harness::{Draft, arguments};
use crate::model::Mount;
use crate::model::endpoint::{Endpoint, Secret};
use crate::sys::disk;
use crate::text::quoted;

pub const SERVERS: Dialect = Dialect {
    harness: "codex",
    // It puts the tools in a namespace, whose name is held to the limit by itself.
    naming: Naming { is_qualified: false, longest: 59, tool_prefix: |name| format!("mcp__{name}__") },
    can_hide_url: |_| false,
    removes: &[],
};

const KEY: &str = "mcp_servers";

/// The values of the `-c` flags that they need.
pub fn overrides(draft: &mut Draft<'_>, mount: Option<&Mount>) -> Vec<String> {
    let entries = servers::entries(draft, mount, &SERVERS, theirs, write);
    entries.iter().map(|(name, server)| format!("{KEY}.{name}={}", as_toml(server))).collect()
}

fn write(draft: &mut Draft<'_>, mounted: &Mounted<'_>, entry: Entry<'_>) -> Result<Value> {
    let command = &mounted.command;
    let mut server = match entry {
        Entry::Local(local) => {
            json!({"command": command[0], "args": command[1..], "env_vars": mounted.variables(local)?})
        }
        Entry::Remote(endpoint) => remote(draft, mounted, endpoint),
    };

    for (key, value) in mounted.server.settings.iter().filter(|(key, value)| is_setting(key, value)) {
        server[key] = value.clone();
    }
    Ok(server)
}

/// Codex would not start with an unknown key, or with a value of another shape.
fn is_setting(key: &str, value: &Value) -> bool {
    match key {
        "enabled" => value.is_boolean(),
        "startup_timeout_sec" | "tool_timeout_sec" => {
            value.as_f64().is_some_and(|it| (0.0..1e9).contains(&it))
        }
        "enabled_tools" | "disabled_tools" => {
            value.as_array().is_some_and(|all| all.iter().all(Value::is_string))
        }
        _ => false,
    }
}

fn remote(draft: &mut Draft<'_>, mounted: &Mounted<'_>, endpoint: Endpoint) -> Value {
    let mut server = json!({"url": endpoint.url.text});
    let mut stored = Vec::new();
    for (name, value) in endpoint.headers {
        match value.secret {
            None => server["http_headers"][name] = value.text.into(),
            Some(Secret::Environment) => {
                server["env_http_headers"][name] = draft.hand_over(&value.text).into()
            }
            Some(Secret::Store) => stored.push(name),
        }
    }

    if !stored.is_empty() {
        server["http_headers_helper"] = mounted.header_line("headers", &stored).into();
    }
    server
}

fn as_toml(value: &Value) -> String {
    match value {
        Value::String(text) => quoted(text),
        Value::Array(items) => format!("[{}]", items.iter().map(as_toml).collect::<Vec<_>>().join(",")),
        Value::Object(fields) => {
            let fields = fields.iter().map(|(key, value)| format!("{}={}", quoted(key), as_toml(value)));
            format!("{{{}}}", fields.collect::<Vec<_>>().join(","))
        }
        _ => value.to_string(),
    }
}

/// Codex would merge an override into their server of that name, and drop that of an installed plugin for it.
fn theirs(draft: &Draft<'_>, wanted: &[String]) -> Result<Theirs> {
    let given: Vec<_> =
        arguments::values(draft.args, &["-c", "--config"]).iter().filter_map(as_line).collect();
    let invoked = Invoked {
        overrides: &given,
        profile: arguments::last_value(draft.args, &["-p", "--profile"]),
        ignores_user_config: arguments::has_flag(draft.args, &["--ignore-user-config"]),
        // The user may be about to say so.
        trusts_project: true,
    };
    let settings = CodexSettings::load(draft.config_dir, &draft.additions.scope, invoked)?;

    let mut servers = of_installed_plugins(draft)?;
    for name in wanted {
        let spellings = [name.clone(), name.replace('-', "_"), name.replace('_', "-")];
        servers.extend(spellings.into_iter().filter(|name| settings.get(&[KEY, name]).is_some()));
    }

    let text = |keys: &[&str]| settings.get(keys).and_then(Item::as_str);
    let key = text(&["model_provider"]).and_then(|provider| text(&["model_providers", provider, "env_key"]));
    Ok(Theirs { servers, model_keys: key.map(String::from).into_iter().collect() })
}

/// One of the user's overrides as TOML. Codex takes a value that is not TOML as text.
fn as_line(given: &arguments::Given<'_>) -> Option<String> {
    let (key, value) = given.value.to_str()?.split_once('=')?;
    let is_toml = value.trim().parse::<toml_edit::Value>().is_ok();
    Some(format!("{key}={}", if is_toml { value.to_owned() } else { quoted(value.trim()) }))
}

fn of_installed_plugins(draft: &Draft<'_>) -> Result<Vec<String>> {
    let additions = draft.additions;
    let mut names = Vec::new();
    for plugin in installed::among(&CodexHome::at(draft.config_dir), None)? {
        let switched = additions.switched.iter().find(|(key, _)| *key == plugin.key);
        let is_on = switched.map_or(plugin.is_on, |(_, on)| *on) && !additions.replaced.contains(&plugin.key);
        if is_on && let Some(dir) = &plugin.dir {
            names.extend(declared_in(dir)?.into_iter().map(|(name, _)| name));
        }
    }
    Ok(names)
}

fn declared_in(plugin: &Utf8Path) -> Result<Map<String, Value>> {
    // Codex starts no server from a file that is not JSON.
    let read = |file: &str| -> Result<Option<Value>> {
        Ok(disk::read(&plugin.join(file))?
            .map(|content| serde_json::from_slice(&content).unwrap_or_default()))
    };
    let manifest = match read(".codex-plugin/plugin.json")? {
        None => read(".claude-plugin/plugin.json")?,
        own => own,
    };

    let declared = match &manifest.unwrap_or_default()["mcpServers"] {
        Value::Null => read(".mcp.json")?.unwrap_or_default(),
        Value::String(file) => read(file)?.unwrap_or_default(),
        inline => inline.clone(),
    };
    Ok(declared.get("mcpServers").unwrap_or(&declared).as_object().cloned().unwrap_or_default())
}
