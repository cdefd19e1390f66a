//! A plugin's MCP servers, for a harness that does not read them as Claude Code does.

use serde_json::{Map, Value};

use super::shell::{self, Exec};
use crate::model::program::Template;
use crate::model::servers::{Connection, Remote, Server, Servers, Transport};
use crate::model::{Bundle, Plugin, Translation};
use crate::names::plain_name;

/// Its name and its value.
pub type Header = (String, Template);

/// How one harness writes a server.
pub struct Dialect {
    /// From the path of its script, and the variables that this reads.
    pub local: fn(&str, Vec<String>) -> Value,
    /// From its URL and its headers. `None` if it cannot have that one.
    pub remote: fn(&str, &[Header]) -> Option<Value>,
}

enum Translated {
    Local { line: String, variables: Vec<String> },
    Remote(Value),
}

impl Dialect {
    /// The servers by name. Their scripts go to `translation`.
    pub fn translate(&self, bundle: &Bundle<'_>, translation: &mut Translation) -> Map<String, Value> {
        let mut servers = Map::new();
        for declared in &bundle.servers.declared {
            let server = match self.translated(declared, bundle.plugin) {
                None => continue,
                Some(Translated::Remote(server)) => server,
                Some(Translated::Local { line, variables }) => {
                    let place = format!("server-{}.sh", servers.len());
                    let script = bundle.launch_dir.join(&place);
                    translation.launch_files.push((place, shell::script(bundle, &line)));
                    (self.local)(script.as_str(), variables)
                }
            };
            servers.insert(plain_name(&declared.name), server);
        }
        servers
    }

    /// The same, each named for its plugin too, so that none takes the place of one of the user's.
    pub fn translate_apart(&self, bundle: &Bundle<'_>, translation: &mut Translation) -> Map<String, Value> {
        let servers = self.translate(bundle, translation).into_iter();
        servers.map(|(name, server)| (format!("{}_{name}", bundle.name), server)).collect()
    }

    pub fn untranslated(&self, plugin: &Plugin) -> Vec<String> {
        let Servers { declared, bundles } = Servers::of(plugin);
        let lost = declared.into_iter().filter(|server| self.translated(server, plugin).is_none());
        lost.map(|server| server.name).chain(bundles).map(|name| format!("the MCP server {name}")).collect()
    }

    fn translated(&self, server: &Server, plugin: &Plugin) -> Option<Translated> {
        match server.connection.as_ref()? {
            Connection::Local(program) => {
                let mut exec = Exec::new(plugin);
                let line = exec.line(program)?;
                Some(Translated::Local { line, variables: exec.variables.into_iter().collect() })
            }
            Connection::Remote(Remote { transport: Transport::Http, headers_helper: None, url, headers }) => {
                (self.remote)(&url.with_defaults()?, headers).map(Translated::Remote)
            }
            Connection::Remote(_) => None,
        }
    }
}
