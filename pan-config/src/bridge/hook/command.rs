//! The process of one hook.

use std::process;

use anyhow::{Context, Result};

use super::env_file;
use crate::model::Bridged;
use crate::model::hooks::{Command, Hook};
use crate::model::variables::{Variables, inherited_secrets};

pub fn of(hook: &Hook, bridged: &Bridged, variables: &Variables) -> Result<process::Command> {
    let mut process;
    match hook.command.as_ref().context("it is no command")? {
        Command::Line { shell, line } => {
            process = process::Command::new(shell);
            process.args(["-c", line]);
        }
        Command::Program(program) => {
            process = process::Command::new(variables.fill(&program.command)?);
            for arg in &program.args {
                process.arg(variables.fill(arg)?);
            }
            for (name, value) in &program.env {
                process.env(name, variables.fill(value)?);
            }
        }
    }

    fs_err::create_dir_all(&bridged.data_dir)?;
    for name in inherited_secrets() {
        process.env_remove(name);
    }
    // One that we inherit is that of a Claude Code around this agent.
    process.env_remove(env_file::VARIABLE).envs(variables.for_hook());
    Ok(process)
}
