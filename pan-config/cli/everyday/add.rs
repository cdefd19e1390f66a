//! `pan add`: trust a pack, and turn it on here.

use anyhow::Result;
use clap::Args;
use pan_config::launch::{Launch, Options};
use pan_config::manage::Proposal;
use pan_config::manage::listing::CodeState;
use pan_config::manage::set::{Level, Setting};
use pan_config::model::Journal;
use pan_config::names::PluginId;
use pan_config::scope::Scope;
use pan_config::state::{Subject, stored_for};
use serde_json::{Value, json};

use super::take::{Taken, Wanted};
use super::{require_project, step_to_route, switch, this_project, usual_route};
use crate::app::App;
use crate::terminal::BOLD;

#[derive(Args)]
pub struct Add {
    #[command(flatten)]
    wanted: Wanted,
    /// Turn it on in every directory
    #[arg(long, short)]
    global: bool,
}

impl Add {
    pub fn run(self, app: &App) -> Result<()> {
        let here = if self.global { Scope::default() } else { app.here()? };
        if !self.global {
            require_project(app, &here)?;
        }
        let taken = self
            .wanted
            .take(app, &self.wanted.request(), &here, |proposal| self.spare_other_places(app, proposal))?;
        let project = (!self.global).then(|| this_project(app)).transpose()?;
        let level = Level::narrowest_of(Scope { project, ..Scope::default() });
        let subjects: Vec<_> = taken.iter().flat_map(subjects_of).collect();
        let mut report = switch::store(app, &level, &subjects, Setting::On)?;
        for Taken { entry, .. } in taken.iter().filter(|taken| taken.code == CodeState::Withheld) {
            app.out.say(format_args!(
                "Its code is withheld. To see and allow it: pan skills pack allow-code {} on",
                entry.id
            ));
        }
        let step = step_left(app, &taken);
        app.out.styled(BOLD, step.as_deref().unwrap_or("It applies from the next launch."));
        (report["packs"], report["next"]) =
            (taken.into_iter().map(|taken| taken.report).collect::<Value>(), json!(step));
        app.out.json(&report)
    }

    /// Another depth, plugin or commit is for this project alone, if the pack is on anywhere else.
    fn spare_other_places(&self, app: &App, proposal: &mut Proposal) -> Result<()> {
        if self.global || proposal.trusted.is_none() {
            return Ok(());
        }
        let project = this_project(app)?;
        let stored = stored_for(&app.home, &app.config()?, &app.projects()?, &proposal.entry.id);
        if stored.iter().any(|(_, on, level)| *on && *level != format!("project {}", project.key)) {
            proposal.confine_to(&project);
            app.out.say(format_args!(
                "It is on elsewhere too, so only project {} is pinned to this.",
                project.key
            ));
        }
        Ok(())
    }
}

fn subjects_of(Taken { entry, plugins, .. }: &Taken) -> Vec<Subject> {
    let of_plugin = |plugin: &String| Subject::Plugin(PluginId { plugin, pack: &entry.id }.to_string());
    if plugins.is_empty() {
        vec![Subject::Pack(entry.id.to_string())]
    } else {
        plugins.iter().map(of_plugin).collect()
    }
}

/// The one thing to do, if typing the harness's name here would not bring all of `taken`.
fn step_left(app: &App, taken: &[Taken]) -> Option<String> {
    let (route, mut journal) = (usual_route(app), Journal::dry());
    let additions = Launch::preview(&app.home, &Options::default(), route.harness, &app.dir)
        .decide(&mut journal)
        .additions;
    let is_left_out = |taken: &&Taken| {
        let mut reports = additions.packs.iter().filter(|report| report.id == taken.entry.id);
        reports.all(|report| report.skills.is_empty() && report.plugins.is_empty())
    };
    let Some(Taken { entry, .. }) = taken.iter().find(is_left_out) else { return step_to_route(app, &route) };
    let why = journal.warnings.iter().chain(&additions.notes).find(|line| line.contains(&*entry.id));
    Some(match why {
        Some(why) => format!("{} does not get it yet: {why}", route.harness),
        None => format!("It is off at a narrower level here. To turn it on: pan on {} --worktree", entry.id),
    })
}
