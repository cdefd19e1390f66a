//! What a repository has to offer, for the everyday verbs: whole, and by plugin.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use serde::Serialize;

use super::request::{AddRequest, identify};
use super::{Proposal, Whereabouts, external};
use crate::error::{problem, suggest};
use crate::home::Home;
use crate::model::{Discovery, Plugin, Survey};
use crate::names::path::parent;
use crate::names::{PackId, slugify};
use crate::scope::Scope;
use crate::settings::{Config, PackEntry, ReadOptions};
use crate::skill::SKILL_FILE;
use crate::state::{Registry, Trial};
use crate::store::marketplace::{self, Entry, Location};
use crate::store::{Cached, known};
use crate::text::{Digest, counted, first_few, shell_word};

pub struct Offer {
    pub proposal: Proposal,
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
    /// `None` if no marketplace lists it.
    #[serde(skip)]
    entry: Option<Entry>,
}

/// What was picked of an offer.
pub struct Picked {
    /// With the names of its plugins that were picked, or none for all. `None` if all are elsewhere.
    pub own: Option<(Proposal, Vec<String>)>,
    pub elsewhere: Vec<AddRequest>,
}

impl Offer {
    /// A source that is a pack already stays at its commit, unless `request` names another ref.
    pub fn of(home: &Home, request: &AddRequest, here: &Scope) -> Result<Self> {
        let registry = Registry::at(home, &Config::load(home)?, here);
        let proposal = match added(home, &registry, request)? {
            None => first_proposal(home, request.clone(), true)?,
            Some((entry, reference)) => {
                // A project that has a pin of its own goes on from that.
                let project = here.project.clone().filter(|project| project.pin(&entry.id).is_some());
                let whereabouts = &Whereabouts { here: here.clone(), project };
                let deepen =
                    |options: &mut ReadOptions| options.whole = known::can_be_whole(&entry.id, options);
                match reference {
                    Some(_) => {
                        Proposal::update(home, &entry.id, whereabouts, None, reference.as_deref(), deepen)?
                    }
                    None => Proposal::in_place(home, &entry.id, whereabouts, deepen)?,
                }
            }
        };
        if let Some(error) = proposal.survey.manifest_error() {
            return Err(error);
        }
        Ok(Self { plugins: offered(home, &proposal.entry)?, proposal })
    }

    /// With no `names`, takes what is selected so far, which at first is all in the repository.
    pub fn pick(self, home: &Home, names: &[String]) -> Result<Picked> {
        if names.is_empty() {
            if self.proposal.survey.is_empty() {
                return Err(self.refusal("has nothing of its own to mount"));
            }
            return Ok(Picked { own: Some((self.proposal, Vec::new())), elsewhere: Vec::new() });
        }
        let picked: Vec<_> =
            BTreeSet::from_iter(names).into_iter().map(|name| self.find(name)).collect::<Result<_>>()?;
        let (own, external): (Vec<_>, Vec<_>) =
            picked.into_iter().partition(|plugin| plugin.tokens.is_some());
        let request_for =
            |entry| external::request_for(entry, &self.proposal.entry.url, &AddRequest::default());
        let elsewhere =
            external.iter().flat_map(|plugin| &plugin.entry).map(request_for).collect::<Result<_>>()?;
        if own.is_empty() {
            if self.proposal.trusted.is_none() {
                self.proposal.withdraw(home)?;
            }
            return Ok(Picked { own: None, elsewhere });
        }
        let (selection, names) =
            (self.selection_with(&own), own.iter().map(|plugin| plugin.name.clone()).collect());
        Ok(Picked { own: Some((self.proposal.with_plugins(home, selection)?, names)), elsewhere })
    }

    /// A selection that the user has trusted only ever grows. An empty one is everything.
    fn selection_with(&self, picked: &[&Offered]) -> Vec<String> {
        let before = &self.proposal.entry.read_options.plugins;
        let has_all = self.proposal.trusted.is_some() && before.is_empty();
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

/// The pack that `request` is about, with the ref to move it to, if it names one.
fn added<'a>(
    home: &Home,
    registry: &'a Registry,
    request: &AddRequest,
) -> Result<Option<(&'a PackEntry, Option<String>)>> {
    if request.source.is_none() && registry.mentions(&request.first) {
        return Ok(Some((registry.pack(&request.first)?, request.reference.clone())));
    }
    let source = request.source(home)?;
    let twins: Vec<_> = registry.iter().filter(|entry| entry.url.is_same_repository(&source.url)).collect();
    if twins.is_empty() {
        return Ok(None);
    }
    let located = source.locate(request.reference.as_deref())?;
    let path = located.path.as_ref().or(request.read_options.path.as_ref()).map_or("", String::as_str);
    let path = path.trim_end_matches(SKILL_FILE).trim_start_matches("./").trim_matches(['/', '.']);
    let twin = twins
        .into_iter()
        .find(|entry| entry.read_options.path.as_deref().unwrap_or_default().trim_matches('.') == path);
    Ok(twin.map(|twin| {
        // The commit in a marketplace's entry is not one that the user asked for.
        let is_asked_for = |reference: &String| {
            request.read_options.listed_as.is_none()
                && (request.reference.is_some() || *reference != twin.reference)
        };
        (twin, located.reference.filter(is_asked_for))
    }))
}

/// A new pack, under an id that is free.
pub(super) fn first_proposal(home: &Home, mut request: AddRequest, whole: bool) -> Result<Proposal> {
    let ((id, source), registry) = (identify(home, &request)?, Registry::load_global(home)?);
    request.read_options.whole = whole && known::can_be_whole(&id, &request.read_options);
    let owner = source
        .url
        .essence()
        .rsplit('/')
        .nth(1)
        .map(slugify)
        .filter(|owner| *owner != *id && !source.url.is_local());
    let others = owner
        .map(|owner| format!("{owner}-{id}"))
        .into_iter()
        .chain((2..100).map(|number| format!("{id}-{number}")));
    // The id of a special pack is what makes it one.
    let others = others.filter(|_| !known::is_special(&id)).filter_map(|id| PackId::parse(&id).ok());
    let free = [id.clone()].into_iter().chain(others).find(|id| !registry.mentions(id));
    Proposal::first_of(home, free.unwrap_or(id.clone()), source, &request)
}

/// Each plugin of the commit of `entry`, and each that its marketplace lists elsewhere.
pub fn offered(home: &Home, entry: &PackEntry) -> Result<Vec<Offered>> {
    let mut everything = entry.clone();
    everything.read_options.plugins.clear();
    let cached = Cached::open(home, &everything)?;
    let (survey, tree) = (cached.survey()?, cached.tree());
    let mut entries = Vec::new();
    if survey.is_whole && entry.read_options.listed_as.is_none() {
        let file = marketplace::file_in(&tree, &survey.root);
        entries = marketplace::entries(&tree, &survey.root, file, &[], &mut Discovery::default())?;
    }
    let mut all: Vec<_> =
        survey.plugins.iter().map(|plugin| Offered::here(&survey, plugin, &mut entries)).collect();
    all.extend(
        entries
            .into_iter()
            .filter(|entry| matches!(entry.location, Location::External))
            .map(Offered::external),
    );
    Ok(all)
}

impl Offered {
    /// Takes its entry out of `entries`.
    fn here(survey: &Survey, plugin: &Plugin, entries: &mut Vec<Entry>) -> Self {
        let is_at_its_root =
            |entry: &Entry| matches!(&entry.location, Location::Here(dir) if *dir == plugin.root);
        let of_its_name = entries.iter().position(|entry| is_at_its_root(entry) && entry.name == plugin.name);
        let documents = survey.documents_of(plugin);
        Self {
            name: plugin.name.clone(),
            description: plugin.description.clone(),
            contents: survey.contents_of(plugin),
            tokens: Some(documents.filter(|document| !document.opt_in).map(|document| document.tokens).sum()),
            entry: of_its_name.or(entries.iter().position(is_at_its_root)).map(|at| entries.remove(at)),
        }
    }

    fn external(entry: Entry) -> Self {
        let description = entry.value["description"].as_str().and_then(|text| text.lines().next());
        Self {
            name: entry.name.clone(),
            description: description.unwrap_or_default().to_owned(),
            contents: Vec::new(),
            tokens: None,
            entry: Some(entry),
        }
    }
}

/// The trial of `request` with these `plugins`, whatever its ref.
pub fn trial_of(home: &Home, request: &AddRequest, purpose: &str, plugins: &[String]) -> Result<Trial> {
    let mut key = Digest::default();
    key.add(purpose)
        .add(request.source(home)?.identity())
        .add(request.read_options.path.as_deref().unwrap_or_default());
    for plugin in BTreeSet::from_iter(plugins) {
        key.add(plugin);
    }
    Ok(Trial::named(home, &key.short()))
}
