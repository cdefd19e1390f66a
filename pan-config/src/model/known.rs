//! Defaults that come with a pack id, whatever URL it is added from.

use crate::names::SourceUrl;
use crate::settings::Adapter;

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

impl Known {
    /// Those of every other pack.
    pub(crate) const CUSTOM: Self = Self {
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

    pub fn is_usual_source(&self, url: &SourceUrl) -> bool {
        [self.url, self.upstream].into_iter().any(|usual| url.is_same_repository(&usual.into()))
    }
}
