//! The calls of the Skills page.

use anyhow::Result;
use camino::Utf8PathBuf;
use indexmap::IndexMap;
use pan_config::error::one_line;
use pan_config::harness::Harness;
use pan_config::home::Home;
use pan_config::manage::intake::{Cost, Duplicate};
use pan_config::manage::listing::{Listing, skill_text};
use pan_config::manage::set::{Level, Setting};
use pan_config::scope::Scope;
use pan_config::settings::{Config, Trust};
use pan_config::state::{Registry, Subject};
use pan_config::store::group::Group;
use pan_config::text::{printable_lines, shell_word};
use serde::Serialize;

use super::api::ShownLevel;
use super::pin::Pin;
use crate::intake;
use crate::status::Status;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Listed {
    level: ShownLevel,
    texts: IndexMap<String, String>,
    pins: IndexMap<String, Pin>,
    listing: Listing,
    /// What goes before a command, for it to see this level as the page does.
    cd: String,
    harness_titles: IndexMap<&'static str, &'static str>,
}

/// With the texts of the skills in `reading`, so that the page never shows those of another commit.
pub fn list(home: &Home, level: &Level, reading: &[String]) -> Result<Listed> {
    let scope = &level.scope;
    let mut listing = Listing::of(home, scope)?;
    let pins = pins(home, scope, &mut listing)?;
    let text_of = |name: &String| {
        let text = skill_text(home, scope, name).unwrap_or_else(|error| one_line(&error));
        (name.clone(), printable_lines(&text))
    };
    Ok(Listed {
        level: level.into(),
        texts: reading.iter().map(text_of).collect(),
        pins,
        listing,
        cd: format!("cd {} && ", shell_word(scope.dir.as_str())),
        harness_titles: Harness::all().map(|harness| (harness.name(), harness.facts().title)).collect(),
    })
}

/// A record of trust that cannot be read joins the listing's warnings.
fn pins(home: &Home, scope: &Scope, listing: &mut Listing) -> Result<IndexMap<String, Pin>> {
    let config = Config::load(home)?;
    let (global, here) = (Registry::global(&config), Registry::at(home, &config, scope));
    let mut pins = IndexMap::new();
    for pack in &listing.packs {
        let trusted = match Trust::load(home, global.pack(&pack.id)?) {
            Ok(trust) => trust.approved,
            Err(error) => {
                let warning = one_line(&error);
                if !listing.warnings.iter().any(|known| known.contains(&warning)) {
                    listing.warnings.push(warning);
                }
                Vec::new()
            }
        };
        pins.insert(pack.id.to_string(), Pin::of(scope, pack, here.pack(&pack.id)?, &trusted));
    }
    Ok(pins)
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

pub fn status(home: &Home, scope: Scope) -> Result<Overview> {
    let config = Config::load(home)?;
    let groups = Group::all(&config, &Registry::at(home, &config, &scope));
    let Status { intake, calls, namesakes, warnings, .. } = Status::at(home, scope)?;

    let harnesses: Vec<_> = intake::relevant(home, &intake.costs).iter().map(|cost| cost.harness).collect();
    let costs = intake.costs.into_iter().filter(|cost| harnesses.contains(&cost.harness));
    let advice = |it: Duplicate| Advice { message: intake::describe(&it), command: it.command };
    Ok(Overview {
        costs: costs.map(|cost| TitledCost { title: cost.harness.facts().title, cost }).collect(),
        duplicates: intake.duplicates.into_iter().map(advice).collect(),
        notes: namesakes.into_iter().chain(calls.iter().map(ToString::to_string)).collect(),
        warnings,
        groups,
    })
}

#[derive(Serialize)]
pub struct SkillText {
    text: String,
}

pub fn text(home: &Home, scope: &Scope, name: &str) -> Result<SkillText> {
    Ok(SkillText { text: printable_lines(&skill_text(home, scope, name)?) })
}

#[derive(Serialize)]
pub struct Switched {
    file: Utf8PathBuf,
    level: ShownLevel,
}

pub fn switch(home: &Home, level: &Level, subject: &Subject, state: Setting) -> Result<Switched> {
    level.check(home, subject, state)?;
    let file = level.store(home, std::slice::from_ref(subject), state)?;
    Ok(Switched { file, level: level.into() })
}
