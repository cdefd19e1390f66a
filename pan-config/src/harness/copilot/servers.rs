//! A plugin's MCP servers in Copilot.

use serde_json::{Map, Value, json};

use crate::harness::Draft;
use crate::harness::servers::{Dialect, Header};
use crate::model::program::{Piece, Template};
use crate::model::{Bundle, Mount, Translation};

pub const SERVERS: Dialect =
    Dialect { local: |script, _| json!({"command": "sh", "args": [script]}), remote };

pub const MCP_CONFIG: &str = "--additional-mcp-config";
/// Not in the plugin, where a server would start in the plugin's directory and not in the project.
const FILE: &str = "servers.json";

pub fn translate(bundle: &Bundle<'_>, translation: &mut Translation) {
    let servers = SERVERS.translate_apart(bundle, translation);
    if !servers.is_empty() {
        translation.launch_files.push((FILE.into(), json!({"mcpServers": servers}).to_string()));
    }
}

pub fn apply(draft: &mut Draft<'_>, mount: Option<&Mount>) {
    let servers = draft.launch_files(mount, FILE);
    if !servers.is_empty() && draft.can_use(MCP_CONFIG, "MCP servers not applied") {
        draft.prepend(MCP_CONFIG, servers.iter().map(|file| format!("@{file}")));
    }
}

/// Copilot fills in `${NAME}` too, but also `$NAME`, which the prompt showed as mere text.
fn remote(url: &str, headers: &[Header]) -> Option<Value> {
    let has_dollar = |piece: &Piece<'_>| matches!(piece, Piece::Text(text) if text.contains('$'));
    if Template::from(url).pieces().iter().any(has_dollar) {
        return None;
    }

    let mut kept = Map::new();
    for (name, value) in headers {
        if value.pieces().iter().any(has_dollar) {
            return None;
        }
        kept.insert(name.clone(), value.as_str().into());
    }
    Some(json!({"type": "http", "url": url, "headers": kept}))
}
