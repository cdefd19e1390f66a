//! The rows of a workspace, resolved for every harness.

use anyhow::Result;
use indexmap::IndexSet;
use jiff::Timestamp;
use serde::Serialize;

use super::duplicates::Pairs;
use super::{Cost, Duplicate, MissingOption, PluginOptions, Rows};
use crate::context::delivery::Received;
use crate::error::one_line;
use crate::harness::Harness;
use crate::home::Home;
use crate::model::Journal;
use crate::names::PluginId;
use crate::resolve::{Agent, Resolution, resolve};
use crate::special::Facts;
use crate::state::Registry;
use crate::workspace::{Pack, Workspace};

#[derive(Serialize)]
pub struct Listing {
    #[serde(flatten)]
    pub rows: Rows,
    /// The group that stands in for the stored toggles of packs.
    pub group: Option<String>,
    /// About settings that cannot be read or used.
    pub warnings: IndexSet<String>,
    /// Those of the warnings that are about a file which could not be read.
    #[serde(skip)]
    pub unread: IndexSet<String>,
    /// The one that the rows speak of first, and the next three fields alone.
    pub harness: Harness,
    #[serde(skip)]
    pub launch_warnings: Vec<String>,
    #[serde(skip)]
    pub layers: Vec<Received>,
    /// What each special pack that plays a part does, or why it cannot.
    #[serde(skip)]
    pub summaries: Vec<(&'static Facts, String)>,
    /// In the order of [`Harness::ALL`].
    #[serde(skip)]
    pub costs: Vec<Cost>,
    #[serde(skip)]
    pub duplicates: Vec<Duplicate>,
    /// Of the plugins that a harness in use gets.
    #[serde(skip)]
    pub missing_options: Vec<MissingOption>,
    /// What the launches say about single plugins.
    #[serde(skip)]
    pub notes: IndexSet<String>,
    /// Whether any harness has a record of which skills were used.
    #[serde(skip)]
    pub knows_usage: bool,
}

impl Listing {
    /// As typing each harness's name would have it.
    pub fn of(workspace: &Workspace<'_>) -> Self {
        Self::about(workspace, Harness::usual(&workspace.settings.home))
    }

    /// The same, with rows that speak of the harness `first`, and say where the others differ.
    pub fn about(workspace: &Workspace<'_>, first: Harness) -> Self {
        let others = Harness::all().filter(|other| *other != first);
        Self::among(workspace, &Vec::from_iter([first].into_iter().chain(others)))
    }

    /// For a screen that leaves out the harnesses which are not installed. Each one takes a resolution.
    pub fn of_installed(workspace: &Workspace<'_>) -> Self {
        Self::among(workspace, &Harness::installed_here(&workspace.settings.home))
    }

    fn among(workspace: &Workspace<'_>, harnesses: &[Harness]) -> Self {
        let first = harnesses[0];
        let (settings, home) = (workspace.settings, &workspace.settings.home);
        let mut listing = Self::unresolved(workspace, first);
        let in_use = Vec::from_iter(Harness::all().filter(|it| harnesses.contains(it) && it.is_in_use(home)));
        let mut mounted = IndexSet::new();

        for &harness in harnesses {
            let (agent, mut journal) = (Agent::usual(home, harness), Journal::dry());
            let resolution = resolve(workspace, &agent, &mut journal);
            let config = settings.config().expect("a workspace has read it");
            let layers = agent.layers(home, &config.context, &workspace.scope, &mut journal);
            listing.record(workspace, &agent, &resolution, &layers);

            if in_use.contains(&harness) {
                mounted.extend(resolution.mounted().map(|plugin| plugin.id()));
                listing.notes.extend(resolution.notes);
            }
            if harness == first {
                listing.launch_warnings = journal.warnings;
                listing.layers = layers;
                listing.summaries = resolution.summaries;
            }
        }

        listing.costs.sort_by_key(|cost| Harness::all().position(|harness| harness == cost.harness));
        listing.duplicates = Pairs::among(&listing.rows, &in_use).into_duplicates(&workspace.scope);
        listing.note_usage(home);
        let with_options =
            workspace.packs.iter().zip(&listing.rows.packs).filter(|(_, row)| row.declares_options);
        for pack in Vec::from_iter(with_options.map(|(pack, _)| pack)) {
            if let Err(error) = listing.note_missing_options(workspace, pack, &mounted) {
                listing.unread.insert(one_line(&error));
            }
        }
        listing.note_broken_trust(workspace);
        listing.warnings.extend(listing.unread.iter().cloned());
        listing
    }

    /// Those that it was resolved for.
    pub fn harnesses(&self) -> impl Iterator<Item = Harness> {
        self.costs.iter().map(|cost| cost.harness)
    }

    /// For the dry run of one launch.
    pub(crate) fn of_launch(workspace: &Workspace<'_>, agent: &Agent, resolution: &Resolution<'_>) -> Self {
        let mut listing = Self::unresolved(workspace, agent.harness);
        listing.record(workspace, agent, resolution, &[]);
        listing
    }

    fn unresolved(workspace: &Workspace<'_>, harness: Harness) -> Self {
        let Workspace { registry, group, .. } = workspace;
        let unusable = registry.unusable().filter_map(|id| Some(one_line(&registry.pack(id).err()?)));
        let mut unread = IndexSet::new();
        Self {
            rows: Rows::of(workspace, &mut unread),
            group: group.clone(),
            warnings: unusable.chain(workspace.warnings.iter().cloned()).collect(),
            unread,
            harness,
            launch_warnings: Vec::new(),
            layers: Vec::new(),
            summaries: Vec::new(),
            costs: Vec::new(),
            duplicates: Vec::new(),
            missing_options: Vec::new(),
            notes: IndexSet::new(),
            knows_usage: false,
        }
    }

    fn record(
        &mut self,
        workspace: &Workspace<'_>,
        agent: &Agent,
        resolution: &Resolution<'_>,
        layers: &[Received],
    ) {
        if let Err(error) = self.rows.record(workspace, agent, resolution) {
            self.unread.insert(one_line(&error));
        }
        let cost = self.rows.price(workspace, agent, layers).unwrap_or_else(|error| {
            self.unread.insert(one_line(&error));
            Cost::unknown(agent.harness)
        });
        self.costs.push(cost);
    }

    /// Telling a licence by its text is slow, and few reports show it.
    pub fn with_licenses(mut self, workspace: &Workspace<'_>) -> Self {
        for (row, pack) in self.rows.packs.iter_mut().zip(&workspace.packs).filter(|(row, _)| row.cached) {
            match pack.license() {
                Ok(license) => row.license = license,
                Err(error) => row.warnings.push(one_line(&error)),
            }
        }
        self
    }

    /// `mounted` has the id of each plugin that an agent gets.
    fn note_missing_options(
        &mut self,
        workspace: &Workspace<'_>,
        pack: &Pack,
        mounted: &IndexSet<String>,
    ) -> Result<()> {
        let is_mounted = mounted.iter().any(|id| pack.id == *PluginId::pack_of(id));
        let Some(entry) = pack.entry().filter(|_| is_mounted) else { return Ok(()) };

        let project = workspace.scope.project.as_ref().map(|project| project.key.as_str());
        for plugin in PluginOptions::of_pack(&workspace.settings.home, entry)? {
            if mounted.contains(&plugin.id) {
                self.missing_options.extend(plugin.missing(project)?);
            }
        }
        Ok(())
    }

    fn note_usage(&mut self, home: &Home) {
        for usage in Harness::all().filter_map(|harness| harness.usage(home, &harness.config_dir(home))) {
            self.knows_usage = true;
            for row in self.rows.iter_mut() {
                let time =
                    usage.get(&row.listed_as).and_then(|time| Timestamp::from_second(time / 1000).ok());
                row.last_used = row.last_used.take().max(time.map(|time| time.to_string()));
            }
        }
    }

    /// A launch at the global pin never reads that record, and the next update or rollback would fail on it.
    fn note_broken_trust(&mut self, workspace: &Workspace<'_>) {
        let errors = workspace
            .registry
            .iter()
            .filter_map(|entry| Registry::trust(workspace.settings, &entry.id).err());
        self.unread.extend(errors.map(|error| one_line(&error)));
    }
}
