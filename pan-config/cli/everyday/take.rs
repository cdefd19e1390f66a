//! From a source to packs that are trusted: the picker, the preview and the two questions.

use anyhow::{Result, bail};
use clap::Args;
use pan_config::error::problem;
use pan_config::manage::listing::CodeState;
use pan_config::manage::offer::{Offer, Offered, Picked};
use pan_config::manage::{AddRequest, Proposal, consent};
use pan_config::model::Index;
use pan_config::scope::Scope;
use pan_config::settings::{PackEntry, ReadOptions, TeamFile};
use pan_config::store::Cached;
use serde_json::{Value, json};
use unicode_width::UnicodeWidthStr;

use crate::app::{App, Previewing};
use crate::pack::consent::print_code;
use crate::pack::preview::Preview;
use crate::pack::reading;
use crate::pack::review::{self, Next, Review};
use crate::terminal::Cell;
use crate::{complete, prompt};

const PICKER_WIDTH: usize = 100;

#[derive(Args)]
pub struct Wanted {
    /// OWNER/REPO on GitHub, a git or browser URL, a local path, or the id of a pack
    #[arg(add = complete::sources())]
    pub source: String,
    /// Take this plugin of a marketplace; may be repeated [default: asks, or else all of its own]
    #[arg(long, value_name = "NAME")]
    pub plugin: Vec<String>,
    /// Fetch this tag, branch or commit
    #[arg(long = "ref", value_name = "REF")]
    pub reference: Option<String>,
    /// Read the pack from this directory of the repository
    #[arg(long, value_name = "DIR")]
    path: Option<String>,
    #[command(flatten)]
    pub consents: Consents,
}

#[derive(Clone, Copy, Args)]
pub struct Consents {
    #[command(flatten)]
    pub flags: Previewing,
    /// Let its hooks, servers and other code run, without being asked. --yes never does
    #[arg(long)]
    pub allow_code: bool,
}

/// A pack that is trusted now.
pub struct Taken {
    pub entry: PackEntry,
    /// None stands for the whole pack.
    pub plugins: Vec<String>,
    pub code: CodeState,
    pub report: Value,
}

impl Wanted {
    pub fn request(&self) -> AddRequest {
        let read_options = ReadOptions { path: self.path.clone(), ..ReadOptions::default() };
        AddRequest {
            first: self.source.clone(),
            source: None,
            reference: self.reference.clone(),
            read_options,
        }
    }

    /// `before_storing` sees each proposal that changes something, once the user has agreed to it.
    pub fn take(
        &self,
        app: &App,
        request: &AddRequest,
        here: &Scope,
        before_storing: impl Fn(&mut Proposal) -> Result<()>,
    ) -> Result<Vec<Taken>> {
        let offer = Offer::of(&app.home, request, here)?;
        let names = self.choose(&offer)?;
        let Picked { own, elsewhere } = offer.pick(&app.home, &names)?;
        let mut taken = Vec::new();
        let mut settle = |(proposal, plugins)| {
            self.consents.settle(app, proposal, &before_storing).map(|it| taken.push(Taken { plugins, ..it }))
        };
        own.map(&mut settle).transpose()?;
        for request in elsewhere {
            Offer::of(&app.home, &request, here)?.pick(&app.home, &[])?.own.map(&mut settle).transpose()?;
        }
        Ok(taken)
    }

    fn choose(&self, offer: &Offer) -> Result<Vec<String>> {
        let is_open = self.plugin.is_empty() && offer.proposal.trusted.is_none() && offer.plugins.len() > 1;
        if !is_open || self.consents.flags.yes.yes || !prompt::is_possible() {
            return Ok(self.plugin.clone());
        }
        let width = offer.plugins.iter().map(|plugin| plugin.name.width()).max().unwrap_or_default().min(32);
        let line = |Offered { name, description, tokens, .. }: &Offered| {
            let cost = tokens.map_or("elsewhere".into(), |tokens| format!("~{tokens} tokens"));
            Cell::plain(format_args!("{name:<width$}  {cost:>13}  {description}"))
                .cut_to(PICKER_WIDTH)
                .into_text()
        };
        let chosen = prompt::some_of("Which plugins?", offer.plugins.iter().map(line).collect())?;
        if chosen.is_empty() {
            return Err(offer.refusal("has plugins, and none was chosen"));
        }
        Ok(chosen.into_iter().map(|index| offer.plugins[index].name.clone()).collect())
    }
}

impl Consents {
    /// Asks whatever the user has not answered before, and stores nothing until both answers are in.
    pub fn settle(
        self,
        app: &App,
        mut proposal: Proposal,
        before_storing: impl Fn(&mut Proposal) -> Result<()>,
    ) -> Result<Taken> {
        let is_new = TeamFile::trusted(&app.home, &proposal.entry)?.is_none();
        let mut report = Preview::of(&proposal.cached(&app.home)?, &proposal.survey).json();
        if is_new {
            report = review::show(app, &proposal, Review::new(self.flags, Next::Code))?;
            review::ask(app, &proposal, self.flags.yes)?;
            self.ask_about_code(app, &mut proposal)?;
        }
        if !proposal.changes_nothing() {
            before_storing(&mut proposal)?;
            review::accept(app, &proposal)?;
        }
        let entry = if is_new { proposal.entry } else { self.allow_later(app, proposal.entry)? };
        let cached = Cached::open(&app.home, &entry)?;
        let code = CodeState::of(&cached, &cached.index()?);
        report["code"] = json!(code);
        Ok(Taken { entry, plugins: Vec::new(), code, report })
    }

    fn ask_about_code(self, app: &App, proposal: &mut Proposal) -> Result<()> {
        let (cached, survey) = (proposal.cached(&app.home)?, &proposal.survey);
        let text = || reading::everything(&cached.contents()?);
        let agrees = |question| {
            Ok::<_, anyhow::Error>(
                self.allow_code || (prompt::is_possible() && app.out.agrees(question, Some(&text))?),
            )
        };
        if survey.adapter.is_runtime() {
            if !agrees("Run its setup, and allow its scripts?")? {
                let message = format!(
                    "Not written: {} cannot work without running its setup, which is code",
                    proposal.entry.id
                );
                bail!(problem(message, "answer y, or pass --allow-code"));
            }
        } else if CodeState::of(&cached, &Index::from(survey)) == CodeState::Withheld
            && (self.allow_code || prompt::is_possible())
        {
            print_code(app, &proposal.entry, survey);
            if agrees("Allow this code?")? {
                proposal.entry.allow_code = survey.code_digest.clone();
            }
        }
        Ok(())
    }

    /// A pack that is trusted already raises no question, but `--allow-code` still counts.
    pub fn allow_later(self, app: &App, entry: PackEntry) -> Result<PackEntry> {
        let cached = Cached::open(&app.home, &entry)?;
        if !self.allow_code || CodeState::of(&cached, &cached.index()?) != CodeState::Withheld {
            return Ok(entry);
        }
        let survey = cached.survey()?;
        print_code(app, &entry, &survey);
        consent::record(&app.home, &entry, |entry| entry.allow_code = survey.code_digest.clone())?;
        Ok(PackEntry { allow_code: survey.code_digest, ..entry })
    }
}
