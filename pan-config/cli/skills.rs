//! `pan skills`: what is on, and switching it.

use anyhow::{Result, bail};
use clap::{Args, Subcommand};
use pan_config::error::problem;
use pan_config::manage::listing::{Listing, PackRow, PluginRow, SkillRow};
use pan_config::manage::set::{self, Setting, Subject};
use pan_config::model::{PartKind, tally};
use pan_config::names::{IssueId, PluginId, SkillId};
use pan_config::scope::{Named, Scope};
use pan_config::state::{Decision, Levels, on_or_off, toggle_label};
use pan_config::text::counted;
use serde_json::json;

use crate::app::App;
use crate::special::deft;
use crate::terminal::{self, BOLD, Cell, DIM};
use crate::{complete, pack, team};

const DESCRIPTION_WIDTH: usize = 60;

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
    List(List),
    /// Turn a pack, a plugin or a skill on or off: globally, or for a project, an issue or a checkout
    Set(Set),
    /// Add, review, update and remove skill packs
    #[command(subcommand)]
    Pack(pack::Command),
    /// Write this project's packs and toggles to .overdeck/packs.yaml, for the team
    Export {
        /// Overwrite changes in the file that this machine has not imported
        #[arg(long)]
        force: bool,
    },
    /// Preview and adopt the packs and toggles of .overdeck/packs.yaml
    Import(team::Import),
    /// Inspect a Deft Directive project, and switch its managed mode
    #[command(subcommand)]
    Deft(deft::Command),
}

impl Skills {
    pub fn run(self, app: &App) -> Result<()> {
        match self.command.unwrap_or(Command::List(self.list)) {
            Command::List(list) => list.run(app),
            Command::Set(set) => set.run(app),
            Command::Pack(command) => command.run(app),
            Command::Export { force } => team::export(app, force),
            Command::Import(import) => import.run(app),
            Command::Deft(command) => command.run(app),
        }
    }
}

#[derive(Args)]
struct List {
    /// As this project has it; . is the one around the working directory
    #[arg(long, value_name = "KEY", add = complete::projects())]
    project: Option<String>,
    /// As this issue has it
    #[arg(long, value_name = "ID")]
    issue: Option<IssueId>,
    /// As it is outside every project
    #[arg(long, conflicts_with_all = ["project", "issue"])]
    global: bool,
}

impl List {
    fn run(self, app: &App) -> Result<()> {
        let is_named = self.global || self.project.is_some() || self.issue.is_some();
        let named = Named { project: self.project, issue: self.issue };
        let scope = if is_named { app.named(&named)?.at_home() } else { app.here()? };
        let Listing { packs, native, warnings } = Listing::of(&app.home, &scope)?;
        warnings.iter().for_each(terminal::warn);

        app.out.styled(DIM, format_args!("Levels: {}", levels_of(&scope)));
        if !native.is_empty() {
            app.out.say("");
            app.out.styled(BOLD, "Native skills");
            print_skills(app, &native);
        }
        for pack in &packs {
            app.out.say("");
            app.out.styled(BOLD, format_args!("Pack {}", summary(pack)));
            pack.warnings.iter().for_each(|warning| terminal::warn(format_args!("{}: {warning}", pack.id)));
            print_plugins(app, &pack.plugins);
            print_skills(app, &pack.skills);
        }
        if packs.is_empty() {
            app.out.say(pack::NONE_YET);
        }
        app.out.json(&native.iter().chain(packs.iter().flat_map(|pack| &pack.skills)).collect::<Vec<_>>())
    }
}

fn levels_of(scope: &Scope) -> String {
    let issue =
        scope.issue.as_ref().filter(|_| scope.issue_owner.is_some()).map(|issue| format!("issue {issue}"));
    let project = scope.project.as_ref().map(|project| format!("project {}", project.key));
    issue.into_iter().chain(project).chain(["global".into()]).collect::<Vec<_>>().join(", ")
}

/// `id @ v1 (abc1234): on (project), 3 of 4 skills on, about 120 tokens`.
pub fn summary(pack: &PackRow) -> String {
    let PackRow { id, reference, decision, tokens, .. } = pack;
    let (commit, enabled, all) = (pack.commit.short(), pack.enabled().count(), pack.skills.len());
    let cost = if enabled > 0 { format!(", about {tokens} tokens") } else { String::new() };
    let pin = pack.pinned_by.remark();
    if !pack.is_whole {
        return format!("{id} @ {reference} ({commit}): {decision}, {enabled} of {all} skills on{cost}{pin}");
    }
    let plugins = format!(
        "{} of {} on",
        pack.plugins.iter().filter(|plugin| plugin.decision.enabled).count(),
        counted(pack.plugins.len(), "plugin")
    );
    let counts = [vec![plugins], tally(pack.enabled().map(|skill| skill.kind))].concat().join(", ");
    format!("{id} @ {reference} ({commit}): {decision}, whole, {counts}{cost}{pin}")
}

fn print_plugins(app: &App, plugins: &[PluginRow]) {
    let row = |plugin: &PluginRow| row(&plugin.name, plugin.decision, plugin.description.clone());
    if !plugins.is_empty() {
        app.out.table(&["PLUGIN", "STATE", "SOURCE", "DESCRIPTION"], plugins.iter().map(row));
    }
}

fn row(name: &str, decision: Decision, description: String) -> Vec<Cell> {
    vec![
        Cell::plain(name),
        Cell::state(decision.enabled),
        Cell::plain(decision.source),
        Cell::new(DIM, description).cut_to(DESCRIPTION_WIDTH),
    ]
}

fn print_skills(app: &App, skills: &[SkillRow]) {
    let row = |skill: &SkillRow| {
        let kind = (skill.kind != PartKind::Skill).then(|| skill.kind.singular());
        let tags: String =
            kind.into_iter().chain(skill.opt_in.then_some("opt-in")).map(|tag| format!("[{tag}] ")).collect();
        row(&skill.name, skill.decision, tags + &skill.description)
    };
    if !skills.is_empty() {
        app.out.table(&["NAME", "STATE", "SOURCE", "DESCRIPTION"], skills.iter().map(row));
    }
}

#[derive(Args)]
#[command(allow_missing_positional = true)]
struct Set {
    /// A native skill's name, PACK/NAME or PACK/PLUGIN:NAME
    #[arg(add = complete::skills_or_states(), conflicts_with_all = ["pack", "plugin"])]
    skill: Option<String>,
    state: Setting,
    /// Switch this whole pack. Its opt-in skills are only turned on one by one
    #[arg(long, value_name = "ID", add = complete::packs())]
    pack: Option<String>,
    /// Switch one plugin of a pack, with all of its parts
    #[arg(long, value_name = "PLUGIN@PACK", value_parser = PluginId::check, conflicts_with = "pack", add = complete::plugins())]
    plugin: Option<String>,
    /// For this project only; . is the one around the working directory
    #[arg(long, value_name = "KEY", add = complete::projects())]
    project: Option<String>,
    /// For this issue only
    #[arg(long, value_name = "ID", conflicts_with = "project")]
    issue: Option<IssueId>,
    /// For this checkout only. It ranks above the issue, and is stored outside the checkout
    #[arg(long, conflicts_with_all = ["project", "issue", "global"])]
    worktree: bool,
    /// Everywhere, which is the default
    #[arg(long, conflicts_with_all = ["project", "issue"])]
    global: bool,
}

impl Set {
    fn run(self, app: &App) -> Result<()> {
        let (subject, name, kind) =
            match (self.pack, self.plugin, self.skill.as_deref().map(SkillId::as_stored)) {
                (Some(id), ..) => (Subject::Pack(id.clone()), id, "pack"),
                (_, Some(id), _) => (Subject::Plugin(id.clone()), id, "plugin"),
                (.., Some(name)) => (Subject::Skill(name.clone()), name, "skill"),
                _ => bail!(problem("nothing to switch", "name a skill, or a pack with --pack ID")),
            };
        let scope = app.named(&Named { project: self.project, issue: self.issue })?;
        let here = self.worktree.then(|| app.here()).transpose()?;
        let file = match &here {
            Some(here) => set::set_in_worktree(&app.home, here, &subject, self.state)?,
            None => set::set(&app.home, &scope, &subject, self.state)?,
        };
        let worktree = here.as_ref().map(Scope::root);
        let level = match (&scope.issue, &scope.project) {
            _ if self.worktree => format!("worktree {}", worktree.unwrap_or(&app.dir)),
            (Some(issue), _) => format!("issue {issue} ({file})"),
            (None, Some(project)) => format!("project {}", project.key),
            (None, None) => "global".into(),
        };
        let state = self.state.value().map_or("inherit", on_or_off);
        app.out.say(format_args!(
            "{}: {state} at {level}",
            if kind == "skill" { name.clone() } else { toggle_label(&name) }
        ));
        if let Some(wanted) = self.state.value() {
            point_out_narrower_value(app, &scope, &subject, wanted);
        }
        let project = scope.project.as_ref().map(|project| &project.key);
        app.out.json(&json!({
            "kind": kind, "name": name, "state": self.state, "project": project, "issue": scope.issue, "worktree": worktree, "file": file,
        }))
    }
}

/// Says so if the value just stored is overridden in the working directory.
fn point_out_narrower_value(app: &App, stored_at: &Scope, subject: &Subject, wanted: bool) {
    let (Ok(here), Ok(config)) = (app.here(), app.config()) else { return };
    let key = |scope: &Scope| scope.project.as_ref().map(|project| project.key.clone());
    let reaches_here =
        stored_at.issue.is_none() && (stored_at.project.is_none() || key(stored_at) == key(&here));
    let Some(levels) = Levels::load(&app.home, &config, &here).ok().filter(|_| reaches_here) else { return };
    let decision = match subject {
        Subject::Pack(id) | Subject::Plugin(id) => {
            PluginId::parse(id).map_or_else(|| levels.pack(id), |id| levels.plugin(id))
        }
        Subject::Skill(name) => match SkillId::parse(name) {
            Some(id) => levels.pack_skill(id.pack, id.name, true),
            None => levels.native_skill(name),
        },
    };
    if decision.enabled != wanted {
        app.out.styled(DIM, format_args!("In this directory it is still {decision}."));
    }
}
