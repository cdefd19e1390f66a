//! The little that a warm launch needs to know about a commit.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Skill, Survey};
use crate::settings::Adapter;
use crate::state::Item;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Index {
    pub adapter: Adapter,
    /// In name order. In a whole pack these are all documents, each as `plugin:name`.
    pub skills: Vec<String>,
    pub opt_in: Vec<String>,
    pub needs_browser: Vec<String>,
    /// `None` for a skills-only pack.
    pub plugins: Option<Vec<String>>,
    /// For a skills-only pack from a marketplace, the plugin of each skill.
    plugin_of: BTreeMap<String, String>,
    aliases: BTreeMap<String, String>,
    pub has_placeholders: bool,
    pub code_digest: Option<String>,
    pub format_2_digest: Option<String>,
}

impl From<&Survey> for Index {
    fn from(survey: &Survey) -> Self {
        let names = |wanted: fn(&Skill) -> bool| {
            let mut names: Vec<_> =
                survey.skills.iter().filter(|it| wanted(it)).map(|it| it.name.clone()).collect();
            names.dedup();
            names
        };
        let by_name = |value: fn(&Skill) -> Option<&String>| -> BTreeMap<_, _> {
            survey
                .skills
                .iter()
                .filter_map(|skill| Some((skill.name.clone(), value(skill)?.clone())))
                .collect()
        };
        Self {
            adapter: survey.adapter,
            skills: names(|_| true),
            opt_in: names(|skill| skill.opt_in),
            needs_browser: names(|skill| skill.needs_browser),
            plugins: survey
                .is_whole
                .then(|| survey.plugins.iter().map(|plugin| plugin.name.clone()).collect()),
            plugin_of: if survey.is_whole { BTreeMap::new() } else { by_name(|skill| skill.plugin.as_ref()) },
            aliases: by_name(|skill| skill.alias.as_ref()),
            has_placeholders: survey.skills.iter().any(|skill| skill.has_placeholders),
            code_digest: survey.code_digest.clone(),
            format_2_digest: survey.format_2_digest.clone(),
        }
    }
}

impl Index {
    /// One of its skills, as toggles see it.
    pub(crate) fn item<'a>(&'a self, name: &'a String) -> Item<'a> {
        let named = Item::named(name);
        Item {
            plugin: named.plugin.or(self.plugin_of.get(name).map(String::as_str)),
            alias: self.aliases.get(name).map(String::as_str),
            opt_in: self.opt_in.contains(name),
            ..named
        }
    }

    /// Those that a toggle for `pack/{typed}` is about.
    pub(crate) fn skills_called<'a>(&'a self, typed: &'a str) -> impl Iterator<Item = &'a String> {
        self.skills.iter().filter(move |name| self.item(name).spellings().any(|spelling| spelling == typed))
    }

    /// The plugins that can have a toggle.
    pub(crate) fn plugin_names(&self) -> BTreeSet<&String> {
        self.plugins.iter().flatten().chain(self.plugin_of.values()).collect()
    }
}
