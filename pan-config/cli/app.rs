//! What every command starts from.

use anyhow::Result;
use camino::Utf8PathBuf;
use pan_config::error::problem;
use pan_config::home::{self, Home};
use pan_config::manage::Whereabouts;
use pan_config::scope::{Named, Scope};
use pan_config::settings::{Config, Project, Projects};
use pan_config::state::Registry;

use crate::terminal::Terminal;

pub struct App {
    pub home: Home,
    pub dir: Utf8PathBuf,
    pub out: Terminal,
}

impl App {
    pub fn new(json: bool) -> Result<Self> {
        Ok(Self { home: Home::from_env()?, dir: home::working_directory()?, out: Terminal::new(json) })
    }

    pub fn config(&self) -> Result<Config> {
        Config::load(&self.home)
    }

    /// The packs as the whole machine has them.
    pub fn registry(&self) -> Result<Registry> {
        Registry::load_global(&self.home)
    }

    pub fn registry_at(&self, scope: &Scope) -> Result<Registry> {
        Ok(Registry::at(&self.home, &self.config()?, scope))
    }

    /// The packs as a launch in the working directory has them, or with broken projects the global ones.
    pub fn registry_here(&self) -> Result<Registry> {
        self.here().map_or_else(|_| self.registry(), |here| self.registry_at(&here))
    }

    pub fn whereabouts(&self, project: Option<&str>) -> Result<Whereabouts> {
        Ok(Whereabouts {
            here: self.here().unwrap_or_default(),
            project: project.map(|key| self.project(Some(key))).transpose()?,
        })
    }

    pub fn projects(&self) -> Result<Projects> {
        Projects::load(&self.home)
    }

    /// The scope of a launch in the working directory.
    pub fn here(&self) -> Result<Scope> {
        Scope::at(&self.dir, &self.projects()?, &Named::default())
    }

    pub fn named(&self, named: &Named) -> Result<Scope> {
        Scope::named(&self.dir, &self.projects()?, named)
    }

    /// The project with this key, or else the one around the working directory.
    pub fn project(&self, key: Option<&str>) -> Result<Project> {
        let scope = self.named(&Named { project: Some(key.unwrap_or(".").into()), issue: None })?;
        scope.project.ok_or_else(|| problem("no project", "run pan project add"))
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
