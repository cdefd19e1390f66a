//! The calls of the Skills page.

use std::collections::BTreeMap;

use anyhow::Result;
use camino::Utf8PathBuf;
use indexmap::IndexMap;
use pan_config::error::one_line;
use pan_config::harness::Harness;
use pan_config::listing::{Cost, Duplicate, Listing, skill_text};
use pan_config::manage::set::{self, Setting};
use pan_config::model::PartKind;
use pan_config::scope::Scope;
use pan_config::settings::Settings;
use pan_config::state::Subject;
use pan_config::store::group::Group;
use pan_config::text::{printable_lines, shell_word};
use pan_config::workspace::{LaunchFlags, Workspace};
use serde::Serialize;

use super::controls::{Control, Controls};
use super::level::{Level, Opened};
use super::pin::Pin;
use crate::advice;
use crate::everyday::list::ToDo;
use crate::status::Status;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Listed {
    level: Level,
    texts: IndexMap<String, String>,
    pins: IndexMap<String, Pin>,
    listing: Listing,
    /// By pack.
    notes: IndexMap<String, Notes>,
    controls: IndexMap<String, Control>,
    /// What `pan list` calls each kind of row.
    nouns: BTreeMap<PartKind, &'static str>,
    /// What goes before a command, for it to see this level as the page does.
    cd: String,
    harness_titles: IndexMap<&'static str, &'static str>,
}

/// What `pan list PACK` says above its rows.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Notes {
    edits: Vec<String>,
    to_do: Vec<ToDo>,
}

/// With the texts of the skills in `reading`, so that the page never shows those of another commit.
pub fn list(
    settings: &Settings,
    Opened { place, scope }: Opened,
    harness: Option<Harness>,
    reading: &[String],
) -> Result<Listed> {
    let workspace = Workspace::at(settings, scope, &LaunchFlags::default())?;
    let first = harness.unwrap_or_else(|| Harness::usual(&settings.home));
    let (scope, listing) = (&workspace.scope, Listing::about(&workspace, first).with_licenses(&workspace));

    let mut notes = IndexMap::new();
    for pack in &listing.rows.packs {
        let edits = pack.edits.iter().map(ToString::to_string).collect();
        notes.insert(pack.id.to_string(), Notes { edits, to_do: ToDo::all(&listing, pack) });
    }

    let mut pins = IndexMap::new();
    for (entry, pack) in workspace.registry.iter().zip(&listing.rows.packs) {
        pins.insert(entry.id.to_string(), Pin::of(settings, scope, pack, entry));
    }

    let parts = listing.rows.packs.iter().flat_map(|pack| &pack.parts);
    let kinds = listing.rows.iter().map(|row| row.kind).chain(parts.map(|part| part.kind));
    let nouns = kinds.map(|kind| (kind, kind.singular())).collect();

    let text_of = |name: &String| {
        let text = skill_text(settings, scope, name).unwrap_or_else(|error| one_line(&error));
        (name.clone(), printable_lines(&text))
    };
    Ok(Listed {
        level: Level::of(&place, scope),
        texts: reading.iter().map(text_of).collect(),
        pins,
        notes,
        nouns,
        controls: Controls { toggles: place.toggles(settings)?, harness }.of(&listing.rows),
        listing,
        cd: format!("cd {} && ", shell_word(scope.dir.as_str())),
        harness_titles: Harness::all().map(|harness| (harness.name(), harness.facts().title)).collect(),
    })
}

/// What `pan status` and `pan group list` say.
#[derive(Serialize)]
pub struct Overview {
    costs: Vec<TitledCost>,
    duplicates: Vec<Advice>,
    notes: Vec<String>,
    warnings: Vec<String>,
    groups: Vec<Group>,
}

#[derive(Serialize)]
struct TitledCost {
    #[serde(flatten)]
    cost: Cost,
    title: &'static str,
}

#[derive(Serialize)]
struct Advice {
    message: String,
    command: String,
}

pub fn status(settings: &Settings, scope: Scope) -> Result<Overview> {
    let workspace = Workspace::at(settings, scope, &LaunchFlags::default())?;
    let Status { listing, calls, notes, warnings, .. } = Status::of(&workspace, Listing::of(&workspace))?;

    let harnesses: Vec<_> =
        advice::relevant(&settings.home, &listing.costs).iter().map(|cost| cost.harness).collect();
    let costs = listing.costs.into_iter().filter(|cost| harnesses.contains(&cost.harness));
    let advice = |it: Duplicate| Advice { message: advice::describe(&it), command: it.command };
    Ok(Overview {
        costs: costs.map(|cost| TitledCost { title: cost.harness.facts().title, cost }).collect(),
        duplicates: listing.duplicates.into_iter().map(advice).collect(),
        notes: notes.into_iter().chain(calls.iter().map(ToString::to_string)).collect(),
        warnings: warnings.iter().map(|warning| advice::with_our_repair(warning)).collect(),
        groups: Group::all(&*settings.config()?, &workspace.registry),
    })
}

#[derive(Serialize)]
pub struct SkillText {
    text: String,
}

pub fn text(settings: &Settings, scope: &Scope, name: &str) -> Result<SkillText> {
    Ok(SkillText { text: printable_lines(&skill_text(settings, scope, name)?) })
}

#[derive(Serialize)]
pub struct Switched {
    file: Utf8PathBuf,
    level: Level,
}

pub fn switch(
    settings: &Settings,
    Opened { place, scope }: &Opened,
    subject: &Subject,
    harness: Option<Harness>,
    state: Setting,
) -> Result<Switched> {
    set::check(settings, scope, subject, state)?;
    let subject = harness.map_or_else(|| subject.clone(), |harness| subject.in_harness(Some(harness.name())));
    set::store(settings, place, &[subject], state)?;
    Ok(Switched { file: place.file(settings)?, level: Level::of(place, scope) })
}
