//! A plugin's MCP servers in OpenCode.

use anyhow::Result;
use serde_json::{Map, Value, json};

use crate::harness::Draft;
pub(super) use crate::harness::servers::translate;
use crate::harness::servers::{self, Dialect, Entry, Mounted, Naming, Theirs};
use crate::model::Mount;
use crate::model::endpoint::Text;

pub const SERVERS: Dialect = Dialect {
    harness: "opencode",
    // It cuts no name, and only a running server knows its tools. This leaves them 28 characters.
    naming: Naming { is_qualified: true, longest: 35, tool_prefix: |name| format!("{name}_") },
    can_hide_url: |_| true,
    removes: &[],
};

/// By name.
pub fn for_launch(draft: &mut Draft<'_>, mount: Option<&Mount>) -> Map<String, Value> {
    // Settings of the user's under a name with our plugin's in it are meant for our server.
    servers::entries(draft, mount, &SERVERS, |_, _| Ok(Theirs::default()), write).into_iter().collect()
}

fn write(draft: &mut Draft<'_>, mounted: &Mounted<'_>, entry: Entry<'_>) -> Result<Value> {
    let Entry::Remote(endpoint) = entry else {
        return Ok(json!({"type": "local", "command": mounted.command}));
    };

    let mut headers = Map::new();
    for (name, value) in endpoint.headers {
        headers.insert(name, setting(draft, value).into());
    }
    Ok(json!({"type": "remote", "url": setting(draft, endpoint.url), "headers": headers}))
}

/// OpenCode puts `{env:NAME}` and then `{file:PATH}` into the text of its settings, before it parses them.
fn setting(draft: &mut Draft<'_>, Text { text, secret }: Text) -> String {
    if secret.is_none() && !text.contains('{') {
        return text;
    }

    let json = Value::from(text).to_string().replace('{', r"\u007b");
    let between_quotes = &json[1..json.len() - 1];
    format!("{{env:{}}}", draft.hand_over(between_quotes))
}
