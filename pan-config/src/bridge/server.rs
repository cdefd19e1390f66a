//! Starting a plugin's local server, and telling a harness the secret headers of a remote one.
//!
//! ```text
//! pan-bridge server LAUNCH_DIR NUMBER                                becomes the server
//! pan-bridge server LAUNCH_DIR NUMBER header DIR PROJECT NAME        prints that header's value
//! pan-bridge server LAUNCH_DIR NUMBER headers DIR PROJECT NAME...    prints those as a JSON object
//! ```

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::Command;

use anyhow::{Context, Result, bail};
use camino::Utf8Path;

use crate::model::Bridged;
use crate::model::endpoint::Endpoint;
use crate::model::servers::{Connection, Local, Remote, Server, Servers};
use crate::model::variables::{self, Variables};

const MISUSED: &str = "only a harness that pan-launch has started runs this program";

pub fn run(launch_dir: &Utf8Path, args: &[&str]) -> Result<i32> {
    let (number, request) = args.split_first().context(MISUSED)?;
    let number: usize = number.parse().context(MISUSED)?;

    let bridged = Bridged::in_dir(launch_dir)?;
    let servers = Servers::of(&bridged.plugin, &bridged.harness);
    let server = servers.declared.get(number).context(MISUSED)?;

    let served = serve(&bridged, server, request);
    served.with_context(|| format!("the MCP server {} of {}", server.name, bridged.plugin.name))?;
    Ok(0)
}

fn serve(bridged: &Bridged, server: &Server, request: &[&str]) -> Result<()> {
    let answer = match (&server.connection, request) {
        (Some(Connection::Local(local)), []) => return start(bridged, local),
        (Some(Connection::Remote(remote)), ["header", dir, project, name]) => {
            headers(bridged, remote, dir, project)?.remove(*name).context(MISUSED)?
        }
        (Some(Connection::Remote(remote)), ["headers", dir, project, names @ ..]) => {
            let mut headers = headers(bridged, remote, dir, project)?;
            headers.retain(|name, _| names.contains(&name.as_str()));
            serde_json::to_string(&headers)?
        }
        _ => bail!(MISUSED),
    };
    Ok(writeln!(io::stdout(), "{answer}")?)
}

/// Returns only if it fails.
fn start(bridged: &Bridged, local: &Local) -> Result<()> {
    let variables = Variables::inherited(bridged)?;
    let program = &local.program;

    let mut command = Command::new(variables.fill(&program.command)?);
    for arg in &program.args {
        command.arg(variables.fill(arg)?);
    }

    for name in variables::inherited_secrets() {
        command.env_remove(name);
    }
    command.envs(variables.directories());
    for (name, value) in &program.env {
        command.env(name, variables.fill(value)?);
    }

    match &local.dir {
        Some(dir) => command.current_dir(bridged.root.join(variables.fill(dir)?)),
        None => command.current_dir(variables.project_dir()),
    };

    fs_err::create_dir_all(&bridged.data_dir)?;
    // As the plugin wrote it, since a value may be a secret.
    Err(command.exec()).with_context(|| format!("cannot run {}", program.command.as_str()))
}

/// `dir` and `project` are arguments, since Codex runs this with an empty environment.
fn headers(bridged: &Bridged, remote: &Remote, dir: &str, project: &str) -> Result<BTreeMap<String, String>> {
    let project = Some(project).filter(|key| !key.is_empty());
    let endpoint = Endpoint::of(remote, bridged, dir.into(), project, &[])?;
    Ok(endpoint.headers.into_iter().map(|(name, value)| (name, value.text)).collect())
}
