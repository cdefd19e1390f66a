//! A plugin's MCP servers in Codex.

use serde_json::{Value, json};

use crate::harness::Draft;
use crate::harness::servers::{Dialect, Header};
use crate::model::program::Piece;
use crate::model::{Bundle, Mount, Translation};

pub const SERVERS: Dialect = Dialect {
    local: |script, variables| json!({"command": "sh", "args": [script], "env_vars": variables}),
    remote,
};

pub fn translate(bundle: &Bundle<'_>, translation: &mut Translation) {
    let servers = SERVERS.translate(bundle, translation);
    if !servers.is_empty() {
        translation.files.push((".mcp.json".into(), json!({"mcpServers": servers}).to_string()));
    }
}

/// The values of the `-c` flags that they need.
pub fn overrides(_draft: &mut Draft<'_>, _mount: Option<&Mount>) -> Vec<String> {
    Vec::new()
}

fn remote(url: &str, headers: &[Header]) -> Option<Value> {
    let mut server = json!({"url": url});
    for (header, value) in headers {
        match value.pieces()[..] {
            [] | [Piece::Text(_)] => server["http_headers"][header] = value.as_str().into(),
            [Piece::Variable { name, .. }] => server["env_http_headers"][header] = name.into(),
            [Piece::Text("Bearer "), Piece::Variable { name, .. }]
                if header.eq_ignore_ascii_case("authorization") =>
            {
                server["bearer_token_env_var"] = name.into();
            }
            _ => return None,
        }
    }
    Some(server)
}
