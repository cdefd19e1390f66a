//! The code that a person has allowed of one commit, as `allow_code` stores it.
//!
//! That is one text of `plugin:digest` words. An earlier release finds no digest of its own there, so it
//! withholds the code, and can still withdraw the consent.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

/// Stands in for the digest of a plugin whose code has changed since it was allowed.
const LAPSED: &str = "lapsed";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Option<String>", into = "Option<String>")]
pub struct Consents {
    /// The digest of each plugin's code, as it was allowed. It has several where projects have different edits
    /// of it, and none once its consent has lapsed.
    pub(crate) by_plugin: BTreeMap<String, BTreeSet<String>>,
    /// Formats 1 and 2 stored one digest for the whole pack. It speaks for its own commit alone.
    pub(crate) of_pack: Option<String>,
}

impl Consents {
    pub fn is_empty(&self) -> bool {
        self.by_plugin.is_empty() && self.of_pack.is_none()
    }

    /// Whether any of them has not lapsed.
    pub fn allow_something(&self) -> bool {
        self.by_plugin.values().flatten().chain(&self.of_pack).any(|digest| digest != LAPSED)
    }

    pub(crate) fn covers(&self, plugin: &str, digest: &str) -> bool {
        self.by_plugin.get(plugin).is_some_and(|digests| digests.contains(digest))
    }

    /// With no `digests`, a plugin that had no consent now has one that has lapsed.
    pub(crate) fn add<'a>(&mut self, plugin: &str, digests: impl IntoIterator<Item = &'a String>) {
        self.by_plugin.entry(plugin.to_owned()).or_default().extend(digests.into_iter().cloned());
    }

    pub(crate) fn lapse_all(&mut self) {
        self.by_plugin.values_mut().for_each(BTreeSet::clear);
        self.of_pack = self.of_pack.as_ref().map(|_| LAPSED.into());
    }
}

impl From<Option<String>> for Consents {
    fn from(stored: Option<String>) -> Self {
        let mut consents = Self::default();
        for word in stored.unwrap_or_default().split_whitespace() {
            match word.split_once(':') {
                Some((plugin, LAPSED)) => consents.add(plugin, None),
                Some((plugin, digest)) => consents.add(plugin, [&digest.to_owned()]),
                None => consents.of_pack = Some(word.into()),
            }
        }
        consents
    }
}

impl From<Consents> for Option<String> {
    fn from(Consents { by_plugin, of_pack }: Consents) -> Self {
        let mut words = Vec::from_iter(of_pack);
        for (plugin, digests) in by_plugin {
            words.extend(digests.is_empty().then(|| format!("{plugin}:{LAPSED}")));
            words.extend(digests.iter().map(|digest| format!("{plugin}:{digest}")));
        }
        (!words.is_empty()).then(|| words.join(" "))
    }
}
