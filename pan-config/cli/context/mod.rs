//! `pan context`, and `pan sync`.

mod layers;
mod outcome;

use anyhow::{Result, bail};
use clap::Subcommand;
pub use layers::{Described, describe};
use layers::{edit, list, received, validate};
pub use outcome::{conclude, print_changes};
use outcome::{detach, diff, report, report_stale};
use pan_config::context::layers::Kind;
use pan_config::context::sync::{self, Plan};
use pan_config::error::{one_line, problem};
use pan_config::harness::Harness;
use pan_config::manage::verify;

use crate::app::App;

#[derive(Subcommand)]
pub enum Command {
    /// Show the layers that apply here, and the bundled rules
    List {
        /// Only this layer
        #[arg(long)]
        layer: Option<Kind>,
    },
    /// Open a layer in $VISUAL or $EDITOR, creating it if need be
    Edit {
        /// The layer to open
        #[arg(long, default_value = "global")]
        layer: Kind,
    },
    /// Render the layers into CLAUDE.md and AGENTS.md
    Sync {
        /// Change nothing, and exit 1 if anything is stale
        #[arg(long)]
        check: bool,
        /// Only this layer. The project layer alone needs no registered project, as in CI
        #[arg(long)]
        layer: Option<Kind>,
    },
    /// Show what sync would change
    Diff {
        /// Show all that this harness would receive here instead, by layer
        #[arg(long)]
        harness: Option<Harness>,
    },
    /// Check the layers for malformed harness blocks, dead links, imports and repeated text
    Validate,
    /// Take our regions out of every CLAUDE.md and AGENTS.md again
    Detach {
        /// Only show what would change
        #[arg(long)]
        dry_run: bool,
        /// Only the regions of the global layer, or of the project around the working directory
        #[arg(long)]
        layer: Option<Kind>,
    },
}

impl Command {
    pub fn run(self, app: &App) -> Result<()> {
        let scope = app.here()?;
        match self {
            Self::List { layer } => list(app, &scope, layer),
            Self::Edit { layer } => edit(app, &scope, layer),
            Self::Sync { layer: Some(Kind::Workspace), .. } => {
                bail!(problem("only a launch assembles the workspace layer", "sync global or project"))
            }
            Self::Sync { check: false, layer } => report(app, &sync::sync(&app.settings, &scope, layer)?),
            Self::Sync { check: true, layer } => {
                report_stale(app, &Plan::sync(&app.settings, &scope, layer)?.outcome)
            }
            Self::Diff { harness: None } => diff(app, &Plan::sync(&app.settings, &scope, None)?.outcome),
            Self::Diff { harness: Some(harness) } => received(app, &scope, harness),
            Self::Validate => validate(app, &scope),
            Self::Detach { dry_run: false, layer } => detach(app, &scope, layer),
            Self::Detach { dry_run: true, layer: None } => {
                diff(app, &Plan::detach(&app.settings, &scope)?.outcome)
            }
            Self::Detach { dry_run: true, layer: Some(kind) } => {
                diff(app, &Plan::detach_layer(&app.settings, &scope, kind)?.outcome)
            }
        }
    }
}

pub fn sync_everything(app: &App, check: bool) -> Result<()> {
    let (home, scope) = (&app.home, app.here()?);
    let mut outcome = if check {
        Plan::sync(&app.settings, &scope, None)?.outcome
    } else {
        sync::sync(&app.settings, &scope, None)?
    };
    for entry in app.registry()?.iter() {
        let Err(missing) = verify::check_intact(home, entry) else { continue };
        match if check { Err(missing) } else { verify::repair(home, entry) } {
            Ok(_) => outcome.notes.push(format!("{}: cached {}", entry.id, entry.commit.short())),
            Err(error) => outcome.errors.push(one_line(&error)),
        }
    }
    if check {
        outcome.errors.extend(verify::check_launch_files(home).err().as_ref().map(one_line));
        return report_stale(app, &outcome);
    }
    verify::launch_files(home, true)?;
    report(app, &outcome)
}
