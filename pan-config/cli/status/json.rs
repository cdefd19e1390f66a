//! The status as JSON.

use indexmap::{IndexMap, IndexSet};
use pan_config::context::layers::Layer;
use pan_config::harness::Harness;
use pan_config::listing::{Call, Cost, Duplicate, EditRow, InstalledRow, MissingOption, PackRow, PartRow};
use pan_config::manage::install::Route;
use pan_config::manage::team::Standing;
use pan_config::names::{Commit, IssueId, PackId, SourceUrl};
use pan_config::settings::{PackEntry, Update};
use pan_config::state::{Decision, Level};
use pan_config::store::consent::CodeState;
use pan_config::text::estimate_tokens;
use pan_config::workspace::Workspace;
use serde::Serialize;

use super::Status;
use crate::context;

impl Status<'_> {
    pub(super) fn report(&self) -> Report<'_> {
        let (Workspace { settings, scope, .. }, listing) = (self.workspace, &self.listing);
        Report {
            project: scope.project.as_ref().map(|project| &*project.key),
            issue: scope.issue.as_ref(),
            harness: listing.harness,
            packs: listing.rows.packs.iter().map(PackReport::of).collect(),
            tried: self.tried.iter().map(Tried::of).collect(),
            namesakes: &self.notes,
            missing_options: &listing.missing_options,
            hidden_skills: self.hidden_skills(),
            switches: listing.rows.switches().collect(),
            tokens: Tokens {
                packs: listing.rows.packs.iter().map(|pack| pack.tokens).sum(),
                context: listing.layers.iter().map(|layer| estimate_tokens(&layer.text)).sum(),
            },
            tokens_by_harness: listing.costs.iter().map(|cost| (cost.harness.name(), cost.tokens)).collect(),
            costs: &listing.costs,
            installed_plugins: listing.rows.installed.iter().map(InstalledRow::in_short).collect(),
            duplicates: &listing.duplicates,
            called_but_off: &self.calls,
            group: listing.group.as_deref(),
            layers: Layer::all(&settings.home, scope).iter().map(context::describe).collect(),
            context_stale: self.is_stale,
            team_file_ahead: self.team.map(|team| team == Standing::NeedsImport),
            team_file_behind: self.team.map(|team| team == Standing::NeedsExport),
            vendored_behind: self.vendored.as_ref().map(Result::is_err),
            harnesses: &self.routes,
            warnings: &self.warnings,
            special_packs: self.special_packs().map(|(facts, summary)| (facts.known.id, summary)).collect(),
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Report<'a> {
    project: Option<&'a str>,
    issue: Option<&'a IssueId>,
    /// The one that `packs`, `hiddenSkills` and `tokens` speak of.
    harness: Harness,
    packs: Vec<PackReport<'a>>,
    tried: Vec<Tried<'a>>,
    namesakes: &'a [String],
    missing_options: &'a [MissingOption],
    hidden_skills: Vec<&'a String>,
    switches: Vec<String>,
    tokens: Tokens,
    tokens_by_harness: IndexMap<&'static str, usize>,
    costs: &'a [Cost],
    installed_plugins: Vec<InstalledRow<&'a str>>,
    duplicates: &'a [Duplicate],
    called_but_off: &'a [Call],
    group: Option<&'a str>,
    layers: Vec<context::Described>,
    context_stale: bool,
    team_file_ahead: Option<bool>,
    team_file_behind: Option<bool>,
    vendored_behind: Option<bool>,
    harnesses: &'a [Route],
    warnings: &'a IndexSet<String>,
    #[serde(flatten)]
    special_packs: IndexMap<&'static str, Option<&'a String>>,
}

#[derive(Serialize)]
struct Tokens {
    packs: usize,
    context: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PackReport<'a> {
    id: &'a PackId,
    commit: Option<&'a Commit>,
    #[serde(flatten)]
    decision: Decision,
    /// Its toggle in each harness, unless that is the same in all.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    toggles: &'a IndexMap<&'static str, Decision>,
    skills: Vec<&'a str>,
    /// The same for each harness, where that is another list.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    skills_in: IndexMap<&'static str, Vec<&'a str>>,
    tokens: usize,
    #[serde(serialize_with = "Level::serialize_pin")]
    pinned_by: Option<Level>,
    whole: bool,
    code: CodeState,
    /// The plugins whose code runs, and those whose consent has lapsed.
    allowed: Vec<String>,
    lapsed: &'a [String],
    update: Option<&'a Update>,
    link: Option<&'a SourceUrl>,
    edits: &'a [EditRow],
    losses: &'a IndexMap<&'static str, Vec<String>>,
    plugins: Vec<&'a str>,
    parts: Vec<&'a PartRow>,
}

impl<'a> PackReport<'a> {
    fn of(pack: &'a PackRow) -> Self {
        let skills: Vec<_> = pack.enabled().map(|skill| &*skill.name).collect();
        let skills_in =
            |harness| pack.skills.iter().filter(move |it| it.reaches(harness)).map(|it| &*it.name).collect();
        let by_harness = Harness::all().map(|harness| (harness.name(), skills_in(harness)));
        Self {
            id: &pack.id,
            commit: pack.commit.as_ref(),
            decision: pack.decision,
            toggles: &pack.state.toggles,
            skills_in: by_harness.filter(|(_, its)| *its != skills).collect(),
            skills,
            tokens: pack.tokens,
            pinned_by: pack.pinned_by,
            whole: pack.is_whole,
            code: pack.code,
            allowed: pack.code_states.with(CodeState::Allowed),
            lapsed: &pack.lapsed,
            update: pack.update.as_ref(),
            link: pack.link.as_ref(),
            edits: &pack.edits,
            losses: &pack.losses,
            plugins: pack.enabled_plugins().map(|plugin| &*plugin.name).collect(),
            parts: pack.parts.iter().filter(|part| part.state.is_wanted()).collect(),
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Tried<'a> {
    id: &'a PackId,
    url: &'a SourceUrl,
    commit: &'a Commit,
    code_allowed: bool,
}

impl<'a> Tried<'a> {
    fn of(PackEntry { id, url, commit, consents, .. }: &'a PackEntry) -> Self {
        Self { id, url, commit, code_allowed: consents.allow_something() }
    }
}
