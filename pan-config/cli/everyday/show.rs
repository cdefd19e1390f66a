//! `pan show`: read a repository or a pack, and trust nothing.

use anyhow::{Result, bail};
use clap::Args;
use pan_config::acquire::{self, Offer, Offered, Request, Wanted};
use pan_config::error::{problem, suggest};
use pan_config::listing;
use pan_config::model::{PartKind, Skill};
use pan_config::names::{Commit, PluginId, SkillId, SourceUrl};
use pan_config::scope::Scope;
use pan_config::settings::PackEntry;
use pan_config::state::{Registry, Subject, Trial};
use pan_config::store::targets::Targets;
use pan_config::store::{Cached, Contents};
use pan_config::text::{counted, has_words, shell_word};
use serde::Serialize;

use crate::app::App;
use crate::pack::inspect::Text;
use crate::terminal::{BOLD, Cell, DIM, listed};
use crate::{complete, screens};

const DESCRIPTION_WIDTH: usize = 70;

#[derive(Args)]
pub struct Show {
    /// A source as pan add takes it, or a pack, PLUGIN@PACK, PACK/NAME or a native skill
    #[arg(value_name = "SOURCE|TARGET", add = complete::targets())]
    what: String,
    /// Words to search for, or the name of one plugin, skill, command, agent or file
    words: Vec<String>,
    /// Read this tag, branch or commit of the source
    #[arg(long = "ref", value_name = "REF")]
    reference: Option<String>,
}

/// A commit, and the part of it that was asked about.
struct View<'a> {
    app: &'a App,
    /// As typed.
    what: &'a str,
    entry: &'a PackEntry,
    contents: &'a Contents,
    plugins: Vec<&'a Offered>,
    documents: Vec<&'a Skill>,
}

impl Show {
    pub fn run(self, app: &App) -> Result<()> {
        let scope = app.here_or_global();
        let registry = app.registry_at(&scope)?;
        let targets = Targets { home: &app.home, registry: &registry, scope: &scope, turning_on: false };
        let subjects = match targets.find(&self.what) {
            Ok(subjects) if self.reference.is_none() => subjects,
            found => return self.as_source(app, &registry, found.err()),
        };

        let Some(id) = subjects[0].pack() else {
            let text = listing::skill_text(&app.settings, &scope, subjects[0].name())?;
            return Text { name: subjects[0].name(), text: &text }.print(app);
        };
        let entry = registry.pack(id)?;
        let (contents, plugins) =
            (Cached::open(&app.home, entry)?.contents()?, acquire::offered(&app.home, entry)?);
        let mut view = View::of(app, &self.what, entry, &contents, &plugins);
        view.narrow_to(&subjects);
        if matches!(subjects[..], [Subject::Skill(_)]) {
            view.print_documents()
        } else {
            view.search(&self.words)
        }
    }

    /// `unmatched` says why it is no target, which may be what the user meant.
    fn as_source(&self, app: &App, registry: &Registry, unmatched: Option<anyhow::Error>) -> Result<()> {
        let (mut wanted, mut words) =
            (Wanted { first: self.what.clone(), ..Wanted::default() }, self.words.clone());
        if let Some((marketplace, plugin)) = acquire::by_marketplace(&app.settings, &self.what)? {
            wanted = marketplace;
            words.insert(0, plugin);
        }
        let wanted =
            Wanted { reference: self.reference.clone().or(wanted.reference), ..wanted }.by_source(registry);
        let trial = match wanted.trial(&app.home, "show", &[]) {
            Ok(trial) => trial,
            Err(error) => return Err(unmatched.filter(|_| !self.what.contains(['/', ':'])).unwrap_or(error)),
        };

        let is_in_a_pack = SkillId::parse(&self.what).is_some_and(|id| registry.has(id.pack));
        self.fetch(app, &trial, wanted, &words).map_err(|error| match unmatched {
            Some(unmatched) if is_in_a_pack => unmatched.context("it is no source either"),
            _ => error,
        })
    }

    fn fetch(&self, app: &App, trial: &Trial, wanted: Wanted, mut words: &[String]) -> Result<()> {
        let _lock = trial.lock()?;
        let propose = |wanted| {
            acquire::propose(
                &trial.settings,
                &Scope::default(),
                &Request::Plugins { wanted, names: Vec::new() },
            )
        };
        let mut proposal = propose(wanted)?;

        // The first word may name a plugin that lives in another repository.
        if let Some((first, rest)) = words.split_first()
            && let Some(elsewhere) = proposal.split(std::slice::from_ref(first), &Wanted::default())?.0.pop()
        {
            proposal.withdraw()?;
            (proposal, words) = (propose(elsewhere)?, rest);
        }

        let contents = proposal.cached()?.contents()?;
        let offer = Offer::of(proposal)?;
        View::of(app, &self.what, &offer.proposal.entry, &contents, &offer.plugins).search(words)
    }
}

impl<'a> View<'a> {
    fn of(
        app: &'a App,
        what: &'a str,
        entry: &'a PackEntry,
        contents: &'a Contents,
        plugins: &'a [Offered],
    ) -> Self {
        Self {
            app,
            what,
            entry,
            contents,
            plugins: plugins.iter().collect(),
            documents: contents.survey.skills.iter().collect(),
        }
    }

    fn narrow_to(&mut self, subjects: &[Subject]) {
        let is_meant = |plugin: Option<&str>, skill: Option<&Skill>| {
            subjects.iter().any(|subject| match subject {
                Subject::Pack(_) => true,
                Subject::Installed(_) => false,
                Subject::Part(_) => skill.is_none(),
                Subject::Plugin(name) => PluginId::parse(name).is_some_and(|id| Some(id.plugin) == plugin),
                Subject::Skill(name) => {
                    SkillId::parse(name).zip(skill).is_some_and(|(id, skill)| skill.is_called(id.name))
                }
            })
        };
        self.plugins.retain(|plugin| is_meant(Some(&plugin.name), None));
        self.documents.retain(|skill| is_meant(skill.plugin.as_deref(), Some(skill)));
    }

    fn search(mut self, words: &[String]) -> Result<()> {
        let Some((first, rest)) = words.split_first() else { return self.list() };
        let is_one_of_several =
            self.plugins.len() > 1 && self.plugins.iter().any(|plugin| plugin.name == *first);
        if is_one_of_several {
            self.narrow_to(&[Subject::Plugin(PluginId { plugin: first, pack: &self.entry.id }.to_string())]);
            return self.search(rest);
        }
        if rest.is_empty() && self.documents.iter().any(|skill| skill.is_called(first)) {
            self.documents.retain(|skill| skill.is_called(first));
            return self.print_documents();
        }
        if let Some(text) = self.contents.tree.text(first)?.filter(|_| rest.is_empty()) {
            return Text { name: first, text: &text }.print(self.app);
        }
        let names: Vec<_> = self
            .documents
            .iter()
            .map(|skill| skill.short_name())
            .chain(self.plugins.iter().map(|it| &*it.name))
            .collect();
        self.plugins.retain(|plugin| has_words(&[&plugin.name, &plugin.description], words));
        self.documents.retain(|skill| has_words(&[&skill.name, skill.blurb.summary()], words));
        match (self.plugins.len(), self.documents.len()) {
            (0, 0) => {
                let otherwise = format!("pan show {} lists what it has", shell_word(self.what));
                bail!(problem(
                    format_args!("nothing in {} matches {}", self.entry.id, words.join(" ")),
                    suggest(first, names, otherwise)
                ))
            }
            (0, 1) => self.print_documents(),
            _ => self.list(),
        }
    }

    fn list(&self) -> Result<()> {
        let (out, PackEntry { id, url, reference, commit, .. }) = (&self.app.out, self.entry);
        out.styled(BOLD, format_args!("{id}: {url} @ {reference} ({})", commit.short()));
        let described = |text: &str| Cell::new(DIM, text).cut_to(DESCRIPTION_WIDTH);
        let plugin_row = |plugin: &&Offered| {
            let contents = if plugin.tokens.is_some() {
                listed(&plugin.contents)
            } else {
                "in another repository".into()
            };
            let tokens = plugin.tokens.map(|tokens| format!("~{tokens}")).unwrap_or_default();
            vec![
                Cell::plain(&plugin.name),
                Cell::plain(tokens),
                Cell::plain(contents),
                described(&plugin.description),
            ]
        };
        if !self.plugins.is_empty() {
            out.table(&["PLUGIN", "TOKENS", "HAS", "DESCRIPTION"], self.plugins.iter().map(plugin_row));
            out.say("");
        }
        let row = |skill: &&Skill| {
            vec![
                Cell::plain(&skill.name),
                Cell::plain(skill.kind.singular()),
                described(skill.blurb.summary()),
            ]
        };
        if !self.documents.is_empty() {
            out.table(&["NAME", "KIND", "DESCRIPTION"], self.documents.iter().map(row));
        }
        let is_listed = |owner: &str| {
            self.plugins.iter().any(|it| it.name == owner) || self.documents.iter().any(|it| it.name == owner)
        };
        let code: Vec<_> = self
            .contents
            .survey
            .code()
            .filter(|(owner, _)| is_listed(owner))
            .map(|(owner, it)| screens::line(owner, it))
            .collect();
        out.fields("Code", &code);
        out.styled(
            DIM,
            format_args!("To read one: pan show {} NAME, or the path of any file", shell_word(self.what)),
        );
        let prices =
            listing::estimate(&self.app.home, &self.documents.iter().copied().cloned().collect::<Vec<_>>())?;
        let skills =
            self.documents.iter().zip(prices).map(|(skill, tokens)| Document::of(skill, tokens)).collect();
        out.json(&Listed { id, url, reference, commit, plugins: &self.plugins, skills, code })
    }

    /// Namesakes are printed one after the other.
    fn print_documents(&self) -> Result<()> {
        let (out, mut all) = (&self.app.out, String::new());
        for skill in &self.documents {
            let (text, others) = (self.contents.original(skill)?, self.contents.files_beside(skill)?);
            if self.documents.len() > 1 {
                out.styled(BOLD, format_args!("==> {} <==", skill.label()));
            }
            out.text(&text);
            if !others.is_empty() {
                out.styled(
                    DIM,
                    format_args!("It comes with {}: {}", counted(others.len(), "file"), listed(&others)),
                );
            }
            all += &text;
        }
        out.json(&Text { name: self.documents.first().map_or("", |skill| &skill.name), text: &all })
    }
}

#[derive(Serialize)]
struct Listed<'a> {
    id: &'a str,
    url: &'a SourceUrl,
    #[serde(rename = "ref")]
    reference: &'a str,
    commit: &'a Commit,
    plugins: &'a [&'a Offered],
    skills: Vec<Document<'a>>,
    code: Vec<String>,
}

#[derive(Serialize)]
struct Document<'a> {
    name: &'a str,
    kind: PartKind,
    plugin: Option<&'a str>,
    description: &'a str,
    path: &'a str,
    tokens: usize,
}

impl<'a> Document<'a> {
    fn of(skill: &'a Skill, tokens: usize) -> Self {
        let Skill { name, kind, plugin, file, .. } = skill;
        Self {
            name,
            kind: *kind,
            plugin: plugin.as_deref(),
            description: skill.blurb.summary(),
            path: file,
            tokens,
        }
    }
}
