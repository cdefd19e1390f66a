//! What the toggles make of one pack in one harness.

use std::collections::BTreeMap;

use anyhow::Result;

use super::{Choice, Origin, Pack};
use crate::harness::Harness;
use crate::model::Indexed;
use crate::state::{Decision, Item};

pub struct Decisions<'a> {
    /// In the order of [`Choice::documents`].
    pub documents: Vec<(&'a str, Decision)>,
    pub plugins: BTreeMap<&'a str, Decision>,
    /// Each hook event and server, by its plugin and its name. It is off wherever its plugin is.
    pub parts: BTreeMap<(&'a str, &'a str), Decision>,
}

impl<'a> Decisions<'a> {
    pub fn of(pack: &'a Pack, harness: Harness) -> Result<Self> {
        let Choice { index, documents, .. } = pack.choice()?;
        let levels = pack.levels.in_harness(harness.name());
        let of_pack = levels.of_pack(&pack.id);

        // An author wants to see the opt-in skills too.
        let heeds_opt_in = !matches!(pack.origin, Origin::Folder(_));
        let documents = documents.iter().map(|name| {
            let item = index.item(name);
            (name.as_str(), of_pack.skill(&Item { opt_in: item.opt_in && heeds_opt_in, ..item }))
        });
        let plugins = index.plugin_names().into_iter().map(|name| (name.as_str(), of_pack.plugin(name)));

        let mut parts = BTreeMap::new();
        for plugin in &index.plugins {
            let inherited = Decision { manual: false, ..of_pack.plugin(&plugin.name) };
            for part in plugin.part_items() {
                let own = levels.part(&pack.id, &part).filter(|_| inherited.enabled);
                parts.insert((plugin.name.as_str(), part.name), own.unwrap_or(inherited));
            }
        }
        Ok(Self { documents: documents.collect(), plugins: plugins.collect(), parts })
    }

    pub fn documents_of(&self, plugin: &Indexed) -> &[(&'a str, Decision)] {
        let prefix = plugin.prefix();
        let from_first = &self.documents[self.documents.partition_point(|(name, _)| *name < &*prefix)..];
        &from_first[..from_first.partition_point(|(name, _)| name.starts_with(&prefix))]
    }
}
