//! `pan on` and `pan off`.

use anyhow::Result;
use clap::Args;
use pan_config::manage::set::{Level, Setting};
use pan_config::names::IssueId;
use pan_config::scope::{Named, Scope};
use pan_config::state::{Levels, Subject, on_or_off};
use pan_config::store::targets::Targets;
use pan_config::text::first_few;
use serde_json::{Value, json};

use super::{require_project, this_project};
use crate::app::App;
use crate::terminal::DIM;
use crate::{complete, intake};
use camino::Utf8Path;
use pan_config::names::{PluginId, SkillId};

#[derive(Args)]
pub struct Switch {
    /// A pack, PLUGIN@PACK, PACK/NAME, a native skill or an installed plugin. * and ? make it a glob
    #[arg(value_name = "TARGET", required = true, add = complete::targets())]
    targets: Vec<String>,
    #[command(flatten)]
    level: LevelFlags,
}

#[derive(Args)]
#[group(multiple = false)]
pub struct LevelFlags {
    /// For this project only; . is the one around the working directory
    #[arg(long, value_name = "KEY", add = complete::projects())]
    project: Option<String>,
    /// For this issue only
    #[arg(long, value_name = "ID")]
    issue: Option<IssueId>,
    /// For this checkout only. It ranks above the issue, and is stored outside the checkout
    #[arg(long)]
    worktree: bool,
    /// Everywhere
    #[arg(long, short)]
    global: bool,
}

impl LevelFlags {
    /// With no flag, the global level.
    pub fn level(&self, app: &App) -> Result<Level> {
        if self.worktree {
            return Level::worktree(app.here()?);
        }
        Ok(Level::narrowest_of(
            app.named(&Named { project: self.project.clone(), issue: self.issue.clone() })?,
        ))
    }

    fn means_this_project(&self) -> bool {
        self.project.as_deref().is_none_or(|key| key == ".")
            && self.issue.is_none()
            && !self.worktree
            && !self.global
    }
}

impl Switch {
    pub fn run(self, app: &App, state: Setting) -> Result<()> {
        let named = (!self.level.means_this_project()).then(|| self.level.level(app)).transpose()?;
        let scope = match &named {
            Some(level) if level.scope.project.is_some() => level.scope.clone(),
            _ => app.here()?,
        };
        if named.is_none() {
            require_project(app, &scope)?;
        }
        let targets = Targets {
            home: &app.home,
            registry: &app.registry_at(&scope)?,
            scope: &scope,
            turning_on: state == Setting::On,
        };
        let subjects = targets.find_all(&self.targets)?;
        let level = match named {
            Some(level) => level,
            None => Level::narrowest_of(Scope { project: Some(this_project(app)?), ..Scope::default() }),
        };
        app.out.json(&store(app, &level, &subjects, state)?)
    }
}

/// Stores the toggles, says so, and returns the report.
pub fn store(app: &App, level: &Level, subjects: &[Subject], state: Setting) -> Result<Value> {
    let file = level.store(&app.home, subjects, state)?;
    announce(app, level, subjects, state, &file)
}

/// Says what has been stored in `file`, and what follows from it.
pub fn announce(
    app: &App,
    level: &Level,
    subjects: &[Subject],
    state: Setting,
    file: &Utf8Path,
) -> Result<Value> {
    let names = first_few(subjects.iter().map(Subject::to_string));
    app.out.say(format_args!("{names}: {} at {level}", state.value().map_or("inherit", on_or_off)));
    if let Some(wanted) = state.value() {
        point_out_narrower_values(app, level, subjects, wanted);
    }
    if state == Setting::Off {
        point_out_parts_left_on(app, level, subjects)?;
    }
    // The toggles are stored, whatever else is wrong with the settings.
    let _ = level.place(app.here()).and_then(|scope| intake::point_out(app, &scope, subjects, state));
    Ok(
        json!({ "targets": subjects.iter().map(|it| json!({"kind": it.kind(), "name": it.name()})).collect::<Value>(),
            "state": state,
            "project": level.scope.project.as_ref().filter(|_| !level.is_worktree).map(|project| &project.key),
            "issue": level.scope.issue.as_ref().filter(|_| !level.is_worktree),
            "worktree": level.is_worktree.then(|| level.scope.root()),
            "file": file,
        }),
    )
}

/// Says so if a value just stored is overridden in the working directory.
fn point_out_narrower_values(
    app: &App,
    Level { scope, is_worktree }: &Level,
    subjects: &[Subject],
    wanted: bool,
) {
    let (Ok(here), Ok(config)) = (app.here(), app.config()) else { return };
    let key = |scope: &Scope| scope.project.as_ref().map(|project| project.key.clone());
    let reaches_here =
        *is_worktree || (scope.issue.is_none() && (scope.project.is_none() || key(scope) == key(&here)));
    let Some(levels) = Levels::load(&app.home, &config, &here).ok().filter(|_| reaches_here) else { return };
    let mut decisions = subjects.iter().filter_map(|subject| Some((subject, subject.decision(&levels)?)));
    if let Some((subject, decision)) = decisions.find(|(_, decision)| decision.enabled != wanted) {
        let it = if subjects.len() == 1 { "it" } else { subject.name() };
        app.out.styled(DIM, format_args!("In this directory {it} is still {decision}."));
    }
}

/// A pack's toggle does not outrank those of its plugins and skills at the same level.
fn point_out_parts_left_on(app: &App, level: &Level, subjects: &[Subject]) -> Result<()> {
    let values = level.values(&app.home)?;
    let on = values.packs.iter().chain(&values.skills).filter(|(_, on)| **on).map(|(name, _)| name);
    for subject in subjects {
        let Subject::Pack(pack) = subject else { continue };
        let is_part = |name: &&String| {
            SkillId::is_in(name, pack) || PluginId::parse(name).is_some_and(|id| id.pack == pack)
        };
        let parts: Vec<_> = on.clone().filter(is_part).cloned().collect();
        if !parts.is_empty() {
            app.out.styled(DIM, format_args!("Still on by toggles of their own: {}.", first_few(parts)));
        }
    }
    Ok(())
}
