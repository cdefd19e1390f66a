//! A plugin's MCP servers, for a harness that does not read them as Claude Code does.

use serde_json::{Map, Value};

use super::shell::{self, Exec, Piece};
use crate::model::{Bundle, PartKind, Plugin, Translation};
use crate::names::plain_name;

/// Its name and its value.
type Header<'a> = (&'a str, &'a str);

/// How one harness writes a server.
pub struct Dialect {
    /// From the path of its script, and the variables that this reads.
    pub local: fn(&str, Vec<String>) -> Value,
    /// From its URL and its headers. `None` if it cannot have that one.
    pub remote: fn(&str, &[Header<'_>]) -> Option<Value>,
}

enum Server {
    Local { line: String, variables: Vec<String> },
    Remote(Value),
}

impl Dialect {
    /// The servers by name. Their scripts go to `translation`.
    pub fn translate(&self, bundle: &Bundle<'_>, translation: &mut Translation) -> Map<String, Value> {
        let mut servers = Map::new();
        for (name, config) in listed(bundle.parts.get(&PartKind::McpServers)) {
            let server = match self.read(bundle.plugin, config) {
                None => continue,
                Some(Server::Remote(server)) => server,
                Some(Server::Local { line, variables }) => {
                    let place = format!("server-{}.sh", servers.len());
                    let script = bundle.launch_dir.join(&place);
                    translation.launch_files.push((place, shell::script(bundle, &line)));
                    (self.local)(script.as_str(), variables)
                }
            };
            servers.insert(plain_name(name), server);
        }
        servers
    }

    /// The same, each named for its plugin too, so that none takes the place of one of the user's.
    pub fn translate_apart(&self, bundle: &Bundle<'_>, translation: &mut Translation) -> Map<String, Value> {
        let servers = self.translate(bundle, translation).into_iter();
        servers.map(|(name, server)| (format!("{}_{name}", bundle.name), server)).collect()
    }

    pub fn untranslated(&self, plugin: &Plugin) -> Vec<String> {
        let part = plugin.parts.get(&PartKind::McpServers);
        let lost = listed(part)
            .filter(|(_, config)| self.read(plugin, config).is_none())
            .map(|(name, _)| name.as_str());
        let bundles =
            part.and_then(|part| part["bundles"].as_array()).into_iter().flatten().filter_map(Value::as_str);
        lost.chain(bundles).map(|name| format!("the MCP server {name}")).collect()
    }

    fn read(&self, plugin: &Plugin, config: &Value) -> Option<Server> {
        if config["command"].is_string() {
            let mut exec = Exec::new(plugin);
            let line = exec.line(config)?;
            return Some(Server::Local { line, variables: exec.variables.into_iter().collect() });
        }
        let is_plain_http =
            !["sse", "ws"].iter().any(|kind| config["type"] == *kind) && config["headersHelper"].is_null();
        let with_defaults = |piece| match piece {
            Piece::Text(text) => Some(text),
            Piece::Variable { default, .. } => default,
        };
        let url: String = shell::pieces(config["url"].as_str().filter(|_| is_plain_http)?)
            .into_iter()
            .map(with_defaults)
            .collect::<Option<_>>()?;
        let headers = config["headers"].as_object().into_iter().flatten();
        let headers: Vec<_> =
            headers.map(|(name, value)| Some((name.as_str(), value.as_str()?))).collect::<Option<_>>()?;
        (self.remote)(&url, &headers).map(Server::Remote)
    }
}

fn listed(part: Option<&Value>) -> impl Iterator<Item = (&String, &Value)> {
    part.and_then(|part| part["servers"].as_object()).into_iter().flatten()
}
