//! `pan on` and `pan off`.

use anyhow::Result;
use camino::Utf8PathBuf;
use clap::Args;
use pan_config::error::one_line;
use pan_config::harness::Harness;
use pan_config::listing::Listing;
use pan_config::manage::set::{self, Setting};
use pan_config::model::PartKind;
use pan_config::names::{IssueId, PluginId, SkillId, ToggleKey};
use pan_config::scope::Named;
use pan_config::state::{Levels, Place, Subject};
use pan_config::store::targets::Targets;
use pan_config::text::first_few;
use serde::Serialize;

use crate::app::App;
use crate::terminal::{self, DIM};
use crate::{advice, complete, project};

#[derive(Args)]
pub struct Switch {
    /// A pack, PLUGIN@PACK, PACK/NAME, PACK/hooks/EVENT, PACK/servers/NAME, a native skill or an installed plugin.
    /// With * or ?, it is a glob
    #[arg(value_name = "TARGET", required = true, add = complete::targets())]
    targets: Vec<String>,

    /// In this harness only; may be repeated
    #[arg(long, value_name = "NAME")]
    harness: Vec<Harness>,
    #[command(flatten)]
    place: PlaceFlags,
}

#[derive(Args)]
pub struct On {
    #[command(flatten)]
    switch: Switch,
    /// For you to type: the model is not told of it, and it costs no tokens
    #[arg(long)]
    manual: bool,
}

impl On {
    pub fn run(self, app: &App) -> Result<()> {
        self.switch.run(app, if self.manual { Setting::Manual } else { Setting::On })
    }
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub harness: Option<String>,
}

impl Switched {
    pub fn of(self, named: Target) -> Self {
        Self { named: Some(named), ..self }
    }
}
impl From<&Subject> for Target {
    fn from(subject: &Subject) -> Self {
        let ToggleKey { name, harness, .. } = subject.key();
        Self { kind: subject.kind(), name: name.to_owned(), harness: harness.map(Into::into) }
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
            Targets { home: &app.home, registry: &registry, scope: &scope, turning_on: state.is_on() };
        let subjects = self.in_harnesses(targets.find_all(&self.targets)?);
        subjects.iter().try_for_each(|subject| set::check_state(subject, state))?;

        // Only now, so that a typo registers no project.
        let place = match named {
            Some(place) => place,
            None => Place::Project(project::this_project(app)?.key),
        };
        app.out.json(&store(app, &place, &subjects, state)?)
    }

    fn in_harnesses(&self, subjects: Vec<Subject>) -> Vec<Subject> {
        if self.harness.is_empty() {
            return subjects;
        }
        subjects
            .iter()
            .flat_map(|subject| self.harness.iter().map(|it| subject.in_harness(Some(it.name()))))
            .collect()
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
    app.out.say(format_args!("{names}: {} at {place}{in_file}", state.word()));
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
    if state != Setting::Inherit && place.issue().is_none() && place.applies_to(&here) {
        point_out_narrower_values(app, &Levels::at(&app.settings, &here)?, subjects, state);
    }
    if state == Setting::Off {
        point_out_parts_left_on(app, place, subjects)?;
        advice::about_strays(app, &here);
    }

    let scope = place.shown_from(&app.settings, here)?;
    if state.is_on() {
        let listing = Listing::of_installed(&app.workspace(scope)?);
        advice::about_costs(app, &listing);
        point_out_limits(app, &listing, subjects, state);
        return Ok(Some(listing));
    }
    if subjects.iter().any(|subject| matches!(subject, Subject::Part(_))) {
        // They say so where an installed plugin's hooks stop too.
        for note in Listing::of(&app.workspace(scope.clone())?).notes {
            app.out.say(format_args!("Note: {note}."));
        }
    }
    if subjects.iter().any(|subject| matches!(subject, Subject::Skill(_))) {
        advice::about_calls(app, &app.workspace(scope)?, subjects)?;
    }
    Ok(None)
}

/// Says what turning `subjects` on, or making them manual, could not do.
fn point_out_limits(app: &App, listing: &Listing, subjects: &[Subject], state: Setting) {
    for pack in listing.rows.packs.iter().filter(|pack| subjects.iter().any(|it| it.pack() == Some(&pack.id)))
    {
        let is_meant = |name: &str| subjects.iter().any(|subject| subject.covers(name));
        for part in pack.parts.iter().filter(|part| is_meant(&part.target)) {
            if pack.plugins.iter().any(|plugin| plugin.name == part.plugin && !plugin.state.is_wanted()) {
                app.out
                    .say(format_args!("{} runs only with its plugin: pan on {}", part.target, part.plugin));
            }
        }

        let is_broad =
            subjects.iter().any(|subject| matches!(subject, Subject::Pack(_) | Subject::Plugin(_)));
        let agents =
            pack.enabled().filter(|row| row.kind == PartKind::Agent && (is_broad || is_meant(&row.name)));
        let agents: Vec<_> = agents.map(|row| &row.name).collect();
        if state == Setting::Manual && !agents.is_empty() {
            app.out.say(format_args!(
                "Agents cannot be typed, so the model is still told of {}.",
                first_few(agents)
            ));
        }
    }
}

/// Says so if a value just stored is overridden in the working directory.
fn point_out_narrower_values(app: &App, levels: &Levels, subjects: &[Subject], wanted: Setting) {
    let mut decisions = subjects.iter().filter_map(|subject| Some((subject, subject.decision(levels)?)));
    if let Some((subject, decision)) = decisions.find(|(_, decision)| decision.setting() != wanted) {
        let it = if subjects.len() == 1 { "it" } else { subject.name() };
        app.out.styled(DIM, format_args!("In this directory {it} is still {decision}."));
    }
}

/// A pack's toggle does not outrank those of its plugins and skills in the same place.
fn point_out_parts_left_on(app: &App, place: &Place, subjects: &[Subject]) -> Result<()> {
    let values = place.toggles(&app.settings)?;
    for subject in subjects.iter().filter(|subject| matches!(subject, Subject::Pack(_))) {
        let ToggleKey { name: pack, harness, .. } = subject.key();
        let values = harness.map_or_else(|| values.clone(), |harness| values.in_harness(harness));
        let on = values.packs.iter().chain(&values.skills).filter(|(_, on)| **on).map(|(name, _)| name);
        let is_its = |toggle: &&String| {
            let ToggleKey { name, is_mark, .. } = ToggleKey::parse(toggle);
            let is_skill = SkillId::is_in(name, pack) && !SkillId::is_part(name);
            !is_mark && (is_skill || PluginId::parse(name).is_some_and(|id| id.pack == pack))
        };
        let parts: Vec<_> = on.filter(is_its).collect();
        if !parts.is_empty() {
            let names = first_few(parts);
            app.out.styled(
                DIM,
                format_args!("Still on by toggles of their own: {names}. Turn each off by its name."),
            );
        }
    }
    Ok(())
}
