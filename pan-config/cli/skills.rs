//! `pan skills`: what is on, and switching it.

use anyhow::{Result, bail};
use clap::{Args, Subcommand};
use pan_config::error::problem;
use pan_config::manage::set::{self, Setting};
use pan_config::names::{PluginId, SkillId};
use pan_config::state::Subject;
use pan_config::store::targets::Targets;

use crate::app::App;
use crate::dialogue::Screens;
use crate::everyday::switch::{self, PlaceFlags};
use crate::list::List;
use crate::special::deft;
use crate::{complete, group, pack, team};

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Skills {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    list: List,
}

#[derive(Subcommand)]
enum Command {
    /// Show every skill, whether a launch here would get it, and which level decided
    List {
        /// Show only what has all of these in its name or description
        words: Vec<String>,
        #[command(flatten)]
        list: List,
    },
    /// Turn a pack, a plugin or a skill on or off: globally, or for a project, an issue or a checkout
    Set(Set),
    /// Add, review, update and remove skill packs
    #[command(subcommand)]
    Pack(pack::Command),
    /// Write this project's packs and toggles to .overdeck/packs.yaml, for the team
    Export(team::Export),
    /// Preview and adopt the packs and toggles of .overdeck/packs.yaml
    Import(team::Import),
    /// Inspect a Deft Directive project, and switch its managed mode
    #[command(subcommand)]
    Deft(deft::Command),
}

impl Skills {
    pub fn tidies(&self) -> bool {
        matches!(
            self.command,
            Some(Command::Set(_) | Command::Pack(pack::Command::Add(_) | pack::Command::Update(_)))
        )
    }

    pub fn run(self, app: &App) -> Result<()> {
        match self.command.unwrap_or(Command::List { words: Vec::new(), list: self.list }) {
            Command::List { words, list } => list.run(app, &words),
            Command::Set(set) => set.run(app),
            Command::Pack(command) => command.run(app),
            Command::Export(export) => export.run(app),
            Command::Import(import) => import.run(app, Screens::Detailed),
            Command::Deft(command) => command.run(app),
        }
    }
}

#[derive(Args)]
#[command(allow_missing_positional = true)]
struct Set {
    /// A native skill's name, PACK/NAME or PACK/PLUGIN:NAME
    #[arg(add = complete::skills_or_states(), conflicts_with_all = ["pack", "plugin", "group"])]
    skill: Option<String>,
    state: Setting,
    /// Switch this whole pack. Its opt-in skills are only turned on one by one
    #[arg(long, value_name = "ID", add = complete::packs())]
    pack: Option<String>,
    /// Switch an installed plugin, or one plugin of a pack, with all of its parts
    #[arg(long, value_name = "PLUGIN@PACK", value_parser = PluginId::check, conflicts_with = "pack", add = complete::plugins())]
    plugin: Option<String>,
    /// Switch every member of this group
    #[arg(long, value_name = "NAME", conflicts_with_all = ["pack", "plugin"], add = complete::groups())]
    group: Option<String>,
    #[command(flatten)]
    place: PlaceFlags,
}

impl Set {
    fn run(self, app: &App) -> Result<()> {
        let place = self.place.place(app)?;
        if let Some(name) = &self.group {
            return group::set(app, name, &place, self.state);
        }

        let scope = place.scope(&app.settings, &app.dir)?;
        let subject = match (self.pack, self.plugin, self.skill) {
            (Some(id), ..) => Subject::Pack(id),
            (_, Some(id), _) => Targets {
                home: &app.home,
                registry: &app.registry_at(&scope)?,
                scope: &scope,
                turning_on: false,
            }
            .plugin(&id)?,
            (.., Some(name)) if SkillId::is_part(&name) => Subject::Part(name),
            (.., Some(name)) => Subject::Skill(SkillId::as_stored(&name)),
            _ => bail!(problem("nothing to switch", "name a skill, or a pack with --pack ID")),
        };
        set::check(&app.settings, &scope, &subject, self.state)?;

        let switched = switch::store(app, &place, std::slice::from_ref(&subject), self.state)?;
        app.out.json(&switched.of((&subject).into()))
    }
}
