//! All that the page can ask for. Nothing here fetches, trusts or consents.
//!
//! `assets/api.js` has the same calls with their results. Calls and keys are only ever added.

use anyhow::Result;
use camino::Utf8PathBuf;
use pan_config::error::{one_line, problem};
use pan_config::home::Home;
use pan_config::manage::install::Route;
use pan_config::manage::set;
use pan_config::manage::set::Setting;
use pan_config::scope::{Named, Scope};
use pan_config::settings::{Project, Projects, issue};
use pan_config::state::Subject;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{context, skills};
use crate::doctor::settings::complaints;
use crate::status::describe_route;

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
        let at = |level| self.level(&projects, here()?, level);
        match call {
            Call::Projects => Ok(describe_machine(home, &projects, &here()?)),
            Call::Skills { level, reading } => skills::list(home, &at(level)?, &reading),
            Call::Status { level } => skills::status(home, at(level)?.scope),
            Call::SkillText { level, name } => skills::text(home, &at(level)?.scope, &name),
            Call::Set { level, subject, state } => skills::switch(home, &at(level)?, &subject, state),
            Call::Layer { level } => context::open(home, &at(level)?.scope),
            Call::Preview { level, text, against } => {
                context::preview(home, &at(level)?.scope, &text, against)
            }
            Call::Save { level, draft } => context::save(home, &at(level)?.scope, draft),
            Call::Stale => context::stale(home, &here()?),
            Call::Sync => context::sync(home, &here()?),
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

/// What holds at every level.
fn describe_machine(home: &Home, projects: &Projects, here: &Scope) -> Value {
    let project = |it: &Project| json!({"key": it.key, "prefixes": it.prefixes(), "issues": issue::all(it).unwrap_or_default()});
    let bypasses =
        Route::all(home).into_iter().filter(|route| route.program.is_some() && !route.through_launcher);
    let complaints =
        complaints(home, projects).into_iter().map(|(name, why)| format!("{name}: {}", one_line(&why)));
    json!({
        "projects": projects.0.iter().map(project).collect::<Value>(),
        "here": describe_level(&set::Level::narrowest_of(here.clone())),
        "checkout": here.checkout.as_ref().map(|checkout| &checkout.root),
        "bypasses": bypasses.map(|route| format!("{}: {}", route.harness, describe_route(&route))).collect::<Value>(),
        "complaints": complaints.collect::<Value>(),
    })
}

pub fn describe_level(set::Level { scope, is_worktree }: &set::Level) -> Value {
    let project = scope.project.as_ref().map(|project| &project.key);
    let mut level =
        json!({"project": project, "issue": scope.issue_owner.as_ref().and(scope.issue.as_ref())});
    if *is_worktree {
        level["worktree"] = true.into();
    }
    level
}
