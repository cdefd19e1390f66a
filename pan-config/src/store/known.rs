//! The packs whose ids bring defaults.

use std::ops::Deref;

use crate::model::Known;
use crate::names::SourceUrl;
use crate::settings::{Adapter, PackEntry, ReadOptions};
use crate::special;

const ORDINARY: &[Known] = &[
    Known {
        id: "mattpocock",
        url: "https://github.com/eltmon/skills",
        upstream: "https://github.com/mattpocock/skills",
        adapter: Some(Adapter::ClaudePlugin),
        opt_in: &["setup-matt-pocock-skills"],
        ..Known::CUSTOM
    },
    Known {
        id: "pstack",
        url: "https://github.com/eltmon/plugins",
        upstream: "https://github.com/cursor/plugins",
        default_ref: Some("ae5650febf4320793844c12c4adaa937f417f8da"),
        adapter: Some(Adapter::ClaudePlugin),
        plugin_root: "harness/pstack/claude-code",
        extras: &["docs", "README.md"],
        opt_in: &[
            "automate-me",
            "create-formal-verification-skill",
            "create-verification-skill",
            "maintain-verification-skill",
            "make-bot-ui",
            "reflect",
            "setup-pstack",
        ],
        ..Known::CUSTOM
    },
];

pub fn all() -> impl Iterator<Item = &'static Known> {
    ORDINARY.iter().chain(special::ALL.iter().map(|integration| &integration.facts().known))
}

pub fn find(id: &str) -> Option<&'static Known> {
    all().find(|known| known.id == id)
}

/// The options for `id`: its own, or those of every other pack.
pub fn options(id: &str) -> &'static Known {
    find(id).unwrap_or(&Known::CUSTOM)
}

/// What a pack gets for being a known one: all by its id, and the opt-in list by its source too.
#[derive(Clone, Copy, Debug)]
pub struct Defaults {
    by_id: &'static Known,
    by_source: &'static Known,
}

impl Defaults {
    pub fn of(id: &str, url: &SourceUrl) -> Self {
        let by_source = all().find(|known| known.is_usual_source(url) || known.id == url.repository_name());
        Self { by_id: options(id), by_source: by_source.unwrap_or(&Known::CUSTOM) }
    }

    pub(crate) fn is_opt_in(&self, skill: &str) -> bool {
        self.by_id.opt_in.contains(&skill) || self.by_source.opt_in.contains(&skill)
    }
}

impl Default for Defaults {
    fn default() -> Self {
        Self { by_id: &Known::CUSTOM, by_source: &Known::CUSTOM }
    }
}

impl Deref for Defaults {
    type Target = Known;

    fn deref(&self) -> &Known {
        self.by_id
    }
}

/// Whether the id does more than make some skills opt-in.
pub(crate) fn is_special(id: &str) -> bool {
    special::with_id(id).is_some() || !options(id).plugin_root.is_empty()
}

/// The adapter, where the user or the pack's id settles it without a look at its files.
pub fn adapter_of(entry: &PackEntry) -> Option<Adapter> {
    entry.read_options.adapter.or(options(&entry.id).adapter)
}

/// A special pack is read in a way of its own.
pub(crate) fn can_be_whole(id: &str, read_options: &ReadOptions) -> bool {
    let adapter = read_options.adapter.or(options(id).adapter);
    adapter.and_then(special::with_adapter).is_none() && special::with_id(id).is_none()
}
