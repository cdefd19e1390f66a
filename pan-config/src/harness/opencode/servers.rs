//! A plugin's MCP servers in OpenCode.

use serde_json::{Map, Value, json};

use crate::harness::Draft;
use crate::harness::draft::read_launch_file;
use crate::harness::servers::{Dialect, Header};
use crate::model::program::Piece;
use crate::model::{Bundle, Mount, Translation};

pub const SERVERS: Dialect =
    Dialect { local: |script, _| json!({"type": "local", "command": ["sh", script]}), remote };

const FILE: &str = "servers.json";

pub fn translate(bundle: &Bundle<'_>, translation: &mut Translation) {
    let servers = SERVERS.translate_apart(bundle, translation);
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

/// OpenCode fills in `{env:NAME}`, and also `{file:PATH}`. So no brace of the plugin's own may pass.
fn remote(url: &str, headers: &[Header]) -> Option<Value> {
    let inert = |text: &str| (!text.contains('{')).then(|| text.to_owned());
    let piece = |piece| match piece {
        Piece::Text(text) => inert(text),
        Piece::Variable { name, .. } => Some(format!("{{env:{name}}}")),
        Piece::Option { .. } | Piece::Unknown { .. } => None,
    };

    let mut kept = Map::new();
    for (name, value) in headers {
        let text: String = value.pieces().into_iter().map(piece).collect::<Option<_>>()?;
        kept.insert(inert(name)?, text.into());
    }
    Some(json!({"type": "remote", "url": inert(url)?, "headers": kept}))
}
