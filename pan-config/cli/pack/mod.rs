//! `pan skills pack`.

pub mod browser;
pub mod inspect;
mod list;
pub mod packages;
mod pins;
mod plugins;
pub mod preview;
pub mod review;
mod selection;
mod trust;
pub mod upkeep;

use anyhow::Result;
use camino::Utf8PathBuf;
use clap::{Subcommand, ValueHint};
use selection::Selection;

use crate::app::{App, Previewing, Switch, Yes};
use crate::complete;
use crate::everyday::allow;
use crate::special::sageox;

#[derive(Subcommand)]
pub enum Command {
    /// Preview a repository of skills, and trust one commit of it. Nothing is turned on
    Add(trust::Add),
    /// Preview what a pack's ref names now, and move the trusted commit there
    Update(trust::Update),
    /// Show the trusted packs, and whether their refs have moved
    List {
        /// Do not ask the remotes for updates
        #[arg(long)]
        offline: bool,
    },
    /// Show a pack's preview again, or the text of one skill, command or agent
    Show {
        #[arg(value_name = "ID[/SKILL]", add = complete::packs_or_skills())]
        name: String,
    },
    /// Show how an update would change the mounted text
    Diff(trust::Diff),
    /// Show the commits of a pack that you trust, and who uses each
    Log {
        #[arg(add = complete::packs())]
        id: String,
    },
    /// Go back to the commit before, offline. The pack still follows its branch
    Rollback(pins::Rollback),
    /// Make a project follow the global pin again
    Unpin {
        #[arg(add = complete::packs())]
        id: String,
        /// . is the one around the working directory
        #[arg(long, value_name = "KEY", default_value = ".", add = complete::projects())]
        project: String,
    },
    /// Withdraw your trust in one commit, so that no team file or rollback can choose it
    Distrust {
        #[arg(add = complete::packs())]
        id: String,
        /// As pan skills pack log shows it
        commit: String,
    },
    /// Let a pack's hooks, servers, programs, allowed-tools and inline commands through
    AllowCode {
        #[arg(add = complete::packs())]
        id: String,
        state: Switch,
        #[command(flatten)]
        yes: Yes,
    },
    /// Compare the cache and the mounts with the trusted commit; exit 1 on any difference
    Verify {
        /// [default: every pack]
        #[arg(add = complete::packs())]
        id: Option<String>,
    },
    /// Restore the cache and the mounts from the trusted commit
    Sync {
        /// [default: every pack]
        #[arg(add = complete::packs())]
        id: Option<String>,
    },
    /// Unregister a pack, and delete its cache and mounts
    Remove {
        #[arg(add = complete::packs())]
        id: String,
    },
    /// Delete the mounts and cache files that no launch uses
    Gc {
        /// Keep what was used within this many days
        #[arg(long, value_name = "N", default_value = "7", value_parser = upkeep::days)]
        max_age_days: std::time::Duration,
        /// Only show what would go
        #[arg(long)]
        dry_run: bool,
    },
    /// For authors: check a working directory; exit 1 if something would not be mounted
    Check {
        #[arg(default_value = ".", value_hint = ValueHint::DirPath)]
        dir: Utf8PathBuf,
        /// Exit 1 for warnings too
        #[arg(long)]
        strict: bool,
        #[command(flatten)]
        selection: Selection,
    },
    /// Build or remove gstack's browser runtime, which is a consent of its own
    Browser {
        #[arg(add = complete::packs())]
        id: String,
        #[arg(default_value = "on")]
        state: Switch,
        #[command(flatten)]
        yes: Yes,
    },
    /// Show and switch SageOx's uploads
    #[command(subcommand)]
    Sageox(sageox::Command),
}

impl Command {
    pub fn run(self, app: &App) -> Result<()> {
        match self {
            Self::Add(add) => add.run(app),
            Self::Update(update) => update.run(app),
            Self::List { offline } => list::run(app, offline),
            Self::Show { name } => inspect::show(app, &name),
            Self::Diff(diff) => diff.run(app),
            Self::Log { id } => pins::log(app, &id),
            Self::Rollback(rollback) => rollback.run(app),
            Self::Unpin { id, project } => pins::unpin(app, &id, &project),
            Self::Distrust { id, commit } => pins::distrust(app, &id, &commit),
            Self::AllowCode { id, state: Switch::On, yes } => {
                app.out.json(&allow::allow(app, &id, Vec::new(), Previewing { yes, full: false })?)
            }
            Self::AllowCode { id, .. } => app.out.json(&allow::withhold(app, &id, Vec::new())?),
            Self::Verify { id } => upkeep::verify(app, id.as_deref()),
            Self::Sync { id } => upkeep::sync(app, id.as_deref()),
            Self::Remove { id } => upkeep::remove(app, &id),
            Self::Gc { max_age_days, dry_run } => upkeep::gc(app, max_age_days, dry_run),
            Self::Check { dir, strict, selection } => inspect::check(app, &dir, &selection.into(), strict),
            Self::Browser { id, state, yes } => browser::browser(app, &id, state, yes),
            Self::Sageox(command) => command.run(app),
        }
    }
}
