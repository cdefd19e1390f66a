//! A plugin's MCP servers, by Claude Code's contract.

use serde_json::Value;

use super::plugin::{PartKind, Plugin};
use super::program::{Piece, Program, Template};

#[derive(Debug, Default)]
pub struct Servers {
    /// In the order in which they are declared.
    pub declared: Vec<Server>,
    /// The path or URL of each packed one, which only Claude Code unpacks.
    pub bundles: Vec<String>,
}

#[derive(Debug)]
pub struct Server {
    pub name: String,
    /// `None` if it is malformed.
    pub connection: Option<Connection>,
}

#[derive(Debug)]
pub enum Connection {
    Local(Local),
    Remote(Remote),
}

#[derive(Debug)]
pub struct Local {
    pub program: Program,
}

impl Local {
    /// The variables that it takes from the user's environment.
    pub fn variables(&self) -> impl Iterator<Item = &str> {
        let references = self.program.templates().flat_map(Template::references);
        references.filter_map(|piece| match piece {
            Piece::Variable { name, .. } => Some(name),
            Piece::Text(_) | Piece::Option { .. } => None,
        })
    }
}

#[derive(Debug)]
pub struct Remote {
    pub transport: Transport,
    pub url: Template,
    pub headers: Vec<(String, Template)>,
    /// A line of shell that prints further headers.
    pub headers_helper: Option<Template>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Transport {
    Http,
    Sse,
    WebSocket,
}

impl Servers {
    pub fn of(plugin: &Plugin) -> Self {
        let mut servers = Self::default();
        let Some(part) = plugin.parts.get(&PartKind::McpServers) else { return servers };

        for (name, config) in part["servers"].as_object().into_iter().flatten() {
            servers.declared.push(Server { name: name.clone(), connection: Connection::read(config) });
        }
        for bundle in part["bundles"].as_array().into_iter().flatten() {
            servers.bundles.extend(bundle.as_str().map(str::to_owned));
        }
        servers
    }
}

impl Connection {
    fn read(config: &Value) -> Option<Self> {
        if config["command"].is_string() {
            return Some(Self::Local(Local { program: Program::read(config)? }));
        }

        let transport = match config["type"].as_str() {
            Some("sse") => Transport::Sse,
            Some("ws") => Transport::WebSocket,
            _ => Transport::Http,
        };
        let headers_helper = match &config["headersHelper"] {
            Value::Null => None,
            line => Some(Template::read(line)?),
        };
        let url = Template::read(&config["url"])?;
        let headers = Template::read_map(&config["headers"])?;
        let is_valid = headers.iter().all(|(name, _)| is_header(name));
        is_valid.then_some(Self::Remote(Remote { transport, url, headers, headers_helper }))
    }
}

fn is_header(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}
