//! A plugin's MCP servers, by Claude Code's contract.

use serde_json::{Map, Value};

use super::plugin::{PartKind, Plugin};
use super::program::{Piece, Program, Template, is_variable};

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
    /// All its keys, if it is declared in the harness's own format.
    pub settings: Map<String, Value>,
}

#[derive(Debug)]
pub enum Connection {
    Local(Local),
    Remote(Remote),
}

#[derive(Debug)]
pub struct Local {
    pub program: Program,
    /// Where it starts, from the plugin's root. `None` stands for the project.
    pub dir: Option<Template>,
    /// The variables that it asks to inherit, in a harness that passes on no others.
    pub inherited: Vec<String>,
}

impl Local {
    fn add_own(&mut self, config: &Value) {
        self.dir = Template::read(&config["cwd"]);

        for entry in config["env_vars"].as_array().into_iter().flatten() {
            self.inherited.extend(entry.as_str().or(entry["name"].as_str()).map(str::to_owned));
        }

        let directories = [
            ("PLUGIN_ROOT", "${CLAUDE_PLUGIN_ROOT}"),
            ("PLUGIN_DATA", "${CLAUDE_PLUGIN_DATA}"),
            ("COPILOT_PLUGIN_ROOT", "${CLAUDE_PLUGIN_ROOT}"),
            ("COPILOT_PLUGIN_DATA", "${CLAUDE_PLUGIN_DATA}"),
        ];
        self.program.env.splice(..0, directories.map(|(name, value)| (name.to_owned(), value.into())));
    }

    /// The variables that it takes from the user's environment.
    pub fn variables(&self) -> impl Iterator<Item = &str> {
        let references = self.program.templates().chain(&self.dir).flat_map(Template::references);
        let named = references.filter_map(|piece| match piece {
            Piece::Variable { name, .. } => Some(name),
            Piece::Text(_) | Piece::Option { .. } => None,
        });
        named.chain(self.inherited.iter().map(String::as_str))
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

impl Remote {
    /// `None` if a header is malformed.
    fn add_own(&mut self, config: &Value) -> Option<()> {
        let value_of = |variable: &str, before: &str| {
            is_variable(variable).then(|| Template::from(&*format!("{before}${{{variable}:-}}")))
        };

        self.headers.extend(Template::read_map(&config["http_headers"])?);
        for (header, variable) in Template::read_map(&config["env_http_headers"])? {
            self.headers.push((header, value_of(variable.as_str(), "")?));
        }
        if let Some(variable) = config["bearer_token_env_var"].as_str() {
            self.headers.push(("Authorization".into(), value_of(variable, "Bearer ")?));
        }
        self.headers.iter().all(|(name, _)| is_header(name)).then_some(())
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Transport {
    Http,
    Sse,
    WebSocket,
}

impl Servers {
    /// Those that `harness` gets.
    pub fn of(plugin: &Plugin, harness: &str) -> Self {
        let mut servers = Self::default();
        let own = plugin.own_part(harness, PartKind::McpServers);
        let Some(part) = own.or(plugin.parts.get(&PartKind::McpServers)) else { return servers };

        for (name, config) in part["servers"].as_object().into_iter().flatten() {
            let mut server = Server { name: name.clone(), connection: None, settings: Map::new() };
            if own.is_some() {
                server.connection = Connection::read_own(config);
                server.settings = config.as_object().cloned().unwrap_or_default();
            } else {
                server.connection = Connection::read(config);
            }
            servers.declared.push(server);
        }
        for bundle in part["bundles"].as_array().into_iter().flatten() {
            servers.bundles.extend(bundle.as_str().map(str::to_owned));
        }
        servers
    }
}

impl Connection {
    /// From the format of Codex or of Copilot CLI, which add to Claude Code's.
    fn read_own(config: &Value) -> Option<Self> {
        let mut text = config.to_string();
        for name in ["PLUGIN_ROOT", "PLUGIN_DATA"] {
            text = text.replace(&format!("${{{name}}}"), &format!("${{CLAUDE_{name}}}"));
        }
        let config: Value = serde_json::from_str(&text).ok()?;

        let mut connection = Self::read(&config)?;
        match &mut connection {
            Self::Local(local) => local.add_own(&config),
            Self::Remote(remote) => remote.add_own(&config)?,
        }
        Some(connection)
    }

    fn read(config: &Value) -> Option<Self> {
        if config["command"].is_string() {
            return Some(Self::Local(Local {
                program: Program::read(config)?,
                dir: None,
                inherited: Vec::new(),
            }));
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
