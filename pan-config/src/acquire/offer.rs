//! What a repository has to offer, for the everyday verbs: whole, and by plugin.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use serde::Serialize;

use super::Proposal;
use crate::error::{problem, suggest};
use crate::home::Home;
use crate::listing;
use crate::model::{Discovery, Plugin, Survey};
use crate::names::path::parent;
use crate::settings::PackEntry;
use crate::skill::SKILL_FILE;
use crate::store::Cached;
use crate::store::marketplace::{self, Entry, Location};
use crate::text::{counted, first_few, has_words, shell_word};

pub struct Offer<'a> {
    pub proposal: Proposal<'a>,
    /// Whatever is selected so far.
    pub plugins: Vec<Offered>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Offered {
    pub name: String,
    pub description: String,
    /// `3 skills`, `hooks` and the like.
    pub contents: Vec<String>,
    /// `None` if it is in another repository.
    pub tokens: Option<usize>,
    /// The name and the description of each of its documents.
    #[serde(skip)]
    documents: Vec<[String; 2]>,
    /// `None` if no marketplace lists it.
    #[serde(skip)]
    entry: Option<Entry>,
}

impl<'a> Offer<'a> {
    pub fn of(proposal: Proposal<'a>) -> Result<Self> {
        if let Some(error) = proposal.survey.manifest_error() {
            return Err(error);
        }
        Ok(Self { plugins: offered(&proposal.settings.home, &proposal.entry)?, proposal })
    }

    /// Whether there is a choice that the user has not made before.
    pub(super) fn is_open(&self) -> bool {
        self.proposal.current().is_none() && self.plugins.len() > 1
    }

    /// Adds these plugins to the selection. With no `names`, takes what is selected so far, which at first
    /// is all in the repository.
    pub(super) fn narrow_to(self, names: &[String]) -> Result<Proposal<'a>> {
        if names.is_empty() {
            if self.proposal.survey.is_empty() {
                return Err(self.refusal("has no skills or plugins of its own"));
            }
            return Ok(self.proposal);
        }

        let picked: Vec<_> = names.iter().map(|name| self.find(name)).collect::<Result<_>>()?;
        let own_names = picked.iter().map(|plugin| plugin.name.clone()).collect();
        let selection = self.selection_with(&picked);
        let mut proposal = self.proposal.with_plugins(selection)?;
        proposal.picked = own_names;
        Ok(proposal)
    }

    /// A selection that the user has trusted only ever grows. An empty one is everything.
    fn selection_with(&self, picked: &[&Offered]) -> Vec<String> {
        let before = &self.proposal.entry.read_options.plugins;
        let has_all = self.proposal.current().is_some() && before.is_empty();
        let listed: Option<BTreeSet<_>> = picked
            .iter()
            .map(|plugin| Some(&plugin.entry.as_ref()?.name))
            .chain(before.iter().map(Some))
            .collect();
        listed.filter(|_| !has_all).into_iter().flatten().cloned().collect()
    }

    fn find(&self, name: &str) -> Result<&Offered> {
        let is_listed_so = |plugin: &&Offered| plugin.entry.as_ref().is_some_and(|entry| entry.name == name);
        let found =
            self.plugins.iter().find(is_listed_so).or(self.plugins.iter().find(|plugin| plugin.name == name));
        let Some(found) = found else {
            let hint = suggest(name, self.plugins.iter().map(|plugin| &plugin.name), self.summary());
            bail!(problem(format_args!("unknown plugin: {name}"), hint));
        };
        Ok(found)
    }

    /// `why` there is nothing to take, with what there is.
    pub fn refusal(&self, why: &str) -> anyhow::Error {
        problem(format_args!("{} {why}", self.proposal.entry.url), self.summary())
    }

    fn summary(&self) -> String {
        let Proposal { entry, survey, .. } = &self.proposal;
        let source = shell_word(&entry.url.to_string()).into_owned();
        if !self.plugins.is_empty() {
            let names = first_few(self.plugins.iter().map(|plugin| &plugin.name));
            let count = counted(self.plugins.len(), "plugin");
            return format!(
                "it offers {count}: {names}; take one with --plugin NAME, and pan show {source} describes them"
            );
        }
        match survey.elsewhere.iter().find(|path| path.ends_with(SKILL_FILE)) {
            Some(file) => {
                let dir = Some(parent(parent(file))).filter(|dir| !dir.is_empty()).unwrap_or(".");
                format!("it has skills in an unusual place; pass --path {}", shell_word(dir))
            }
            None if survey.is_empty() => {
                "it offers no plugins, skills, commands or agents; check the source and --ref".into()
            }
            None => "it offers skills, and no plugins; leave out --plugin".into(),
        }
    }
}

/// Each plugin of the commit of `entry`, and each that its marketplace lists elsewhere.
pub fn offered(home: &Home, entry: &PackEntry) -> Result<Vec<Offered>> {
    let mut everything = entry.clone();
    everything.read_options.plugins.clear();
    let cached = Cached::open(home, &everything)?;
    let (survey, tree) = (cached.survey()?, cached.tree());
    let mut entries = Vec::new();
    if entry.read_options.whole && entry.read_options.listed_as.is_none() {
        let file = marketplace::file_in(&tree, &survey.root);
        entries = marketplace::entries(&tree, &survey.root, file, &[], &mut Discovery::default())?;
    }
    let prices = listing::estimate(home, &survey.skills)?;
    let mut all: Vec<_> =
        survey.authored().map(|plugin| Offered::here(&survey, plugin, &prices, &mut entries)).collect();
    all.extend(
        entries
            .into_iter()
            .filter(|entry| matches!(entry.location, Location::External))
            .map(Offered::external),
    );
    Ok(all)
}

impl Offered {
    /// Whether a search for `words` finds it, or one of its documents.
    pub fn has_words(&self, words: &[String]) -> bool {
        has_words(&[&self.name, &self.description], words)
            || self.documents.iter().any(|[name, description]| has_words(&[name, description], words))
    }

    /// Takes its entry out of `entries`. `prices` are those of the survey's documents.
    fn here(survey: &Survey, plugin: &Plugin, prices: &[usize], entries: &mut Vec<Entry>) -> Self {
        let is_at_its_root =
            |entry: &Entry| matches!(&entry.location, Location::Here(dir) if *dir == plugin.root);
        let of_its_name = entries.iter().position(|entry| is_at_its_root(entry) && entry.name == plugin.name);
        let listed =
            survey.skills.iter().zip(prices).filter(|(it, _)| it.owner() == plugin.name && !it.opt_in);
        Self {
            name: plugin.name.clone(),
            description: plugin.description.clone(),
            contents: survey.contents_of(plugin),
            documents: survey
                .documents_of(plugin)
                .map(|it| [it.name.clone(), it.blurb.summary().to_owned()])
                .collect(),
            tokens: Some(listed.map(|(_, tokens)| tokens).sum()),
            entry: of_its_name.or(entries.iter().position(is_at_its_root)).map(|at| entries.remove(at)),
        }
    }

    fn external(entry: Entry) -> Self {
        let description = entry.value["description"].as_str().and_then(|text| text.lines().next());
        Self {
            name: entry.name.clone(),
            description: description.unwrap_or_default().to_owned(),
            contents: Vec::new(),
            documents: Vec::new(),
            tokens: None,
            entry: Some(entry),
        }
    }
}
