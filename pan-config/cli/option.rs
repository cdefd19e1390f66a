//! `pan option`, and the questions that `add` and `try` ask about options.

use std::io::Read;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use pan_config::error::{Hint, one_line, problem};
use pan_config::listing::{MissingOption, OptionRow, PluginOptions};
use pan_config::settings::options::{Declared, Stored, as_text};
use pan_config::text::shell_word;
use serde::Serialize;

use crate::app::App;
use crate::terminal::{self, BOLD, Cell, DIM, Terminal, YELLOW};
use crate::{complete, project, prompt};

/// Well within what one variable of a hook can hold.
const MAX_SECRET_BYTES: usize = 64 << 10;

const FOR_A_REMOTE_SERVER: &str = "A remote server gets this value in a header or a URL. Outside Claude Code \
    that is filled from the harness's environment, which the agent's shell inherits.";

pub const EXAMPLES: &str = "\
Examples:
  pan option tracker                            List its options
  pan option tracker url https://example.com    Set one, for this project
  pan option tracker token --global             Type a sensitive one, for every project
  pan option tracker token --env TRACKER_TOKEN  Take it from a variable at each launch";

#[derive(Args)]
pub struct Command {
    /// NAME@PACK, or the name alone if that is unique
    #[arg(add = complete::plugins_with_options())]
    plugin: String,

    /// The option to set [default: list them all]
    #[arg(add = complete::option_keys())]
    key: Option<String>,

    /// With commas between the items of a list. A sensitive value comes from a hidden prompt or stdin instead
    #[arg(allow_negative_numbers = true, group = "how")]
    value: Option<String>,

    /// Take the value from this variable at each launch, and store none
    #[arg(long, value_name = "VAR", requires = "key", group = "how")]
    env: Option<String>,

    /// Clear the value
    #[arg(long, requires = "key", group = "how")]
    unset: bool,

    /// For every project that has no value of its own
    #[arg(long, short)]
    global: bool,
}

#[derive(Serialize)]
struct Report<'a> {
    plugin: &'a str,
    source: &'a str,
    project: Option<&'a str>,
    options: Vec<OptionRow<'a>>,
}

impl Command {
    pub fn run(self, app: &App) -> Result<()> {
        let here = app.here()?;
        let plugin = PluginOptions::named(&app.home, &app.registry_at(&here)?, &self.plugin)?;
        if self.key.is_some() && !self.global {
            project::require_project(app, &here)?;
        }

        let key_here = here.project.map(|project| project.key);
        let mut project = key_here.clone().filter(|_| !self.global);
        match &self.key {
            None => list(app, &plugin, project.as_deref())?,
            Some(key) if self.unset => self.clear(app, &plugin, key, project.as_deref())?,
            Some(key) => {
                let stored = self.read(app, &plugin, plugin.option(key)?)?;
                // Only now, so that a wrong value registers no project.
                if !self.global {
                    project = Some(project::this_project(app)?.key);
                }
                set(&app.out, &plugin, key, stored, project.as_deref())?;

                let level_here = plugin.owner(key_here.as_deref()).level_of(key)?;
                if self.global && level_here.is_some_and(|level| level.project.is_some()) {
                    let unset = format!("pan option {} {} --unset", shell_word(&plugin.id), shell_word(key));
                    app.out
                        .styled(DIM, format_args!("This project keeps its own value. To drop that: {unset}"));
                }
            }
        }

        if !app.out.is_json() {
            return Ok(());
        }
        let project = project.as_deref();
        app.out.json(&Report {
            plugin: &plugin.id,
            source: &plugin.source,
            project,
            options: plugin.rows(project)?,
        })
    }

    /// What the flags, the terminal or stdin say to store.
    fn read(&self, app: &App, plugin: &PluginOptions, option: &Declared) -> Result<Stored> {
        let command = option.command(&plugin.id, self.global);
        if let Some(name) = &self.env {
            return variable(name);
        }

        let text = match (&self.value, option.is_sensitive) {
            (Some(_), true) => bail!(problem(
                format_args!("{} is sensitive, and other programs can read a command line", option.key),
                format_args!("run {command}, and type the value or pipe it in")
            )),
            (Some(text), false) => text.clone(),
            (None, _) if prompt::is_possible() => {
                return ask(&app.out, plugin, option)?.context("Not written: no value was given.");
            }
            (None, true) => {
                if plugin.is_for_a_remote_server(option) {
                    terminal::warn(FOR_A_REMOTE_SERVER);
                }
                secret_from_stdin()?
            }
            (None, false) => bail!(problem("no value was given", format_args!("run {command}"))),
        };
        let stored = option.to_store(&text).with_context(|| format!("cannot set {}", option.key));
        stored.hint(format_args!("pan option {} describes it", shell_word(&plugin.id)))
    }

    fn clear(&self, app: &App, plugin: &PluginOptions, key: &str, project: Option<&str>) -> Result<()> {
        // A project that is not registered has no values.
        if (self.global || project.is_some()) && plugin.owner(project).unset(key)? {
            app.out.say(format_args!("Cleared {key} of {} {}.", plugin.id, place(project)));
        } else {
            // Only here, since an update may have dropped an option that still has a value.
            plugin.option(key)?;
            let scope = if self.global { "global value" } else { "value in this project" };
            app.out.say(format_args!("{key} of {} has no {scope}.", plugin.id));
        }

        if plugin.owner(None).level_of(key)?.is_some() {
            app.out.styled(DIM, "Its global value applies; --global clears that.");
        }
        Ok(())
    }
}

/// Asks for each option of `plugins` that is missing, if there is a terminal. Names and returns the rest.
pub fn ask_for_missing(
    out: &Terminal,
    plugins: &[PluginOptions],
    project: Option<&str>,
) -> Result<Vec<MissingOption>> {
    let mut left = Vec::new();
    for plugin in plugins {
        // The pack is there by now, and the rest of it works.
        let missing = plugin.missing(project).inspect_err(|error| terminal::warn(one_line(error)));
        for missing in missing.into_iter().flatten() {
            // An answer must not replace what the user has chosen, such as a variable that is not set just now.
            let is_asked = prompt::is_possible() && plugin.owner(project).level_of(&missing.key)?.is_none();
            let answer = if is_asked { ask(out, plugin, plugin.option(&missing.key)?)? } else { None };
            match answer {
                Some(stored) => set(out, plugin, &missing.key, stored, project)?,
                None => left.push(missing),
            }
        }
    }

    point_out_missing(out, &left);
    Ok(left)
}

pub fn point_out_missing(out: &Terminal, options: &[MissingOption]) {
    for missing in options {
        out.styled(YELLOW, format_args!("{}. Run: {}", missing.message(), missing.command));
    }
}

/// Until the answer fits. `None` for an empty one.
fn ask(out: &Terminal, plugin: &PluginOptions, option: &Declared) -> Result<Option<Stored>> {
    out.release_held();
    let Declared { key, title, description, is_sensitive, .. } = option;
    let screen = Terminal::on_stderr();
    screen.say(format_args!("{title}, for {} from {}: {description}", plugin.plugin.name, plugin.source));
    if *is_sensitive && plugin.is_for_a_remote_server(option) {
        screen.styled(YELLOW, FOR_A_REMOTE_SERVER);
    }

    let question = format!("{key} ({}; Enter skips):", type_of(option));
    loop {
        let answer = if *is_sensitive { prompt::secret(&question)? } else { prompt::line(&question)? };
        if answer.is_empty() {
            return Ok(None);
        }
        match option.to_store(&answer) {
            Ok(stored) => return Ok(Some(stored)),
            Err(error) => terminal::warn(one_line(&error)),
        }
    }
}

fn variable(name: &str) -> Result<Stored> {
    let is_name = name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    // What was typed may be the secret itself, so the message does not repeat it.
    ensure!(
        is_name,
        problem("--env takes the name of a variable", "write it without a $, as in --env API_TOKEN")
    );

    if std::env::var_os(name).is_none_or(|value| value.is_empty()) {
        terminal::warn("that variable is not set in this shell; export it before you start an agent");
    }
    Ok(Stored::Env(name.to_owned()))
}

/// Without the line break at its end.
fn secret_from_stdin() -> Result<String> {
    let mut text = String::new();
    let read = std::io::stdin().take(MAX_SECRET_BYTES as u64 + 1).read_to_string(&mut text);
    read.context("cannot read the value from stdin").hint("pipe in UTF-8 text")?;
    ensure!(text.len() <= MAX_SECRET_BYTES, problem("the value is over 64 KiB", "pipe in the value alone"));

    let text = text.trim_end_matches(['\r', '\n']);
    ensure!(
        !text.is_empty(),
        problem("stdin has no value", "pipe one in, run this on a terminal, or use --env VAR")
    );
    Ok(text.to_owned())
}

fn set(
    out: &Terminal,
    plugin: &PluginOptions,
    key: &str,
    stored: Stored,
    project: Option<&str>,
) -> Result<()> {
    plugin.owner(project).set(key, stored)?;
    out.say(format_args!("Set {key} of {} {}.", plugin.id, place(project)));
    Ok(())
}

fn place(project: Option<&str>) -> String {
    project.map_or("globally".into(), |key| format!("in project {key}"))
}

fn list(app: &App, plugin: &PluginOptions, project: Option<&str>) -> Result<()> {
    let rows = plugin.rows(project)?;
    if rows.is_empty() {
        app.out.say(format_args!("{} has no options.", plugin.id));
        return Ok(());
    }

    let cells = |row: &OptionRow<'_>| {
        let Declared { key, title, description, .. } = row.option;
        let about = Cell::new(DIM, format_args!("{title}: {description}"));
        vec![Cell::plain(key), Cell::plain(type_of(row.option)), value_of(row), about]
    };
    app.out.styled(BOLD, format_args!("{}, from {}", plugin.id, plugin.source));
    app.out.table(&["KEY", "TYPE", "VALUE", "ABOUT"], rows.iter().map(cells));

    for OptionRow { option, problem, .. } in &rows {
        if let Some(problem) = problem {
            let command = option.command(&plugin.id, project.is_none());
            app.out.styled(YELLOW, format_args!("{}: {problem}. Run: {command}", option.key));
        }
    }
    Ok(())
}

fn type_of(option: &Declared) -> String {
    let kind = if option.choices.is_empty() { option.kind.clone() } else { option.choices.join("|") };
    let list = if option.is_list { " list" } else { "" };
    let sensitive = if option.is_sensitive { ", sensitive" } else { "" };
    format!("{kind}{list}{sensitive}")
}

fn value_of(OptionRow { option, set_at, value, env, .. }: &OptionRow<'_>) -> Cell {
    match (set_at, value, env) {
        (Some(level), Some(value), _) => Cell::plain(format_args!("{} ({level})", shell_word(value))),
        (Some(level), _, Some(name)) => Cell::plain(format_args!("${name} ({level})")),
        (Some(level), ..) => Cell::plain(format_args!("hidden ({level})")),
        _ if option.default.is_null() => Cell::new(DIM, "not set"),
        _ => Cell::new(DIM, format_args!("{} (default)", shell_word(&as_text(&option.default)))),
    }
}
