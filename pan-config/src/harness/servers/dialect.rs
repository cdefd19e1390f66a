//! Which of a plugin's servers a harness can have.

use serde_json::Value;

use super::naming::Naming;
use crate::model::program::Template;
use crate::model::servers::{Connection, Server, Servers, Transport};
use crate::model::{Bundle, Plugin, Translation, endpoint};

/// Among the launch files of a plugin that has servers: their names. A launch need not read the other plugins.
pub(super) const FILE: &str = "servers.json";

pub fn translate(bundle: &Bundle<'_>, translation: &mut Translation) {
    let declared = &bundle.servers.declared;
    if !declared.is_empty() {
        let names: Value = declared.iter().map(|server| server.name.as_str()).collect();
        translation.launch_files.push((FILE.into(), names.to_string()));
    }
}

/// What is particular to one harness.
pub struct Dialect {
    pub harness: &'static str,
    pub naming: Naming,
    /// Whether it can take the secret in such a URL from its environment.
    pub can_hide_url: fn(&Template) -> bool,
    /// The variables that it keeps from the programs that it starts.
    pub removes: &'static [&'static str],
}

impl Dialect {
    pub fn untranslated(&self, plugin: &Plugin) -> Vec<String> {
        let Servers { declared, bundles } = Servers::of(plugin, self.harness);

        let mut lost = Vec::new();
        for server in &declared {
            let it = format!("the MCP server {}", server.name);
            if !self.takes(server, plugin) {
                lost.push(it);
                continue;
            }
            if self.naming.is_too_long(&plugin.name, &server.name) {
                lost.push(format!("the usual name of {it}"));
            }
            if let Some(Connection::Local(local)) = &server.connection {
                let removed = self.removes.iter().filter(|name| local.variables().any(|read| read == **name));
                lost.extend(removed.map(|name| format!("${name} for {it}")));
            }
        }
        lost.extend(bundles.iter().map(|bundle| format!("the MCP server {bundle}")));
        lost
    }

    pub fn takes(&self, server: &Server, plugin: &Plugin) -> bool {
        match &server.connection {
            None => false,
            Some(Connection::Local(_)) => true,
            Some(Connection::Remote(remote)) => {
                let shows_secret =
                    endpoint::needs_secret(&remote.url, plugin) && !(self.can_hide_url)(&remote.url);
                remote.transport == Transport::Http && remote.headers_helper.is_none() && !shows_secret
            }
        }
    }
}
