//! `pan show`: read a repository or a pack, and trust nothing.

use anyhow::{Result, bail};
use clap::Args;
use pan_config::error::{problem, suggest};
use pan_config::manage::offer::{self, Offer, Offered};
use pan_config::manage::{AddRequest, listing};
use pan_config::model::Skill;
use pan_config::names::{PluginId, SkillId};
use pan_config::scope::Scope;
use pan_config::settings::PackEntry;
use pan_config::state::Subject;
use pan_config::store::targets::Targets;
use pan_config::store::{Cached, Contents};
use pan_config::text::{counted, has_words, shell_word};
use serde_json::{Value, json};

use crate::app::App;
use crate::complete;
use crate::pack::preview;
use crate::terminal::{BOLD, Cell, DIM, listed};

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
struct Shelf<'a> {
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
        let (scope, registry) = (app.here().unwrap_or_default(), app.registry_here()?);
        let targets = Targets { home: &app.home, registry: &registry, scope: &scope, turning_on: false };
        let found = targets.find(&self.what);
        let subjects = match found {
            Ok(subjects) if self.reference.is_none() => subjects,
            found => {
                let request = AddRequest {
                    first: self.what.clone(),
                    reference: self.reference.clone(),
                    ..AddRequest::default()
                };
                let request = request.by_source(&registry);
                let is_in_a_pack = SkillId::parse(&self.what).is_some_and(|id| registry.has(id.pack));
                return match (offer::trial_of(&app.home, &request, "show", &[]), found) {
                    (Err(_), Err(unmatched)) if !self.what.contains(['/', ':']) => Err(unmatched),
                    (trial, found) => {
                        let shown = self.of_source(app, &trial?, &request);
                        shown.map_err(|error| {
                            found
                                .err()
                                .filter(|_| is_in_a_pack)
                                .map_or(error, |it| it.context("it is no source either"))
                        })
                    }
                };
            }
        };
        let Some(id) = subjects[0].pack() else {
            let text = listing::skill_text(&app.home, &scope, subjects[0].name())?;
            app.out.text(&text);
            return app.out.json(&json!({"name": subjects[0].name(), "text": text}));
        };
        let entry = registry.pack(id)?;
        let (contents, plugins) =
            (Cached::open(&app.home, entry)?.contents()?, offer::offered(&app.home, entry)?);
        let mut shelf = Shelf::of(app, &self.what, entry, &contents, &plugins);
        shelf.narrow_to(&subjects);
        if matches!(subjects[..], [Subject::Skill(_)]) {
            shelf.print_documents()
        } else {
            shelf.search(&self.words)
        }
    }

    fn of_source(&self, app: &App, trial: &pan_config::state::Trial, request: &AddRequest) -> Result<()> {
        let _lock = trial.lock()?;
        let offer = Offer::of(&trial.home, request, &Scope::default())?;
        let is_named_external =
            |plugin: &Offered| plugin.tokens.is_none() && self.words.first() == Some(&plugin.name);
        let (offer, words) = match offer.plugins.iter().any(is_named_external) {
            true => {
                let elsewhere = offer.pick(&trial.home, &self.words[..1])?.elsewhere;
                (Offer::of(&trial.home, &elsewhere[0], &Scope::default())?, &self.words[1..])
            }
            false => (offer, &self.words[..]),
        };
        let (entry, contents) = (&offer.proposal.entry, offer.proposal.cached(&trial.home)?.contents()?);
        Shelf::of(app, &self.what, entry, &contents, &offer.plugins).search(words)
    }
}

impl<'a> Shelf<'a> {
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
                Subject::Plugin(name) => PluginId::parse(name).is_some_and(|id| Some(id.plugin) == plugin),
                Subject::Skill(name) => {
                    SkillId::parse(name).zip(skill).is_some_and(|(id, skill)| is_called(skill, id.name))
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
        if rest.is_empty() && self.documents.iter().any(|skill| is_called(skill, first)) {
            self.documents.retain(|skill| is_called(skill, first));
            return self.print_documents();
        }
        if let Some(text) = self.contents.tree.text(first)?.filter(|_| rest.is_empty()) {
            self.app.out.text(&text);
            return self.app.out.json(&json!({"name": first, "text": text}));
        }
        let names: Vec<_> = self
            .documents
            .iter()
            .map(|skill| skill.short_name())
            .chain(self.plugins.iter().map(|it| &*it.name))
            .collect();
        self.plugins.retain(|plugin| has_words(&[&plugin.name, &plugin.description], words));
        self.documents.retain(|skill| has_words(&[&skill.name, &skill.description], words));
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
            vec![Cell::plain(&skill.name), Cell::plain(skill.kind.singular()), described(&skill.description)]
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
            .map(|(owner, it)| preview::line(owner, it))
            .collect();
        out.fields("Code", &code);
        out.styled(
            DIM,
            format_args!("To read one: pan show {} NAME, or the path of any file", shell_word(self.what)),
        );
        let document = |skill: &&Skill| json!({"name": skill.name, "kind": skill.kind, "plugin": skill.plugin, "description": skill.description, "path": skill.file, "tokens": skill.tokens});
        let documents: Value = self.documents.iter().map(document).collect();
        out.json(&json!({"id": id, "url": url, "ref": reference, "commit": commit, "plugins": self.plugins, "skills": documents, "code": code}))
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
        out.json(&json!({"name": self.documents.first().map(|skill| &skill.name), "text": all}))
    }
}

fn is_called(skill: &Skill, name: &str) -> bool {
    skill.name == name || skill.short_name() == name || skill.alias.as_deref() == Some(name)
}
