//! All that the page can ask for. Nothing here fetches, trusts or consents.
//!
//! `assets/api.js` has the same calls with their results. Calls and keys are only ever added.

use anyhow::Result;
use camino::Utf8PathBuf;
use pan_config::context::sync::{self, Plan};
use pan_config::error::problem;
use pan_config::home::Home;
use pan_config::manage::set::Setting;
use pan_config::manage::{install, set};
use pan_config::names::IssueId;
use pan_config::scope::{Named, Scope};
use pan_config::settings::Projects;
use pan_config::state::Subject;
use pan_config::text::printable_lines;
use serde::{Deserialize, Serialize};
use serde_json::Value;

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

/// With none of these, the global level.
#[derive(Deserialize)]
pub struct Level {
    project: Option<String>,
    issue: Option<String>,
    /// The checkout that the dashboard was started in, whatever the other two say.
    #[serde(default)]
    worktree: bool,
}

/// A level as a reply names it.
#[derive(Serialize)]
pub struct ShownLevel {
    project: Option<String>,
    issue: Option<IssueId>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    worktree: bool,
}

impl From<&set::Level> for ShownLevel {
    fn from(set::Level { scope, is_worktree }: &set::Level) -> Self {
        Self {
            project: scope.project.as_ref().map(|project| project.key.clone()),
            issue: scope.issue_owner.as_ref().and(scope.issue.clone()),
            worktree: *is_worktree,
        }
    }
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
    pub fn new(home: Home, dir: Utf8PathBuf) -> Self {
        Self { first_links: install::links(&home), home, dir }
    }

    pub fn answer(&self, call: Call) -> Result<Value> {
        let (home, projects) = (&self.home, Projects::load(&self.home)?);
        let here = || Scope::at(&self.dir, &projects, &Named::default());
        let at = |level| self.level(&projects, here()?, level);
        match call {
            Call::Projects => reply(Machine::of(home, &projects, here()?, &self.first_links)),
            Call::Skills { level, reading } => {
                reply(skills::list(home, &at(level)?, &reading)?).map(revealed)
            }
            Call::Status { level } => reply(skills::status(home, at(level)?.scope)?).map(revealed),
            Call::SkillText { level, name } => reply(skills::text(home, &at(level)?.scope, &name)?),
            Call::Set { level, subject, state } => reply(skills::switch(home, &at(level)?, &subject, state)?),
            Call::Layer { level } => reply(context::open(home, &at(level)?.scope)?),
            Call::Preview { level, text, against } => {
                reply(context::preview(home, &at(level)?.scope, &text, against)?)
            }
            Call::Save { level, draft } => reply(context::save(home, &at(level)?.scope, draft)?),
            Call::Stale => reply(Plan::sync(home, &here()?, None)?.outcome),
            Call::Sync => reply(sync::sync(home, &here()?, None)?),
        }
    }

    fn level(
        &self,
        projects: &Projects,
        here: Scope,
        Level { project, issue, worktree }: Level,
    ) -> Result<set::Level> {
        if worktree {
            return set::Level::worktree(here);
        }
        let parse =
            |id: String| id.parse().map_err(|rule| problem(format_args!("invalid issue: {id}"), rule));
        let issue = issue.map(parse).transpose()?;
        let mut scope = Scope::named(&self.dir, projects, &Named { project, issue })?;
        // An issue of another project than the chosen one takes the page to that project.
        scope.project = scope.issue_owner.clone().or(scope.project);
        // The project that we were started in is seen from there, with that checkout's own files.
        let is_here = scope.project.as_ref().map(|it| &it.key) == here.project.as_ref().map(|it| &it.key);
        let Scope { dir, checkout, feature_dir, issue, .. } = here;
        let feature_dir = feature_dir.filter(|_| issue == scope.issue);
        Ok(set::Level::narrowest_of(if is_here {
            Scope { dir, checkout, feature_dir, ..scope }
        } else {
            scope.at_home()
        }))
    }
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
