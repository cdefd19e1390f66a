//! Defaults that come with a pack id, whatever URL it is added from.

use std::ops::Deref;

use super::Adapter;
use crate::special::{deft, gstack, sageox};

#[derive(Debug)]
pub struct Known {
    pub id: &'static str,
    pub url: &'static str,
    /// The project that `url` is a fork of.
    pub upstream: &'static str,
    /// Applies to `url` only.
    pub default_ref: Option<&'static str>,
    pub adapter: Option<Adapter>,
    pub plugin_root: &'static str,
    pub skills_root: &'static str,
    /// Paths under the plugin root that are mounted beside `skills/`.
    pub extras: &'static [&'static str],
    /// Skills that the pack toggle never turns on.
    pub opt_in: &'static [&'static str],
    /// What leaves the machine.
    pub disclosure: Option<&'static str>,
}

const CUSTOM: Known = Known {
    id: "",
    url: "",
    upstream: "",
    default_ref: None,
    adapter: None,
    plugin_root: "",
    skills_root: "skills",
    extras: &[],
    opt_in: &[],
    disclosure: None,
};

pub const KNOWN: &[Known] = &[
    Known {
        id: "mattpocock",
        url: "https://github.com/eltmon/skills",
        upstream: "https://github.com/mattpocock/skills",
        adapter: Some(Adapter::ClaudePlugin),
        opt_in: &["setup-matt-pocock-skills"],
        ..CUSTOM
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
        ..CUSTOM
    },
    Known {
        id: "gstack",
        url: "https://github.com/eltmon/gstack",
        upstream: "https://github.com/garrytan/gstack",
        adapter: Some(Adapter::GstackRuntime),
        disclosure: Some(gstack::DISCLOSURE),
        ..CUSTOM
    },
    Known {
        id: deft::PACK,
        url: "https://github.com/eltmon/directive",
        upstream: "https://github.com/deftai/directive",
        adapter: Some(Adapter::DeftReadonly),
        ..CUSTOM
    },
    Known {
        id: sageox::PACK,
        url: "https://github.com/eltmon/ox",
        upstream: "https://github.com/sageox/ox",
        default_ref: Some("overdeck/host-managed"),
        adapter: Some(Adapter::Plain),
        skills_root: "extensions/skills",
        opt_in: &[
            "ox-cli-attest",
            "ox-cli-cart",
            "ox-cli-cart-done",
            "ox-cli-cart-drop",
            "ox-cli-cart-start",
            "ox-cli-init",
            "ox-cli-plan",
            "ox-cli-pr-header",
            "ox-cli-skill-manager",
        ],
        disclosure: Some(sageox::DISCLOSURE),
        ..CUSTOM
    },
];

pub fn find(id: &str) -> Option<&'static Known> {
    KNOWN.iter().find(|known| known.id == id)
}

/// The options for `id`: its own, or those of every other pack.
pub fn options(id: &str) -> &'static Known {
    find(id).unwrap_or(&CUSTOM)
}

/// What a pack gets for being a known one: all by its id, and the opt-in list by its source too.
#[derive(Clone, Copy, Debug)]
pub struct Defaults {
    by_id: &'static Known,
    by_source: &'static Known,
}

impl Defaults {
    pub fn of(id: &str, url: &str) -> Self {
        let name = url.trim_end_matches('/').trim_end_matches(".git").rsplit('/').next().unwrap_or_default();
        let by_source = KNOWN.iter().find(|known| known.is_usual_source(url) || known.id == name);
        Self { by_id: options(id), by_source: by_source.unwrap_or(&CUSTOM) }
    }

    pub fn is_opt_in(&self, skill: &str) -> bool {
        self.by_id.opt_in.contains(&skill) || self.by_source.opt_in.contains(&skill)
    }
}

impl Default for Defaults {
    fn default() -> Self {
        Self { by_id: &CUSTOM, by_source: &CUSTOM }
    }
}

impl Deref for Defaults {
    type Target = Known;

    fn deref(&self) -> &Known {
        self.by_id
    }
}

impl Known {
    /// Whether its id does more than make some skills opt-in.
    pub fn is_special(&self) -> bool {
        !self.plugin_root.is_empty()
            || self.disclosure.is_some()
            || self.adapter == Some(Adapter::DeftReadonly)
    }

    pub fn is_usual_source(&self, url: &str) -> bool {
        [self.url, self.upstream].iter().any(|usual| crate::git::source::same_repository(usual, url))
    }
}
