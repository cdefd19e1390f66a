//! `CLAUDE_ENV_FILE`: a script in which start-up hooks export variables for the agent's commands.

use std::collections::BTreeMap;
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};
use camino::Utf8Path;
use tempfile::NamedTempFile;

use crate::sys::{env, process};

pub const VARIABLE: &str = "CLAUDE_ENV_FILE";

/// Those that a shell sets by itself.
const OF_THE_SHELL: [&str; 4] = ["_", "PWD", "OLDPWD", "SHLVL"];

/// The variables that `file` sets to a new value, when it is run in `dir`.
pub fn variables(file: &NamedTempFile, dir: &Utf8Path) -> Result<BTreeMap<String, String>> {
    if file.as_file().metadata()?.len() == 0 {
        return Ok(BTreeMap::new());
    }

    let mut shell = Command::new("bash");
    shell.args(["-c", r#". "$0" >&2; /usr/bin/env -0"#]).arg(file.path()).current_dir(dir);
    let finished = process::run(&mut shell, Duration::from_secs(30))?;
    ensure!(finished.succeeded(), "its {VARIABLE} does not run: {}", finished.stderr.trim());

    let mut variables = BTreeMap::new();
    for (name, value) in finished.stdout.split('\0').filter_map(|entry| entry.split_once('=')) {
        let inherited = env::variable_os(name);
        if !OF_THE_SHELL.contains(&name) && inherited.is_none_or(|before| before.to_string_lossy() != value) {
            variables.insert(name.to_owned(), value.to_owned());
        }
    }
    Ok(variables)
}
