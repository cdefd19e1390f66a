//! The code that a person has allowed of one commit, as `allow_code` stores it.
//!
//! That is one text of `plugin:digest` words. An earlier release finds no digest of its own there, so it
//! withholds the code, and can still withdraw the consent.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Stands in for the digest of a plugin whose code has changed since it was allowed.
const LAPSED: &str = "lapsed";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Option<String>", into = "Option<String>")]
pub struct Consents {
    /// The digest of each plugin's code, as it was allowed.
    pub(crate) by_plugin: BTreeMap<String, String>,
    /// Formats 1 and 2 stored one digest for the whole pack. It speaks for its own commit alone.
    pub(crate) of_pack: Option<String>,
}

impl Consents {
    pub fn is_empty(&self) -> bool {
        self.by_plugin.is_empty() && self.of_pack.is_none()
    }

    /// Whether any of them has not lapsed.
    pub fn allow_something(&self) -> bool {
        self.by_plugin.values().chain(&self.of_pack).any(|digest| digest != LAPSED)
    }

    pub(crate) fn lapse(&mut self, plugin: &str) {
        self.by_plugin.insert(plugin.to_owned(), LAPSED.into());
    }

    pub(crate) fn lapse_all(&mut self) {
        self.by_plugin.values_mut().chain(&mut self.of_pack).for_each(|digest| *digest = LAPSED.into());
    }
}

impl From<Option<String>> for Consents {
    fn from(stored: Option<String>) -> Self {
        let mut consents = Self::default();
        for word in stored.unwrap_or_default().split_whitespace() {
            match word.split_once(':') {
                Some((plugin, digest)) => drop(consents.by_plugin.insert(plugin.into(), digest.into())),
                None => consents.of_pack = Some(word.into()),
            }
        }
        consents
    }
}

impl From<Consents> for Option<String> {
    fn from(Consents { by_plugin, of_pack }: Consents) -> Self {
        let of_plugins = by_plugin.iter().map(|(plugin, digest)| format!("{plugin}:{digest}"));
        let words: Vec<_> = of_pack.into_iter().chain(of_plugins).collect();
        (!words.is_empty()).then(|| words.join(" "))
    }
}
