//! What every command starts from.

use anyhow::Result;
use camino::Utf8PathBuf;
use pan_config::error::{one_line, problem};
use pan_config::home::{self, Home};
use pan_config::scope::{Named, Scope};
use pan_config::settings::{Project, Settings};
use pan_config::state::Registry;
use pan_config::workspace::{LaunchFlags, Workspace};

use crate::terminal::{self, Terminal};

pub struct App {
    pub home: Home,
    pub settings: Settings,
    pub dir: Utf8PathBuf,
    pub out: Terminal,
}

impl App {
    pub fn new(json: bool) -> Result<Self> {
        Ok(Self::in_home(Home::from_env()?, home::working_directory()?, Terminal::new(json)))
    }

    pub fn in_home(home: Home, dir: Utf8PathBuf, out: Terminal) -> Self {
        Self { settings: Settings::of(home.clone()), home, dir, out }
    }

    /// As a launch from this shell would have it in `scope`.
    pub fn workspace(&self, scope: Scope) -> Result<Workspace<'_>> {
        Workspace::at(&self.settings, scope, &LaunchFlags::default())
    }

    /// The packs as the whole machine has them.
    pub fn registry(&self) -> Result<Registry> {
        Registry::global(&self.settings)
    }

    pub fn registry_at(&self, scope: &Scope) -> Result<Registry> {
        Registry::at(&self.settings, scope)
    }

    /// The packs as a launch in the working directory has them.
    pub fn registry_here(&self) -> Result<Registry> {
        self.registry_at(&self.here_or_global())
    }

    /// The scope of a launch in the working directory.
    pub fn here(&self) -> Result<Scope> {
        Scope::at(&self.dir, &*self.settings.projects()?, &Named::default())
    }

    /// For the commands that have to work while the projects cannot be read.
    pub fn here_or_global(&self) -> Scope {
        self.here().unwrap_or_else(|error| {
            terminal::warn_once(format_args!("going on as outside any project: {}", one_line(&error)));
            Scope::default()
        })
    }

    pub fn named(&self, named: &Named) -> Result<Scope> {
        Scope::named(&self.dir, &*self.settings.projects()?, named)
    }

    /// The project with this key, or else the one around the working directory.
    pub fn project(&self, key: Option<&str>) -> Result<Project> {
        let scope = self.named(&Named { project: Some(key.unwrap_or(".").into()), issue: None })?;
        scope.project.ok_or_else(|| problem("no project", "run pan project add"))
    }

    /// The key that a `--project` stands for, if there is one.
    pub fn project_key(&self, typed: Option<&str>) -> Result<Option<String>> {
        typed.map(|typed| Ok(self.project(Some(typed))?.key)).transpose()
    }
}

/// The flag of every command that asks.
#[derive(Clone, Copy, clap::Args)]
pub struct Yes {
    /// Consent without being asked
    #[arg(long, short)]
    pub yes: bool,
}

/// The flags of every command that previews a commit.
#[derive(Clone, Copy, clap::Args)]
pub struct Previewing {
    #[command(flatten)]
    pub yes: Yes,
    /// Show the whole preview, however long
    #[arg(long)]
    pub full: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Switch {
    On,
    Off,
}
