//! A plugin's MCP servers in Pi.

use serde_json::{Map, Value, json};

use crate::harness::Draft;
use crate::harness::draft::read_launch_file;
use crate::harness::servers::{Dialect, Header};
use crate::model::{Bundle, Mount, Translation};

pub const SERVERS: Dialect =
    Dialect { local: |script, _| json!({"command": "sh", "args": [script]}), remote };

const FILE: &str = "servers.json";

pub fn translate(bundle: &Bundle<'_>, translation: &mut Translation) {
    let servers = SERVERS.translate(bundle, translation);
    if !servers.is_empty() {
        translation.launch_files.push((FILE.into(), Value::from(servers).to_string()));
    }
}

/// By name.
pub fn for_launch(draft: &mut Draft<'_>, mount: Option<&Mount>) -> Map<String, Value> {
    let mut servers = Map::new();
    for file in draft.launch_files(mount, FILE) {
        let listed = read_launch_file::<Map<_, _>>(&file);
        servers.extend(draft.journal.attempt("MCP servers not applied", listed).into_iter().flatten());
    }
    servers
}

/// Pi runs a header that starts with `!` as a command, which nobody was asked about.
fn remote(url: &str, headers: &[Header]) -> Option<Value> {
    let mut kept = Map::new();
    for (name, value) in headers {
        if value.as_str().trim_start().starts_with('!') {
            return None;
        }
        kept.insert(name.clone(), value.as_str().into());
    }
    Some(json!({"url": url, "headers": kept}))
}
