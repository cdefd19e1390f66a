//! All that the page can ask for. Nothing here fetches, trusts, consents or touches an option.
//!
//! `assets/api.js` has the same calls with their results. Calls and keys are only ever added.

use anyhow::Result;
use camino::Utf8PathBuf;
use pan_config::context::sync::{self, Plan};
use pan_config::error::unknown;
use pan_config::harness::Harness;
use pan_config::home::Home;
use pan_config::manage::install;
use pan_config::manage::set::Setting;
use pan_config::scope::{Named, Scope};
use pan_config::settings::Settings;
use pan_config::state::Subject;
use pan_config::text::printable_lines;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::level::Level;
use super::machine::Machine;
use super::{context, skills};

#[derive(Deserialize)]
#[serde(tag = "call", rename_all = "camelCase")]
pub enum Call {
    Projects,
    Skills {
        level: Level,
        #[serde(default)]
        reading: Vec<String>,
        /// The one that the rows and the controls are about.
        harness: Option<String>,
    },
    Status {
        level: Level,
    },
    SkillText {
        level: Level,
        name: String,
    },
    Set {
        level: Level,
        subject: Subject,
        state: Setting,
        harness: Option<String>,
    },
    Layer {
        level: Level,
    },
    Preview {
        level: Level,
        text: String,
        against: Option<String>,
    },
    Save {
        level: Level,
        #[serde(flatten)]
        draft: context::Draft,
    },
    Stale,
    Sync,
}

/// Every call reads the settings anew, so the page and the terminal cannot drift apart.
pub struct Api {
    home: Home,
    /// Where `pan dashboard` was started.
    dir: Utf8PathBuf,
    /// The shims and other links that were there then.
    first_links: Vec<Utf8PathBuf>,
}

impl Api {
    pub fn new(home: Home, dir: Utf8PathBuf) -> Result<Self> {
        Ok(Self { first_links: install::links(&home)?, home, dir })
    }

    pub fn answer(&self, call: Call) -> Result<Value> {
        let (home, settings) = (&self.home, &Settings::of(self.home.clone()));
        let here = || Scope::at(&self.dir, &*settings.projects()?, &Named::default());
        let at = |level: Level| level.open(settings, here()?);
        match call {
            Call::Projects => reply(Machine::of(settings, here()?, &self.first_links)?),
            Call::Skills { level, reading, harness } => {
                reply(skills::list(settings, at(level)?, harness_called(harness)?, &reading)?).map(revealed)
            }
            Call::Status { level } => reply(skills::status(settings, at(level)?.scope)?).map(revealed),
            Call::SkillText { level, name } => reply(skills::text(settings, &at(level)?.scope, &name)?),
            Call::Set { level, subject, state, harness } => {
                reply(skills::switch(settings, &at(level)?, &subject, harness_called(harness)?, state)?)
            }
            Call::Layer { level } => reply(context::open(home, &at(level)?.scope)?),
            Call::Preview { level, text, against } => {
                reply(context::preview(settings, &at(level)?.scope, &text, against)?)
            }
            Call::Save { level, draft } => reply(context::save(home, &at(level)?.scope, draft)?),
            Call::Stale => reply(Plan::sync(settings, &here()?, None)?.outcome),
            Call::Sync => reply(sync::sync(settings, &here()?, None)?),
        }
    }
}

fn harness_called(name: Option<String>) -> Result<Option<Harness>> {
    let Some(name) = name else { return Ok(None) };
    let found = Harness::all().find(|harness| harness.name() == name);
    let error =
        || unknown("harness", &name, Harness::all().map(Harness::name), "leave it out, for all of them");
    found.ok_or_else(error).map(Some)
}

fn reply(answer: impl Serialize) -> Result<Value> {
    Ok(serde_json::to_value(answer)?)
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
