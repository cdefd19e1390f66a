//! The questions that come with acquiring a pack, the same for every command that does.

use anyhow::{Result, bail};
use pan_config::acquire::{self, Acquired, Offer, Offered, Proposal, Request, Step, User};
use pan_config::error::problem;
use pan_config::listing::CodeState;
use pan_config::scope::Scope;
use pan_config::settings::PackEntry;
use pan_config::state::{Place, StoredToggles};
use pan_config::store::Cached;
use serde::Serialize;
use serde_json::Value;
use unicode_width::UnicodeWidthStr;

use crate::app::{App, Previewing};
use crate::pack::preview::Preview;
use crate::pack::review::{self, Next, Review};
use crate::pack::{code, packages, reading};
use crate::terminal::{Cell, DIM};
use crate::{project, prompt};

const PICKER_WIDTH: usize = 100;

#[derive(Clone, Copy, clap::Args)]
pub struct Consents {
    #[command(flatten)]
    pub flags: Previewing,

    /// Let its hooks, servers and other code run, without being asked. --yes never does
    #[arg(long)]
    pub allow_code: bool,
}

pub struct Dialogue<'a> {
    pub app: &'a App,
    pub consents: Consents,
    pub next: Next,
    pub shows_diff: bool,
    /// Whether the browser runtime is to follow, which has to be possible before anyone is asked.
    pub wants_browser: bool,
    /// Whether a change to a pack that is on elsewhere too is for this project alone.
    pub spares_other_places: bool,
}

/// A pack as it is now, with what the user was shown on the way.
#[derive(Serialize)]
pub struct Report {
    #[serde(flatten)]
    preview: Value,
    #[serde(flatten)]
    review: Option<Review>,
}

impl<'a> Dialogue<'a> {
    /// About the commit alone.
    pub fn about_trust(app: &'a App, flags: Previewing) -> Self {
        Self { next: Next::Nothing, ..Self::about_trust_and_code(app, Consents { flags, allow_code: false }) }
    }

    pub fn about_trust_and_code(app: &'a App, consents: Consents) -> Self {
        Self {
            app,
            consents,
            next: Next::Code,
            shows_diff: false,
            wants_browser: false,
            spares_other_places: false,
        }
    }

    pub fn acquire(&self, here: &Scope, request: &Request<'_>) -> Result<Vec<Acquired<Review>>> {
        let acquired = acquire::acquire(&self.app.settings, here, request, self)?;
        acquired.iter().try_for_each(|pack| packages::provide(self.app, &pack.entry))?;
        Ok(acquired)
    }

    /// For a request that is about one pack.
    pub fn acquire_one(&self, request: &Request<'_>) -> Result<Acquired<Review>> {
        Ok(self.acquire(&self.app.here_or_global(), request)?.remove(0))
    }

    /// For a commit that is trusted already: it raises no question, but `--allow-code` still counts.
    pub fn revisit(&self, entry: PackEntry) -> Result<PackEntry> {
        if !self.consents.allow_code || code_state(self.app, &entry)? != CodeState::Withheld {
            return Ok(entry);
        }
        Ok(self.acquire_one(&Request::Pinned(&entry))?.entry)
    }

    fn agrees_to_code(&self, proposal: &Proposal<'_>, question: &str) -> Result<bool> {
        let text = || reading::everything(&proposal.cached()?.contents()?);
        Ok(self.consents.allow_code
            || (prompt::is_possible() && self.app.out.agrees(question, Some(&text))?))
    }
}

impl User for Dialogue<'_> {
    type Review = Review;

    fn pick(&self, offer: &Offer<'_>) -> Result<Vec<String>> {
        if self.consents.flags.yes.yes || !prompt::is_possible() {
            return Ok(Vec::new());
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

    fn review(&self, proposal: &Proposal<'_>) -> Result<Review> {
        let (app, flags, entry) = (self.app, self.consents.flags, &proposal.entry);
        if proposal.survey.is_empty() {
            review::mention_uncommitted_work(entry);
        }
        if self.wants_browser {
            code::check_browser(&proposal.cached()?)?;
        }
        let review = review::show(app, proposal, flags, self.next, self.shows_diff)?;

        let (question, action) = match proposal.step {
            Step::Rollback => ("Go back to this commit?", "go back to"),
            Step::Add | Step::Update => ("Trust this commit?", "trust"),
        };
        let text = || reading::everything(&proposal.cached()?.contents()?);
        app.out.confirm_after_reading(
            flags.yes,
            question,
            format_args!("{action} {}", entry.commit.short()),
            Some(&text),
        )?;

        let runs_setup = proposal.survey.adapter.is_runtime();
        if self.next == Next::Code
            && runs_setup
            && !self.agrees_to_code(proposal, "Run its setup, and allow its scripts?")?
        {
            let message =
                format!("Not written: {} cannot work without running its setup, which is code", entry.id);
            bail!(problem(message, "answer y, or pass --allow-code"));
        }
        Ok(review)
    }

    fn allows_code(&self, proposal: &Proposal<'_>) -> Result<bool> {
        let can_ask = self.next == Next::Code && !proposal.is_trusted && prompt::is_possible();
        if !self.consents.allow_code && !can_ask {
            return Ok(false);
        }
        code::print_code(self.app, &proposal.entry, &proposal.survey)?;
        let agrees = self.agrees_to_code(proposal, "Allow this code?")?;
        if agrees {
            packages::agree(self.app, &proposal.entry)?;
        }
        Ok(agrees)
    }

    fn project_to_pin(&self, proposal: &Proposal<'_>) -> Result<Option<String>> {
        if !self.spares_other_places || proposal.current().is_none() {
            return Ok(None);
        }

        let key = project::this_project(self.app)?.key;
        let StoredToggles { toggles, unread } = StoredToggles::of(proposal.settings, &proposal.entry.id);
        let is_on_elsewhere = toggles.iter().any(|it| it.is_on && it.place != Place::Project(key.clone()));
        if !is_on_elsewhere && unread.is_empty() {
            return Ok(None);
        }
        let is = if is_on_elsewhere { "is" } else { "may be" };
        self.app.out.say(format_args!("It {is} on elsewhere too, so only project {key} is pinned to this."));
        Ok(Some(key))
    }

    fn pinned(&self, proposal: &Proposal<'_>) -> Result<()> {
        let (out, entry, id) = (&self.app.out, &proposal.entry, &proposal.entry.id);
        let done = if proposal.step == Step::Rollback { "Went back to" } else { "Trusted" };
        out.say(format_args!("{done} {id} @ {}.", entry.commit.short()));

        let here = self.app.registry_here()?;
        if let Some(kept) =
            here.get(id).filter(|kept| !kept.is_same_as(entry) && proposal.places() == [Place::Global])
        {
            let remark = here.pinned_at(id).pin_remark();
            out.styled(
                DIM,
                format_args!("In this directory it is still at {}{remark}.", kept.commit.short()),
            );
        }
        Ok(())
    }
}

impl Report {
    pub fn of(app: &App, acquired: Acquired<Review>) -> Result<Self> {
        let cached = Cached::open(&app.home, &acquired.entry)?;
        let preview = serde_json::to_value(Preview::of(&app.home, &cached, &cached.survey()?)?.report())?;
        Ok(Self { preview, review: acquired.review })
    }
}

pub fn code_state(app: &App, entry: &PackEntry) -> Result<CodeState> {
    let cached = Cached::open(&app.home, entry)?;
    Ok(CodeState::of(&cached, &cached.index()?))
}
