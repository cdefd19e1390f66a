//! All that `pan status` has to say, before it is printed.

use anyhow::Result;
use indexmap::IndexSet;
use pan_config::context::layers::Kind;
use pan_config::context::sync::Plan;
use pan_config::error::one_line;
use pan_config::listing::{Call, Listing};
use pan_config::manage::install::Route;
use pan_config::manage::team::Standing;
use pan_config::settings::PackEntry;
use pan_config::settings::vendored::Vendored;
use pan_config::special;
use pan_config::state::Trial;
use pan_config::workspace::Workspace;

use crate::advice;

pub struct Status<'a> {
    pub(super) workspace: &'a Workspace<'a>,
    pub listing: Listing,
    pub calls: Vec<Call>,
    pub(super) is_stale: bool,
    pub(super) team: Option<Standing>,
    /// `None` if the checkout has no vendored files.
    pub(super) vendored: Option<Result<()>>,
    pub(super) vendored_skills: Vec<String>,
    pub(super) routes: Vec<Route>,
    /// What `pan try` would reuse.
    pub(super) tried: Vec<PackEntry>,
    /// About single plugins, in any harness.
    pub notes: Vec<String>,
    pub warnings: IndexSet<String>,
}

impl<'a> Status<'a> {
    pub fn of(workspace: &'a Workspace<'a>, listing: Listing) -> Result<Self> {
        let Workspace { settings, scope, .. } = workspace;
        let mut warnings = IndexSet::from_iter(listing.launch_warnings.iter().cloned());

        let team = or_warn(team_standing(workspace), "team file not read", &mut warnings);
        let calls = or_warn(
            Call::unanswered(workspace, &listing.rows),
            "calls between skills not checked",
            &mut warnings,
        );
        let mut tried = Vec::new();
        for trial in or_warn(Trial::all(&settings.home), "trials not listed", &mut warnings) {
            tried.extend(or_warn(trial.packs(), "a trial is damaged", &mut warnings));
        }

        for pack in listing.rows.packs.iter().filter(|pack| pack.enabled().next().is_some()) {
            let unsaid: Vec<_> =
                pack.warnings.iter().filter(|warning| !warnings.contains(*warning)).collect();
            warnings.extend(unsaid.into_iter().map(|warning| format!("{}: {warning}", pack.id)));
        }
        warnings.extend(listing.warnings.iter().cloned());

        let has_rendered_layer = listing.layers.iter().any(|it| it.layer != Kind::Workspace);
        Ok(Self {
            workspace,
            is_stale: has_rendered_layer && !Plan::render(settings, scope, None)?.outcome.changes.is_empty(),
            vendored: advice::vendored_files(settings, &scope.team_root()),
            // `vendored` reports a record that cannot be read.
            vendored_skills: Vendored::read(&scope.team_root())
                .into_iter()
                .flatten()
                .flat_map(|record| record.packs)
                .flat_map(|pack| pack.skills.into_keys())
                .collect(),
            routes: Route::among(&settings.home, listing.harnesses()),
            notes: listing.notes.iter().filter(|note| !warnings.contains(*note)).cloned().collect(),
            listing,
            calls,
            team,
            tried,
            warnings,
        })
    }

    /// Each special pack that has a line here, with that line if it plays a part.
    pub(super) fn special_packs(&self) -> impl Iterator<Item = (&special::Facts, Option<&String>)> {
        let listed =
            special::ALL.iter().map(|integration| integration.facts()).filter(|facts| facts.is_in_status);
        listed.map(|facts| {
            let summary = self.listing.summaries.iter().find(|(of, _)| of.known.id == facts.known.id);
            (facts, summary.map(|(_, summary)| summary))
        })
    }

    pub(super) fn hidden_skills(&self) -> Vec<&String> {
        self.listing
            .rows
            .native
            .iter()
            .filter(|skill| !skill.state.is_on())
            .map(|skill| &skill.name)
            .collect()
    }
}

fn team_standing(Workspace { settings, scope, registry, .. }: &Workspace<'_>) -> Result<Option<Standing>> {
    let file = settings.team_file(&scope.team_root())?;
    file.map(|file| file.standing(settings, registry, scope)).transpose()
}

fn or_warn<T: Default>(result: Result<T>, loss: &str, warnings: &mut IndexSet<String>) -> T {
    result.unwrap_or_else(|error| {
        warnings.insert(format!("{loss}: {}", one_line(&error)));
        T::default()
    })
}
