//! A plugin's MCP servers in Pi.

use anyhow::{Context, Result};
use serde_json::{Map, Value, json};

use crate::error::Hint;
use crate::harness::Draft;
pub(super) use crate::harness::servers::translate;
use crate::harness::servers::{self, Dialect, Entry, Mounted, Naming, Theirs};
use crate::model::Mount;
use crate::model::endpoint::Secret;
use crate::sys::disk;

pub const SERVERS: Dialect = Dialect {
    harness: "pi",
    // It cuts a tool's name by itself, and leaves this much of the server's.
    naming: Naming { is_qualified: false, longest: 48, tool_prefix: |name| format!("mcp__{name}__") },
    can_hide_url: |_| false,
    removes: &[],
};

/// By name.
pub fn for_launch(draft: &mut Draft<'_>, mount: Option<&Mount>) -> Map<String, Value> {
    servers::entries(draft, mount, &SERVERS, theirs, write).into_iter().collect()
}

fn write(draft: &mut Draft<'_>, mounted: &Mounted<'_>, entry: Entry<'_>) -> Result<Value> {
    let Entry::Remote(endpoint) = entry else {
        return Ok(json!({"command": mounted.command[0], "args": mounted.command[1..]}));
    };

    let mut headers = Map::new();
    for (name, value) in endpoint.headers {
        // Pi fills in variables, and runs a value that starts with `!` as a command.
        let written = match value.secret {
            None => value.text.replace('$', "$$").replace('!', "$!"),
            Some(Secret::Environment) => format!("${{{}}}", draft.hand_over(&value.text)),
            Some(Secret::Store) => format!("!{}", mounted.header_line("header", std::slice::from_ref(&name))),
        };
        headers.insert(name, written.into());
    }
    Ok(json!({"url": endpoint.url.text, "headers": headers}))
}

/// A server in one of these files would take the place of ours.
fn theirs(draft: &Draft<'_>, _wanted: &[String]) -> Result<Theirs> {
    let mut servers = Vec::new();
    for file in [draft.config_dir.join("mcp.json"), draft.additions.scope.dir.join(".pi/mcp.json")] {
        let Some(text) = disk::read_lossy(&file)? else { continue };
        let parsed = jsonc_parser::parse_to_serde_value::<Value>(&text, &Default::default());
        let settings = parsed.with_context(|| format!("cannot read {file}")).hint("correct that file")?;
        servers.extend(settings["mcpServers"].as_object().into_iter().flat_map(Map::keys).cloned());
    }
    Ok(Theirs { servers, ..Theirs::default() })
}
