//! `pan group`, and `pan skills set --group`.

use anyhow::{Result, bail};
use clap::Subcommand;
use pan_config::error::problem;
use pan_config::listing::Listing;
use pan_config::manage::group::{members_for, members_of};
use pan_config::manage::set::{self, Setting};
use pan_config::names::is_slug;
use pan_config::state::{Place, Subject};
use pan_config::store::group::{Group, Members, Origin};
use pan_config::text::{counted, first_few};
use pan_config::workspace::{LaunchFlags, Workspace};
use serde::Serialize;

use crate::app::App;
use crate::everyday::switch::{self, Target};
use crate::terminal::{Cell, DIM};
use crate::{complete, terminal};

#[derive(Subcommand)]
pub enum Command {
    /// Store a group, in place of any with that name
    Save {
        #[arg(add = complete::groups())]
        name: String,
        /// As for pan on. TARGET=off leaves a part out, TARGET=manual is as --manual, and TARGET%HARNESS is as --harness [default: what is on here]
        #[arg(value_name = "TARGET", add = complete::targets())]
        targets: Vec<String>,
    },
    /// List your groups and the team file's
    List,
    /// Show what a group stands for here
    Show {
        #[arg(add = complete::groups())]
        name: String,
    },
    /// Delete a group of yours. Toggles that were set from it stay
    Remove {
        #[arg(add = complete::groups())]
        name: String,
    },
}

impl Command {
    pub fn run(self, app: &App) -> Result<()> {
        match self {
            Self::Save { name, targets } => save(app, &name, &targets),
            Self::List => list(app),
            Self::Show { name } => show(app, &name),
            Self::Remove { name } => remove(app, &name),
        }
    }
}

fn save(app: &App, name: &str, targets: &[String]) -> Result<()> {
    if !is_slug(name) {
        bail!(problem(
            format_args!("invalid group name: {name}"),
            "use lower-case letters, digits and hyphens"
        ));
    }
    let here = app.here()?;
    let members = match targets {
        [] => members_of(&Listing::of(&app.workspace(here)?).rows),
        _ => members_for(&app.home, &app.registry_at(&here)?, &here, targets)?,
    };
    app.settings.set_group(name, Some(&members))?;
    let content = if members.is_empty() { "no packs at all".into() } else { first_few(&members) };
    app.out.say(format_args!("Saved group {name}: {content}"));
    app.out.styled(DIM, format_args!("Use it with pan-launch --group {name}, or PAN_GROUP={name}."));
    app.out.json(&Group { name: name.to_owned(), origin: Origin::Own, members })
}

fn list(app: &App) -> Result<()> {
    let all = Group::all(&*app.settings.config()?, &app.registry_here()?);
    let row = |group: &Group| {
        [&group.name, describe(group.origin), &first_few(&group.members)].map(Cell::plain).into()
    };
    app.out.table(&["GROUP", "FROM", "MEMBERS"], all.iter().map(row));
    app.out.json(&all)
}

#[derive(Serialize)]
struct Shown<'a> {
    #[serde(flatten)]
    group: &'a Group,
    targets: Vec<Member>,
    gone: &'a [String],
    skills: &'a [&'a String],
}

#[derive(Serialize)]
struct Member {
    #[serde(flatten)]
    target: Target,
    enabled: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    manual: bool,
}

fn show(app: &App, name: &str) -> Result<()> {
    let workspace = Workspace::load(
        &app.settings,
        &app.dir,
        &LaunchFlags { group: Some(name.into()), ..LaunchFlags::default() },
    )?;
    let group = Group::named(&*app.settings.config()?, &workspace.registry, name)?;
    let Members { toggles, gone, unheeded } =
        group.resolve(&app.home, &workspace.registry, &workspace.scope)?;
    let listing = Listing::of(&workspace);
    let gets: Vec<_> = listing.rows.packs.iter().flat_map(|pack| pack.enabled()).map(|it| &it.name).collect();
    app.out.field("Group", format_args!("{name}, from {}", describe(group.origin)));
    app.out.fields("Members", &group.members);
    app.out.fields("Gone", gone.iter().map(|member| format!("{member}: nothing here matches it")));
    app.out.fields("Unheeded", &unheeded);
    app.out.field("Brings", format_args!("{} {}", counted(gets.len(), "skill"), first_few(&gets)));
    let targets = toggles
        .iter()
        .map(|(subject, state)| Member {
            target: subject.into(),
            enabled: state.is_on(),
            manual: *state == Setting::Manual,
        })
        .collect();
    app.out.json(&Shown { group: &group, targets, gone: &gone, skills: &gets })
}

fn remove(app: &App, name: &str) -> Result<()> {
    let group = Group::named(&*app.settings.config()?, &app.registry_here()?, name)?;
    if group.origin != Origin::Own {
        let step = match group.origin {
            Origin::TeamFile => "delete it from .overdeck/packs.yaml",
            _ => "pan group save replaces it",
        };
        bail!(problem(format_args!("group {name} is from {}, and not yours", describe(group.origin)), step));
    }
    app.settings.set_group(name, None)?;
    app.out.say(format_args!("Removed group {name}: {}", group.members.join(" ")));
    app.out.json(&group)
}

/// As in Overdeck, nothing is written unless every member is known. Clearing passes over those that are gone.
pub fn set(app: &App, name: &str, place: &Place, state: Setting) -> Result<()> {
    let scope = place.shown_from(&app.settings, app.here()?)?;
    let registry = app.registry_at(&scope)?;
    let group = Group::named(&*app.settings.config()?, &registry, name)?;
    let Members { mut toggles, gone, unheeded } = group.resolve(&app.home, &registry, &scope)?;
    unheeded.iter().for_each(terminal::warn);
    if group.origin == Origin::TeamFile && !state.is_on() {
        // Clearing these would turn on what the user may have turned off.
        toggles.retain(|(subject, _)| !matches!(subject, Subject::Part(_)));
    }
    if !gone.is_empty() && state != Setting::Inherit {
        let message = format!("nothing here matches {} of group {name}", gone.join(", "));
        bail!(problem(message, "add what is missing, or save the group again"));
    }
    let state_of = |of_member: Setting| match state {
        Setting::On => of_member,
        _ if of_member.is_on() => state,
        Setting::Manual => Setting::Off,
        Setting::Off | Setting::Inherit => Setting::Inherit,
    };
    let changes: Vec<_> =
        toggles.iter().map(|(subject, state)| (subject.clone(), state_of(*state))).collect();
    set::store_each(&app.settings, place, &changes)?;
    let members: Vec<_> =
        toggles.into_iter().filter(|(_, state)| state.is_on()).map(|(subject, _)| subject).collect();
    let switched = switch::announce(app, place, &members, state)?;
    app.out.json(&switched.of(Target { kind: "group", name: name.to_owned(), harness: None }))
}

fn describe(origin: Origin) -> &'static str {
    match origin {
        Origin::Own => "config.yaml",
        Origin::TeamFile => "the team file",
        Origin::BuiltIn => "Overdeck",
    }
}
