//! A plugin's MCP servers in Copilot.

use anyhow::Result;
use serde_json::{Map, Value, json};

use crate::harness::Draft;
pub(super) use crate::harness::servers::translate;
use crate::harness::servers::{self, Dialect, Entry, Mounted, Naming, Theirs};
use crate::model::Mount;
use crate::model::endpoint::{Text, split_url};
use crate::model::program::Template;

pub const SERVERS: Dialect = Dialect {
    harness: "copilot",
    // It cuts a tool's name by itself, and this leaves some of that.
    naming: Naming { is_qualified: true, longest: 54, tool_prefix: |name| format!("{name}-") },
    can_hide_url,
    // Under another name they would get through, but to the agent's shell too.
    removes: &["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "COPILOT_PROVIDER_API_KEY", "GH_TOKEN", "GITHUB_TOKEN"],
};

pub const MCP_CONFIG: &str = "--additional-mcp-config";
const FILE: &str = "servers.json";
const NO_SERVERS: &str = "MCP servers not applied";

pub fn apply(draft: &mut Draft<'_>, mount: Option<&Mount>) {
    let servers = Map::from_iter(servers::entries(draft, mount, &SERVERS, theirs, write));
    if servers.is_empty() || !draft.can_use(MCP_CONFIG, NO_SERVERS) {
        return;
    }

    let tree = [(FILE.to_owned(), json!({"mcpServers": servers}).to_string())];
    let stored = draft.journal.store_tree(draft.home, &tree);
    let dir = draft.journal.attempt(NO_SERVERS, stored);
    draft.prepend(MCP_CONFIG, dir.map(|dir| format!("@{dir}/{FILE}")));
}

/// It signs in to its models with these.
fn theirs(_: &Draft<'_>, _wanted: &[String]) -> Result<Theirs> {
    Ok(Theirs { model_keys: vec!["GH_TOKEN".into(), "GITHUB_TOKEN".into()], ..Theirs::default() })
}

/// It checks a URL before it fills in variables, so only what follows the host can be in one.
fn can_hide_url(url: &Template) -> bool {
    let (origin, rest) = split_url(url.as_str());
    !origin.contains('$') && !rest.is_empty()
}

fn write(draft: &mut Draft<'_>, mounted: &Mounted<'_>, entry: Entry<'_>) -> Result<Value> {
    let Entry::Remote(endpoint) = entry else {
        return Ok(json!({"command": mounted.command[0], "args": mounted.command[1..]}));
    };

    let mut headers = Map::new();
    for (name, value) in endpoint.headers {
        headers.insert(name, setting(draft, value).into());
    }

    let (origin, rest) = split_url(&endpoint.url.text);
    let (separator, rest) = rest.split_at(rest.len().min(1));
    let rest = setting(draft, Text { text: rest.to_owned(), secret: endpoint.url.secret });
    Ok(json!({"type": "http", "url": format!("{origin}{separator}{rest}"), "headers": headers}))
}

/// Copilot fills in `${NAME}` and `$NAME`, and has no way to escape them. It leaves their values as they are.
fn setting(draft: &mut Draft<'_>, Text { text, secret }: Text) -> String {
    if secret.is_none() && !text.contains('$') {
        return text;
    }
    format!("${{{}}}", draft.hand_over(&text))
}
