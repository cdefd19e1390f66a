//! All that the page can ask for. Nothing here fetches, trusts or consents.
//!
//! `assets/api.js` has the same calls with their results. Both ship in one binary, so they may change freely.

use anyhow::Result;
use camino::Utf8PathBuf;
use pan_config::error::problem;
use pan_config::home::Home;
use pan_config::manage::set::Setting;
use pan_config::scope::{Named, Scope};
use pan_config::settings::{Project, Projects, issue};
use pan_config::state::Subject;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{context, skills};

#[derive(Deserialize)]
#[serde(tag = "call", rename_all = "camelCase")]
pub enum Call {
    Projects,
    Skills { level: Level },
    SkillText { level: Level, name: String },
    Set { level: Level, subject: Subject, state: Setting },
    Layer { level: Level },
    Preview { level: Level, text: String },
    Save { level: Level, text: String, version: Option<String> },
    Stale,
    Sync,
}

/// With neither, the global level.
#[derive(Deserialize)]
pub struct Level {
    project: Option<String>,
    issue: Option<String>,
}

/// Every call reads the settings anew, so the page and the terminal cannot drift apart.
pub struct Api {
    pub home: Home,
    /// Where `pan dashboard` was started.
    pub dir: Utf8PathBuf,
}

impl Api {
    pub fn answer(&self, call: Call) -> Result<Value> {
        let (home, projects) = (&self.home, Projects::load(&self.home)?);
        let here = || Scope::at(&self.dir, &projects, &Named::default());
        let at = |level| self.scope(&projects, level);
        match call {
            Call::Projects => {
                let all: Value = projects.0.iter().map(describe_project).collect();
                Ok(json!({"projects": all, "here": describe_level(&here()?)}))
            }
            Call::Skills { level } => skills::list(home, &at(level)?),
            Call::SkillText { level, name } => skills::text(home, &at(level)?, &name),
            Call::Set { level, subject, state } => skills::switch(home, &at(level)?, &subject, state),
            Call::Layer { level } => context::open(home, &at(level)?),
            Call::Preview { level, text } => context::preview(home, &at(level)?, &text),
            Call::Save { level, text, version } => context::save(home, &at(level)?, &text, version),
            Call::Stale => context::stale(home, &here()?),
            Call::Sync => context::sync(home, &here()?),
        }
    }

    fn scope(&self, projects: &Projects, Level { project, issue }: Level) -> Result<Scope> {
        let parse =
            |id: String| id.parse().map_err(|rule| problem(format_args!("invalid issue: {id}"), rule));
        let issue = issue.map(parse).transpose()?;
        let mut scope = Scope::named(&self.dir, projects, &Named { project, issue })?;
        // An issue of another project than the chosen one takes the page to that project.
        scope.project = scope.issue_owner.clone().or(scope.project);
        Ok(scope.at_home())
    }
}

fn describe_project(project: &Project) -> Value {
    json!({"key": project.key, "prefixes": project.prefixes(), "issues": issue::all(project)})
}

pub fn describe_level(scope: &Scope) -> Value {
    let project = scope.project.as_ref().map(|project| &project.key);
    json!({"project": project, "issue": scope.issue_owner.as_ref().and(scope.issue.as_ref())})
}
