//! `pan`: the one program that fetches, asks for trust and edits settings.

mod advice;
mod aliases;
mod app;
mod complete;
mod context;
#[cfg(feature = "dashboard")]
mod dashboard;
mod detours;
mod dialogue;
mod doctor;
mod everyday;
mod group;
mod help;
mod install;

mod list;
mod option;
mod pack;
mod progress;
mod project;
mod prompt;
mod screens;
mod sheet;
mod shell;
mod skills;
mod special;
mod status;
mod team;
mod terminal;
mod uninstall;
mod wrap;

use std::process::ExitCode;

use anyhow::Result;
use app::App;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use nix::sys::signal::{SigHandler, Signal, signal};
use pan_config::manage::gc;
use pan_config::manage::set::Setting;

use crate::dialogue::Screens;

/// Try and keep plugins for coding agents, by project, pinned to a commit that you trust
///
/// A pack is a git repository of plugins or skills.
/// pan decides what is trusted and what is on. pan-launch applies that each time an agent starts.
/// Everything is kept under $OVERDECK_HOME, by default ~/.overdeck.
#[derive(Parser)]
#[command(name = "pan", version, max_term_width = 100)]
struct Cli {
    /// Print the result as JSON
    #[arg(long, global = true, display_order = 900)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Start an agent with a pack, for this run alone
    Try(everyday::trial::Try),
    /// Keep a pack in this project
    Add(everyday::add::Add),
    /// List the packs here, or all that one of them has
    List(everyday::list::List),
    /// See what is new in the packs here, and take it
    Update(everyday::update::Update),
    /// Take a pack back to the commit that it had before
    Rollback(everyday::rollback::Rollback),
    /// Take a pack out of this project, and off the machine once unused
    Remove(everyday::remove::Remove),
    /// Review the hooks and other code of a plugin, and let them run
    Allow(everyday::allow::Allow),
    /// Change a skill of a pack, and go on getting its updates
    Edit(everyday::edit::Edit),
    /// Share this project's packs with the team, in a file to commit
    Export(team::Export),
    /// Take the packs that the team has shared
    Import(team::Import),
    /// Write the team's skills into the repository, for any other agent
    Vendor(everyday::vendor::Vendor),
    /// Read what a repository or a pack holds, without trusting it
    Show(everyday::show::Show),
    /// Turn packs, plugins or skills on in this project
    On(everyday::switch::On),
    /// Turn packs, plugins or skills off in this project
    Off(everyday::switch::Switch),
    /// List or set a plugin's options, such as the token that it needs
    #[command(after_help = option::EXAMPLES)]
    Option(option::Command),
    /// Show what an agent started here would get, and why
    Status {
        /// Show everything, even if that takes more than a screen
        #[arg(long)]
        full: bool,
    },
    /// Make packs of the plugins and skills that you have installed
    Adopt(everyday::adopt::Adopt),
    /// Save selections of packs and skills, to switch between
    #[command(subcommand)]
    Group(group::Command),
    /// See and switch packs and context in a browser
    #[cfg(feature = "dashboard")]
    Dashboard(dashboard::Dashboard),
    /// Check the set-up, and say how to fix what is wrong
    Doctor {
        /// First fetch what is missing, and repair what is damaged. No context file is written
        #[arg(long)]
        fix: bool,
    },
    /// Make plain claude, codex and the others start with your packs
    Install,
    /// Manage skills and packs, at every level and with every option
    Skills(skills::Skills),
    /// Register the directories that have settings of their own
    #[command(subcommand)]
    Project(project::Command),
    /// Write a rule once, for every agent
    #[command(subcommand)]
    Context(context::Command),
    /// Render the context layers, and restore missing pack caches
    Sync {
        /// Change nothing, and exit 1 if anything is stale
        #[arg(long)]
        check: bool,
    },
    /// Undo pan install and pan sync, and keep the settings
    Uninstall(uninstall::Uninstall),
    /// Print aliases that start each agent with your packs
    ShellInit(aliases::ShellInit),
    /// Print the completion script for pan and pan-launch
    Completions { shell: shell::Shell },
    /// Write the man pages into a directory
    Man { dir: camino::Utf8PathBuf },
}

impl Command {
    /// Whether it changes what launches need, and so may be followed by the daily sweep.
    fn tidies(&self) -> bool {
        match self {
            Self::Add(_) | Self::On(_) | Self::Off(_) => true,
            Self::Sync { check } => !check,
            Self::Update(update) => !update.check,
            Self::Skills(skills) => skills.tidies(),
            _ => false,
        }
    }

    /// Whether Ctrl-C is the ordinary way to end it.
    fn ends_on_interrupt(&self) -> bool {
        #[cfg(feature = "dashboard")]
        return matches!(self, Self::Dashboard(_));
        #[cfg(not(feature = "dashboard"))]
        false
    }
}

fn main() -> ExitCode {
    // SAFETY: no handler is installed. While the signal is ignored, no child's exit status can be had.
    let _ = unsafe { signal(Signal::SIGCHLD, SigHandler::SigDfl) };
    complete::answer_shell(Cli::command);
    let parsed = help::with_headings(Cli::command()).try_get_matches();
    let cli = match parsed.and_then(|matches| Cli::from_arg_matches(&matches)) {
        Ok(cli) => cli,
        Err(usage) => {
            let args: Vec<_> = std::env::args_os().skip(1).collect();
            if let Some(detour) = detours::explain(&args).filter(|_| usage.use_stderr()) {
                return terminal::fail(detour);
            }
            terminal::print_usage(&usage);
            return ExitCode::from(u8::from(usage.use_stderr()));
        }
    };
    App::new(cli.json)
        .and_then(|app| run(&app, cli.command))
        .map_or_else(terminal::fail, |()| ExitCode::SUCCESS)
}

fn run(app: &App, command: Command) -> Result<()> {
    progress::show();
    if !command.ends_on_interrupt() {
        progress::handle_interrupts();
    }
    let tidies = command.tidies();
    match command {
        Command::Try(trial) => trial.run(app),
        Command::Add(add) => add.run(app),
        Command::Update(update) => update.run(app),
        Command::Edit(edit) => edit.run(app),
        Command::Vendor(vendor) => vendor.run(app),
        Command::List(list) => list.run(app),
        Command::Rollback(rollback) => rollback.run(app),
        Command::Remove(remove) => remove.run(app),
        Command::Export(export) => export.run(app),
        Command::Import(import) => import.run(app, Screens::Short),
        Command::Allow(allow) => allow.run(app),
        Command::Show(show) => show.run(app),
        Command::On(on) => on.run(app),
        Command::Off(switch) => switch.run(app, Setting::Off),
        Command::Option(option) => option.run(app),
        Command::Adopt(adopt) => adopt.run(app),
        Command::Status { full } => status::run(app, full),
        Command::Group(command) => command.run(app),
        Command::Skills(skills) => skills.run(app),
        Command::Project(command) => command.run(app),
        Command::Context(command) => command.run(app),
        Command::Sync { check } => context::sync_everything(app, check),
        #[cfg(feature = "dashboard")]
        Command::Dashboard(dashboard) => dashboard.run(app),
        Command::Doctor { fix } => doctor::run(app, fix),
        Command::Install => install::install(app, Cli::command()),
        Command::Uninstall(uninstall) => uninstall.run(app),
        Command::ShellInit(init) => init.run(app),
        Command::Completions { shell } => complete::print_script(shell),
        Command::Man { dir } => install::write_man_pages(&dir, Cli::command()),
    }?;
    if tidies {
        gc::tidy(&app.settings);
    }
    Ok(())
}
