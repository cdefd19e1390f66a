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
use clap::{CommandFactory, Parser, Subcommand};
use nix::sys::signal::{SigHandler, Signal, signal};
use pan_config::manage::gc;
use pan_config::manage::set::Setting;

const EXAMPLES: &str = "\
The commands down to `install` are the everyday ones. `skills`, `context` and `sync` are Overdeck's
interface, which has every level and option.

Examples:
  pan try obra/superpowers    Preview it, and start your agent with it for this run
  pan add obra/superpowers    Keep it, in this project only
  pan status                  See what an agent gets here";

/// Try and keep plugins for coding agents: per project, and pinned to a commit that you trust
///
/// pan decides what is trusted and what is on. pan-launch applies that each time an agent starts.
/// Everything is kept under $OVERDECK_HOME, by default ~/.overdeck.
#[derive(Parser)]
#[command(name = "pan", version, max_term_width = 100, after_help = EXAMPLES)]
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
    /// Trust a pack, and turn it on in this project
    Add(everyday::add::Add),
    /// Move the packs that are on here to their latest commits, after showing what changes
    Update(everyday::update::Update),
    /// Review the code of a plugin or a pack, and let it run
    Allow(everyday::allow::Allow),
    /// List or read what a repository or a pack holds, without trusting it
    Show(everyday::show::Show),
    /// Turn packs, plugins or skills on in this project
    On(everyday::switch::Switch),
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
    /// Make packs of what Claude Code, Codex and the skills CLI have installed
    Adopt(everyday::adopt::Adopt),
    /// Save selections of packs, plugins and skills, to switch between
    #[command(subcommand)]
    Group(group::Command),
    /// See and switch packs and context in a browser
    #[cfg(feature = "dashboard")]
    Dashboard(dashboard::Dashboard),
    /// Check the set-up, and say how to fix what is wrong
    Doctor,
    /// Create the home, and shims that put pan-launch in front of each harness
    Install,
    /// List and switch skills, and manage the packs that they come in
    Skills(skills::Skills),
    /// Register the directories that have toggles and context of their own
    #[command(subcommand)]
    Project(project::Command),
    /// Write a rule once, for every harness
    #[command(subcommand)]
    Context(context::Command),
    /// Render the context layers, and restore missing pack caches
    Sync {
        /// Change nothing, and exit 1 if anything is stale
        #[arg(long)]
        check: bool,
    },
    /// Remove the shims, Codex cache links and context regions, and keep the settings
    Uninstall(uninstall::Uninstall),
    /// Print aliases that start each harness through pan-launch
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
    let cli = match Cli::try_parse() {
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
        Command::Allow(allow) => allow.run(app),
        Command::Show(show) => show.run(app),
        Command::On(switch) => switch.run(app, Setting::On),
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
        Command::Doctor => doctor::run(app),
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
