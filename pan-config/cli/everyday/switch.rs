//! `pan on` and `pan off`.

use anyhow::Result;
use camino::Utf8PathBuf;
use clap::Args;
use pan_config::error::one_line;
use pan_config::listing::Listing;
use pan_config::manage::set::{self, Setting};
use pan_config::names::{IssueId, PluginId, SkillId};
use pan_config::scope::Named;
use pan_config::state::{Levels, Place, Subject, on_or_off};
use pan_config::store::targets::Targets;
use pan_config::text::first_few;
use serde::Serialize;

use crate::app::App;
use crate::terminal::{self, DIM};
use crate::{advice, complete, project};

#[derive(Args)]
pub struct Switch {
    /// A pack, PLUGIN@PACK, PACK/NAME, a native skill or an installed plugin. * and ? make it a glob
    #[arg(value_name = "TARGET", required = true, add = complete::targets())]
    targets: Vec<String>,

    #[command(flatten)]
    place: PlaceFlags,
}

#[derive(Args)]
#[group(multiple = false)]
pub struct PlaceFlags {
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

#[derive(Serialize)]
pub struct Switched {
    targets: Vec<Target>,
    state: Setting,
    project: Option<String>,
    issue: Option<IssueId>,
    worktree: Option<Utf8PathBuf>,
    file: Utf8PathBuf,
    /// The one thing that `pan skills set` was given.
    #[serde(flatten)]
    named: Option<Target>,
    /// Where the toggles show, if something was turned on.
    #[serde(skip)]
    pub listing: Option<Listing>,
}

#[derive(Serialize)]
pub struct Target {
    pub kind: &'static str,
    pub name: String,
}

impl Switched {
    pub fn of(self, named: Target) -> Self {
        Self { named: Some(named), ..self }
    }
}
impl From<&Subject> for Target {
    fn from(subject: &Subject) -> Self {
        Self { kind: subject.kind(), name: subject.name().to_owned() }
    }
}

impl PlaceFlags {
    /// With no flag, the global one.
    pub fn place(&self, app: &App) -> Result<Place> {
        if self.worktree {
            return Place::checkout_of(&app.here()?);
        }
        Ok(Place::narrowest_of(
            &app.named(&Named { project: self.project.clone(), issue: self.issue.clone() })?,
        ))
    }

    fn mean_this_project(&self) -> bool {
        self.project.as_deref().is_none_or(|key| key == ".")
            && self.issue.is_none()
            && !self.worktree
            && !self.global
    }
}

impl Switch {
    pub fn run(self, app: &App, state: Setting) -> Result<()> {
        let named = if self.place.mean_this_project() { None } else { Some(self.place.place(app)?) };
        let scope = match &named {
            Some(place) if place.project().is_some() => place.scope(&app.settings, &app.dir)?,
            _ => app.here()?,
        };
        if named.is_none() {
            project::require_project(app, &scope)?;
        }

        let registry = app.registry_at(&scope)?;
        let targets =
            Targets { home: &app.home, registry: &registry, scope: &scope, turning_on: state == Setting::On };
        let subjects = targets.find_all(&self.targets)?;

        // Only now, so that a typo registers no project.
        let place = match named {
            Some(place) => place,
            None => Place::Project(project::this_project(app)?.key),
        };
        app.out.json(&store(app, &place, &subjects, state)?)
    }
}

/// Stores the toggles, and says so.
pub fn store(app: &App, place: &Place, subjects: &[Subject], state: Setting) -> Result<Switched> {
    set::store(&app.settings, place, subjects, state)?;
    announce(app, place, subjects, state)
}

/// Says what has been stored, and what follows from it.
pub fn announce(app: &App, place: &Place, subjects: &[Subject], state: Setting) -> Result<Switched> {
    let file = place.file(&app.settings)?;
    let names = first_few(subjects.iter().map(Subject::to_string));
    let in_file = place.issue().map(|_| format!(" ({file})")).unwrap_or_default();
    app.out.say(format_args!("{names}: {} at {place}{in_file}", state.value().map_or("inherit", on_or_off)));
    follow_up(app, place, subjects, state)
}

/// Says only what follows from it.
pub fn follow_up(app: &App, place: &Place, subjects: &[Subject], state: Setting) -> Result<Switched> {
    // The toggles are stored, whatever else is wrong with the settings.
    let listing = point_out_effects(app, place, subjects, state).unwrap_or_else(|error| {
        terminal::warn(one_line(&error));
        None
    });
    Ok(Switched {
        targets: subjects.iter().map(Target::from).collect(),
        state,
        project: place.project().map(Into::into),
        issue: place.issue().cloned(),
        worktree: place.checkout().map(Into::into),
        file: place.file(&app.settings)?,
        named: None,
        listing,
    })
}

fn point_out_effects(
    app: &App,
    place: &Place,
    subjects: &[Subject],
    state: Setting,
) -> Result<Option<Listing>> {
    let here = app.here()?;
    if let Some(wanted) = state.value().filter(|_| place.issue().is_none() && place.applies_to(&here)) {
        point_out_narrower_values(app, &Levels::at(&app.settings, &here)?, subjects, wanted);
    }
    if state == Setting::Off {
        point_out_parts_left_on(app, place, subjects)?;
        advice::about_strays(app, &here);
    }

    let scope = place.shown_from(&app.settings, here)?;
    if state == Setting::On {
        let listing = Listing::of(&app.workspace(scope)?);
        advice::about_costs(app, &listing);
        return Ok(Some(listing));
    }
    if subjects.iter().any(|subject| matches!(subject, Subject::Skill(_))) {
        advice::about_calls(app, &app.workspace(scope)?, subjects)?;
    }
    Ok(None)
}

/// Says so if a value just stored is overridden in the working directory.
fn point_out_narrower_values(app: &App, levels: &Levels, subjects: &[Subject], wanted: bool) {
    let mut decisions = subjects.iter().filter_map(|subject| Some((subject, subject.decision(levels)?)));
    if let Some((subject, decision)) = decisions.find(|(_, decision)| decision.enabled != wanted) {
        let it = if subjects.len() == 1 { "it" } else { subject.name() };
        app.out.styled(DIM, format_args!("In this directory {it} is still {decision}."));
    }
}

/// A pack's toggle does not outrank those of its plugins and skills in the same place.
fn point_out_parts_left_on(app: &App, place: &Place, subjects: &[Subject]) -> Result<()> {
    let values = place.toggles(&app.settings)?;
    let on = values.packs.iter().chain(&values.skills).filter(|(_, on)| **on).map(|(name, _)| name);
    for subject in subjects {
        let Subject::Pack(pack) = subject else { continue };
        let is_part = |name: &&String| {
            SkillId::is_in(name, pack) || PluginId::parse(name).is_some_and(|id| id.pack == pack)
        };
        let parts: Vec<_> = on.clone().filter(is_part).collect();
        if !parts.is_empty() {
            app.out.styled(DIM, format_args!("Still on by toggles of their own: {}.", first_few(parts)));
        }
    }
    Ok(())
}
