//! A place, as the page names it in calls and replies.

use anyhow::Result;
use pan_config::error::problem;
use pan_config::scope::{Named, Scope};
use pan_config::settings::Settings;
use pan_config::state::Place;
use serde::{Deserialize, Serialize};

/// With none of these, the global one.
#[derive(Serialize, Deserialize)]
pub struct Level {
    project: Option<String>,
    issue: Option<String>,
    /// The checkout that the dashboard was started in, whatever the other two say.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    worktree: bool,
}

/// Where the page's switches store, and the scope that it shows.
pub struct Opened {
    pub place: Place,
    pub scope: Scope,
}

impl Level {
    pub fn of(place: &Place, scope: &Scope) -> Self {
        Self {
            project: scope.project.as_ref().map(|project| project.key.clone()),
            issue: scope.issue_owner.as_ref().and(scope.issue.as_ref()).map(ToString::to_string),
            worktree: place.checkout().is_some(),
        }
    }

    /// `here` is where the dashboard was started.
    pub fn open(self, settings: &Settings, here: Scope) -> Result<Opened> {
        if self.worktree {
            return Ok(Opened { place: Place::checkout_of(&here)?, scope: here });
        }

        let parse =
            |id: String| id.parse().map_err(|rule| problem(format_args!("invalid issue: {id}"), rule));
        let named = Named { project: self.project, issue: self.issue.map(parse).transpose()? };
        let mut scope = Scope::named(&here.dir, &*settings.projects()?, &named)?;
        // An issue of another project than the chosen one takes the page to that project.
        scope.project = scope.issue_owner.clone().or(scope.project);

        // The project that we were started in is seen from there, with that checkout's own files.
        if scope.project.as_ref().map(|it| &it.key) == here.project.as_ref().map(|it| &it.key) {
            scope.checkout = here.checkout;
            scope.feature_dir = here.feature_dir.filter(|_| here.issue == scope.issue);
        } else {
            scope = scope.at_home();
        }
        Ok(Opened { place: Place::narrowest_of(&scope), scope })
    }
}
