//! The servers of one launch, each with its name and its values.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use serde_json::Value;

use super::dialect::{Dialect, FILE};
use super::naming::{self, Named};
use crate::error::problem;
use crate::harness::Draft;
use crate::model::endpoint::Endpoint;
use crate::model::servers::{Connection, Local, Remote, Server, Servers};
use crate::model::variables::{self, LAUNCH_DIR_VARIABLE, PROJECT_VARIABLE};
use crate::model::{Bridged, Mount, PartKind};
use crate::text::shell_word;

const NO_SERVERS: &str = "MCP servers not applied";

/// What the user's own settings have, that ours must keep clear of.
#[derive(Default)]
pub struct Theirs {
    /// The names of their servers, or at least those that ours could get.
    pub servers: Vec<String>,
    /// The variables that hold the key of their model, besides the usual ones.
    pub model_keys: Vec<String>,
}

/// One server of a mounted plugin.
pub struct Mounted<'a> {
    pub server: &'a Server,
    bridged: &'a Bridged,
    /// The program and the arguments by which the bridge knows it.
    pub command: Vec<String>,
    dir: &'a Utf8Path,
    project: Option<&'a str>,
}

/// What a harness has to write in its own form.
pub enum Entry<'a> {
    Local(&'a Local),
    Remote(Endpoint),
}

/// Each server that `dialect` takes, by its name in this launch, as `write` has it. One that fails costs a warning.
///
/// `theirs` is told the names that ours could get.
pub fn entries(
    draft: &mut Draft<'_>,
    mount: Option<&Mount>,
    dialect: &Dialect,
    theirs: fn(&Draft<'_>, &[String]) -> Result<Theirs>,
    write: fn(&mut Draft<'_>, &Mounted<'_>, Entry<'_>) -> Result<Value>,
) -> Vec<(String, Value)> {
    let plugins = plugins(draft, mount);
    let mounted = mounted(draft, &plugins, dialect);
    if mounted.is_empty() {
        return Vec::new();
    }

    let owners: Vec<_> = mounted.iter().map(|it| (&*it.bridged.plugin.name, &*it.server.name)).collect();
    let theirs = theirs(draft, &naming::candidates(&owners));
    let Some(theirs) = draft.journal.attempt(NO_SERVERS, theirs) else { return Vec::new() };
    let names = dialect.naming.assign(&owners, &theirs.servers);

    let mut entries = Vec::new();
    let mut record = Vec::new();
    for ((mounted, (plugin, server)), name) in mounted.iter().zip(owners).zip(names) {
        let written = mounted.entry(dialect, &theirs).and_then(|entry| write(draft, mounted, entry));
        let loss = format!("the MCP server {server} of {plugin} not applied");
        if let Some(entry) = draft.journal.attempt(&loss, written) {
            let prefix = (dialect.naming.tool_prefix)(&name);
            record.push(Named { prefix, plugin: plugin.into(), server: server.into() });
            entries.push((name, entry));
        }
    }

    let record = serde_json::to_string(&record).expect("it holds only text");
    draft.env.insert(naming::VARIABLE.into(), record);
    entries
}

struct WithServers {
    launch_dir: Utf8PathBuf,
    bridged: Bridged,
    servers: Servers,
}

fn plugins(draft: &mut Draft<'_>, mount: Option<&Mount>) -> Vec<WithServers> {
    let mut plugins = Vec::new();
    for mut launch_dir in draft.bridge_files(mount, PartKind::McpServers, FILE) {
        launch_dir.pop();
        if let Some(bridged) = draft.journal.attempt(NO_SERVERS, Bridged::in_dir(&launch_dir)) {
            plugins.push(WithServers {
                launch_dir,
                servers: Servers::of(&bridged.plugin, &bridged.harness),
                bridged,
            });
        }
    }
    plugins
}

fn mounted<'a, 'd: 'a>(draft: &Draft<'d>, plugins: &'a [WithServers], dialect: &Dialect) -> Vec<Mounted<'a>> {
    let scope = &draft.additions.scope;
    let project = scope.project.as_ref().map(|project| project.key.as_str());
    let bridge = draft.home.bridge();

    let mut mounted = Vec::new();
    for WithServers { launch_dir, bridged, servers } in plugins {
        for (number, server) in servers.declared.iter().enumerate() {
            if dialect.takes(server, &bridged.plugin) {
                // By number, since some harnesses would expand a name in an argument.
                let command =
                    vec![bridge.to_string(), "server".into(), launch_dir.to_string(), number.to_string()];
                mounted.push(Mounted { server, bridged, command, dir: &scope.dir, project });
            }
        }
    }
    mounted
}

impl Mounted<'_> {
    fn entry(&self, dialect: &Dialect, theirs: &Theirs) -> Result<Entry<'_>> {
        match self.server.connection.as_ref().expect("no dialect takes a malformed server") {
            Connection::Local(local) => Ok(Entry::Local(local)),
            Connection::Remote(remote) => self.endpoint(remote, dialect, theirs).map(Entry::Remote),
        }
    }

    fn endpoint(&self, remote: &Remote, dialect: &Dialect, theirs: &Theirs) -> Result<Endpoint> {
        let endpoint = Endpoint::of(remote, self.bridged, self.dir, self.project, &theirs.model_keys)?;
        ensure!(
            endpoint.url.secret.is_none() || (dialect.can_hide_url)(&remote.url),
            problem(
                format_args!(
                    "its URL holds a secret, which {} cannot be given in private",
                    self.bridged.harness
                ),
                "ask its author to send that in a header"
            )
        );
        Ok(endpoint)
    }

    /// Those that the bridge needs from the harness's environment to start it.
    pub fn variables(&self, local: &Local) -> Result<BTreeSet<String>> {
        let mut variables = BTreeSet::from_iter(variables::behind_options(self.bridged, self.project)?);
        variables.extend(local.variables().chain([LAUNCH_DIR_VARIABLE, PROJECT_VARIABLE]).map(String::from));
        Ok(variables)
    }

    /// A line of shell that has the bridge print these headers. `request` is `header` or `headers`.
    pub fn header_line(&self, request: &str, headers: &[String]) -> String {
        let mut words: Vec<_> = self.command.iter().map(String::as_str).collect();
        words.extend([request, self.dir.as_str(), self.project.unwrap_or_default()]);
        words.extend(headers.iter().map(String::as_str));
        words.into_iter().map(shell_word).collect::<Vec<_>>().join(" ")
    }
}
