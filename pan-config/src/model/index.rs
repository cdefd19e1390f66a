//! The little that a warm launch needs to know about a commit.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{CodeDigest, PartKind, Plugin, Skill, Survey};
use crate::settings::Adapter;
use crate::state::Item;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Index {
    pub adapter: Adapter,
    /// The names of all its documents, in order.
    pub skills: Vec<String>,
    pub opt_in: Vec<String>,
    pub needs_browser: Vec<String>,
    pub plugins: Vec<Indexed>,
    /// For each gathered skill from a marketplace, the plugin that its author put it in.
    plugin_of: BTreeMap<String, String>,
    aliases: BTreeMap<String, String>,

    pub format_2_digest: Option<String>,
}

/// One plugin.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Indexed {
    pub name: String,
    pub is_gathered: bool,
    /// Whether a skill of it could differ in a harness that does not know the placeholders for directories.
    pub has_placeholders: bool,
    pub names_options: bool,
    pub parts: BTreeSet<PartKind>,
    /// Its hook events and servers, as `hooks/EVENT` and `servers/NAME`.
    pub part_names: Vec<String>,
    /// Required, since an index without it would seem to have no code.
    #[serde(deserialize_with = "Option::deserialize")]
    pub code_digest: Option<CodeDigest>,
}

impl Indexed {
    fn of(plugin: &Plugin, survey: &Survey) -> Self {
        Self {
            name: plugin.name.clone(),
            is_gathered: plugin.is_gathered,
            code_digest: plugin.code_digest.clone(),
            parts: plugin.own.values().chain([&plugin.parts]).flat_map(BTreeMap::keys).copied().collect(),
            part_names: plugin.part_names().into_iter().collect(),
            names_options: survey.documents_of(plugin).any(|it| it.names_options),
            has_placeholders: !plugin.is_gathered || survey.skills.iter().any(|it| it.has_placeholders),
        }
    }

    /// Its hook events and servers, as toggles see them.
    pub(crate) fn part_items(&self) -> impl Iterator<Item = Item<'_>> {
        self.part_names.iter().map(|name| Item { plugin: Some(&self.name), name, alias: None, opt_in: false })
    }

    /// What the names of its documents start with.
    pub(crate) fn prefix(&self) -> String {
        if self.is_gathered { String::new() } else { format!("{}:", self.name) }
    }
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
            plugins: survey.plugins.iter().map(|plugin| Indexed::of(plugin, survey)).collect(),
            plugin_of: by_name(|skill| skill.plugin.as_ref().filter(|_| skill.is_gathered())),
            aliases: by_name(|skill| skill.alias.as_ref()),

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

    /// The hook events and servers of all its plugins.
    pub(crate) fn parts(&self) -> impl Iterator<Item = Item<'_>> {
        self.plugins.iter().flat_map(Indexed::part_items)
    }

    /// Whether a toggle for `pack/{typed}` is about any document, hook event or server.
    pub(crate) fn has(&self, typed: &str) -> bool {
        self.skills_called(typed).next().is_some()
            || self.parts().any(|part| part.spellings().any(|spelling| spelling == typed))
    }

    /// The plugins that have code.
    pub(crate) fn code_digests(&self) -> impl Iterator<Item = (&String, &CodeDigest)> {
        self.plugins.iter().filter_map(|plugin| Some((&plugin.name, plugin.code_digest.as_ref()?)))
    }

    /// The plugins that can have a toggle.
    pub(crate) fn plugin_names(&self) -> BTreeSet<&String> {
        let authored = self.plugins.iter().filter(|plugin| !plugin.is_gathered);
        authored.map(|plugin| &plugin.name).chain(self.plugin_of.values()).collect()
    }
}
