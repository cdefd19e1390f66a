//! Claude Code's contract for hooks.
//!
//! ```text
//! harness's message ─▶ input ─▶ matcher, condition ─▶ command ─▶ output ─▶ one verdict ─▶ harness's answer
//! ```

mod command;
mod condition;
mod env_file;
mod input;
mod matcher;
mod output;
mod plugin;
mod settle;

use std::io::{self, Write};
use std::os::unix::process::CommandExt;

use anyhow::{Context, Result};
use camino::Utf8Path;
use input::Message;

use crate::error::one_line;
use crate::harness::Harness;
use crate::harness::hooks::Dialect;
use crate::model::Bridged;
use crate::model::hooks::{Event, Hooks, Verdict};
use crate::model::variables::Variables;

/// Answers the message on stdin for the plugins with these launch directories.
///
/// It exits with 0 whenever it has answered. On any other ending, the harness takes a refusal for the answer.
pub fn run(harness: &str, event: &str, launch_dirs: &[&str]) -> Result<i32> {
    let (dialect, event) = look_up(harness, event)?;
    let verdict = match Message::read(dialect, event, io::stdin().lock()) {
        Ok(message) => settle::settle(verdict_of_all(&message, launch_dirs), &message),
        Err(error) => Verdict::failure(event, &one_line(&error)),
    };
    answer(dialect, event, &verdict)
}

/// Becomes one of the hooks that a plugin has written for the harness itself, and so translates nothing.
pub fn run_own(harness: &str, event: &str, launch_dir: &str, number: &str) -> Result<i32> {
    let (dialect, event) = look_up(harness, event)?;
    let error = match own_command(launch_dir.into(), number) {
        Ok(mut command) => command.exec().into(),
        Err(error) => error,
    };
    answer(dialect, event, &Verdict::failure(event, &one_line(&error)))
}

fn look_up(harness: &str, event: &str) -> Result<(&'static Dialect, Event)> {
    let dialect = Harness::named(harness).and_then(Harness::hook_dialect);
    dialect.zip(Event::named(event)).with_context(|| format!("{harness} has no event {event}"))
}

/// Plugins run side by side, as the hooks of each do.
fn verdict_of_all(message: &Message, launch_dirs: &[&str]) -> Verdict {
    let verdict_of = |launch_dir: &str| {
        let verdict = plugin::verdict(launch_dir.into(), message);
        verdict.unwrap_or_else(|error| Verdict::failure(message.event, &one_line(&error)))
    };
    let Some((first, others)) = launch_dirs.split_first() else { return Verdict::default() };

    std::thread::scope(|scope| {
        let others: Vec<_> = others.iter().map(|launch_dir| scope.spawn(|| verdict_of(launch_dir))).collect();
        let mut verdict = verdict_of(first);
        for other in others {
            verdict.merge(other.join().unwrap_or_else(|_| Verdict::failure(message.event, "it crashed")));
        }
        verdict
    })
}

fn own_command(launch_dir: &Utf8Path, number: &str) -> Result<std::process::Command> {
    let bridged = Bridged::in_dir(launch_dir)?;
    let own = Hooks::of(&bridged.plugin).for_codex.unwrap_or_default();
    let hook = own.get(number.parse::<usize>()?).context("it has no such hook; run pan doctor --fix")?;

    let mut command = command::of(hook, &bridged, &Variables::inherited(&bridged)?)?;
    command.env("PLUGIN_ROOT", &bridged.root).env("PLUGIN_DATA", &bridged.data_dir);
    Ok(command)
}

fn answer(dialect: &Dialect, event: Event, verdict: &Verdict) -> Result<i32> {
    // The newline flushes it, which nothing does for us at the end.
    io::stdout().write_all(format!("{}\n", (dialect.answer)(event, verdict)).as_bytes())?;
    Ok(0)
}
