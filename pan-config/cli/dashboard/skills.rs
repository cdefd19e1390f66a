//! The calls of the Skills page.

use anyhow::Result;
use indexmap::IndexSet;
use pan_config::error::one_line;
use pan_config::home::Home;
use pan_config::manage::intake::{Cost, Duplicate};
use pan_config::manage::listing::{Listing, PackRow, skill_text};
use pan_config::manage::set::{Level, Setting};
use pan_config::scope::Scope;
use pan_config::settings::{Config, Trust};
use pan_config::state::{Chooser, Registry, Subject};
use pan_config::store::group::Group;
use pan_config::text::{printable_lines, shell_word};
use serde_json::{Value, json};

use super::api::describe_level;
use crate::intake;
use crate::status::Status;

/// With the texts of the skills in `reading`, so that the page never shows those of another commit.
pub fn list(home: &Home, level: &Level, reading: &[String]) -> Result<Value> {
    let (scope, registry) = (&level.scope, Registry::load_global(home)?);
    let listing = Listing::of(home, scope)?;
    let text_of = |name: &String| {
        let text = skill_text(home, scope, name).unwrap_or_else(|error| one_line(&error));
        (name.clone(), printable_lines(&text))
    };
    let pins = listing.packs.iter().map(|pack| (&*pack.id, describe_pin(home, &registry, scope, pack)));
    Ok(revealed(json!({
        "level": describe_level(level),
        "texts": reading.iter().map(text_of).collect::<Value>(),
        "pins": pins.collect::<Value>(),
        "listing": listing,
    })))
}

/// The other trusted commits, newest first, and the flag with which a command means this pin.
fn describe_pin(home: &Home, registry: &Registry, scope: &Scope, pack: &PackRow) -> Value {
    let trust = registry.pack(&pack.id).and_then(|global| Trust::load(home, global));
    let commits = trust.iter().flat_map(|trust| trust.approved.iter().rev()).map(|entry| &entry.commit);
    let others: IndexSet<_> = commits.filter(|commit| **commit != pack.commit).collect();
    let project = scope.project.as_ref().filter(|_| pack.pinned_by != Chooser::Global);
    let flag = project.map(|project| format!(" --project {}", shell_word(&project.key)));
    json!({"others": others, "flag": flag.unwrap_or_default(), "code": pack.code_kinds})
}

/// What `pan status` and `pan group list` say there.
pub fn status(home: &Home, scope: Scope) -> Result<Value> {
    let config = Config::load(home)?;
    let groups = Group::all(&config, &Registry::at(home, &config, &scope));
    let Status { intake, calls, namesakes, warnings, .. } = Status::at(home, scope)?;
    let cost = |cost: &Cost| {
        let mut described = json!(cost);
        described["title"] = cost.harness.facts().title.into();
        described
    };
    let duplicate = |it: &Duplicate| json!({"message": intake::describe(it), "command": it.command});
    Ok(revealed(json!({
        "costs": intake::relevant(home, &intake.costs).into_iter().map(cost).collect::<Value>(),
        "duplicates": intake.duplicates.iter().map(duplicate).collect::<Value>(),
        "notes": namesakes.into_iter().chain(calls.iter().map(ToString::to_string)).collect::<Value>(),
        "warnings": warnings,
        "groups": groups,
    })))
}

/// As in the terminal, what a model reads and a person would not see is spelled out. Names go back in calls.
fn revealed(value: Value) -> Value {
    let field = |(key, value): (String, Value)| match key.as_str() {
        "name" | "target" | "level" => (key, value),
        _ => (key, revealed(value)),
    };
    match value {
        Value::String(text) => printable_lines(&text).into(),
        Value::Array(items) => items.into_iter().map(revealed).collect(),
        Value::Object(fields) => fields.into_iter().map(field).collect(),
        other => other,
    }
}

pub fn text(home: &Home, scope: &Scope, name: &str) -> Result<Value> {
    Ok(json!({"text": printable_lines(&skill_text(home, scope, name)?)}))
}

pub fn switch(home: &Home, level: &Level, subject: &Subject, state: Setting) -> Result<Value> {
    level.check(home, subject, state)?;
    let file = level.store(home, std::slice::from_ref(subject), state)?;
    Ok(json!({"file": file, "level": describe_level(level)}))
}
