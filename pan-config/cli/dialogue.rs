//! The questions that come with acquiring a pack, the same for every command that does.

use anyhow::{Result, bail};
use pan_config::acquire::{self, Acquired, Offer, Offered, Proposal, Request, Step, User};
use pan_config::error::problem;
use pan_config::scope::Scope;
use pan_config::settings::PackEntry;
use pan_config::state::{Place, Registry, StoredToggles};
use pan_config::store::consent::{CodeState, CodeStates};
use pan_config::store::{Cached, Contents};
use pan_config::text::first_few;
use serde::Serialize;
use serde_json::Value;
use unicode_width::UnicodeWidthStr;

use crate::app::{App, Previewing};
use crate::everyday::allow;
use crate::pack::preview::Preview;
use crate::pack::review::{self, Next, Review};
use crate::pack::{browser, packages};
use crate::prompt::Reading;
use crate::screens::changes::Difference;
use crate::screens::code::CodeReview;
use crate::screens::version;
use crate::terminal::{Cell, DIM, GREEN};
use crate::{advice, project, prompt};

const PICKER_WIDTH: usize = 100;

#[derive(Clone, Copy, clap::Args)]
pub struct Answers {
    #[command(flatten)]
    pub flags: Previewing,

    /// Let its hooks, servers and other code run, without being asked. --yes never does
    #[arg(long)]
    pub allow_code: bool,
}

pub struct Dialogue<'a> {
    pub app: &'a App,
    pub answers: Answers,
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
        Self { next: Next::Nothing, ..Self::about_trust_and_code(app, Answers { flags, allow_code: false }) }
    }

    pub fn about_trust_and_code(app: &'a App, answers: Answers) -> Self {
        Self {
            app,
            answers,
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
        if !self.answers.allow_code
            || CodeStates::of(&self.app.settings, &entry)?.of_pack() != CodeState::Withheld
        {
            return Ok(entry);
        }
        Ok(self.acquire_one(&Request::Pinned(&entry))?.entry)
    }

    /// After a move: asks about the code that has lapsed, where no flag answers for the user. Returns the entry as it is then.
    pub fn offer_lapsed_code(&self, entry: PackEntry) -> Result<PackEntry> {
        let (app, flags) = (self.app, self.answers.flags);
        let lapsed = CodeStates::of(&app.settings, &entry)?.with(CodeState::Lapsed);
        if !lapsed.is_empty() && !flags.yes.yes && prompt::is_possible() {
            allow::offer(app, &entry, &lapsed, flags.full, |question, reading| {
                app.out.agrees(question, reading)
            })?;
        }

        let entry = Registry::trusted(&app.settings, &entry)?.unwrap_or(entry);
        advice::about_lapses(app, &entry)?;
        Ok(entry)
    }

    pub fn agrees_to_code(&self, question: &str, reading: Option<Reading<'_>>) -> Result<bool> {
        Ok(self.answers.allow_code || (prompt::is_possible() && self.app.out.agrees(question, reading)?))
    }

    /// One answer moves the pin and renews the consents. `--yes` alone is not that answer.
    fn review_update(&self, proposal: &Proposal<'_>, current: &PackEntry, old: &Contents) -> Result<Review> {
        let (app, Answers { flags, allow_code }, id) = (self.app, self.answers, &current.id);
        let difference = Difference::of(app, proposal, current, old)?;
        difference.print(&app.out, proposal, current, &old.survey)?;
        if flags.full {
            app.out.diff(&difference.whole_diff());
        }
        self.keep_allowed_code(proposal)?;

        let renewable = proposal.renewable()?;
        let (question, action) = match &renewable[..] {
            [] => ("Update?".into(), format!("update {id}")),
            [only] if **id == *only => ("Update, and allow the changed code?".into(), format!("update {id}")),
            _ => (
                format!("Update, and allow the changed code of {}?", first_few(&renewable)),
                format!("update {id}"),
            ),
        };
        let also = if renewable.is_empty() || allow_code {
            ""
        } else {
            ", and with --allow-code to keep its code running"
        };
        let diff = || Ok(difference.whole_diff());
        app.out.confirm_after_reading(flags.yes, &question, action + also, Reading::of_diff(&diff))?;

        packages::agree(app, &proposal.entry, &renewable)?;
        Ok(Review::of_difference(difference))
    }

    /// Nobody watches a run with `--yes`, so it must neither allow other code nor stop a hook.
    fn keep_allowed_code(&self, proposal: &Proposal<'_>) -> Result<()> {
        let (Answers { flags, allow_code }, id) = (self.answers, &proposal.entry.id);
        if flags.yes.yes && !allow_code && !proposal.changed_code()?.is_empty() {
            self.app.out.release_held();
            bail!(problem(
                format_args!("{id} stays where it is, since code that you allowed has changed"),
                format_args!("review it with pan update {id}, or add --allow-code")
            ));
        }
        Ok(())
    }
}

impl User for Dialogue<'_> {
    type Review = Review;

    fn pick(&self, offer: &Offer<'_>) -> Result<Vec<String>> {
        if self.answers.flags.yes.yes || !prompt::is_possible() {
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
        let (app, flags, entry) = (self.app, self.answers.flags, &proposal.entry);
        let runs_setup = proposal.survey.adapter.is_runtime();
        if self.next == Next::Renewal {
            match proposal.current().zip(proposal.previous()).filter(|_| !runs_setup) {
                Some((current, old)) => return self.review_update(proposal, current, &old.contents()?),
                None => self.keep_allowed_code(proposal)?,
            }
        }

        if proposal.survey.is_empty() {
            review::mention_uncommitted_work(entry);
        }
        if self.wants_browser {
            browser::check_browser(&proposal.cached()?)?;
        }
        let review = review::show(app, proposal, flags, self.next, self.shows_diff)?;

        let (question, action) = match proposal.step {
            Step::Rollback => ("Go back to this commit?", "go back to"),
            Step::Add | Step::Update => ("Trust this commit?", "trust"),
        };
        let text = || {
            let (contents, plugins) =
                (proposal.cached()?.contents()?, Vec::from_iter(proposal.code()?.plugins().cloned()));
            CodeReview::of(&contents, &plugins)?.text_with_documents()
        };
        app.out.confirm_after_reading(
            flags.yes,
            question,
            format_args!("{action} {}", entry.commit.short()),
            Reading::of_files(&text),
        )?;

        if matches!(self.next, Next::Code | Next::Renewal)
            && runs_setup
            && !self.agrees_to_code("Run its setup, and allow its scripts?", Reading::of_files(&text))?
        {
            let message =
                format!("Not written: {} cannot work without running its setup, which is code", entry.id);
            bail!(problem(message, "answer y, or pass --allow-code"));
        }
        Ok(review)
    }

    fn renews_code(&self) -> bool {
        self.next == Next::Renewal
    }

    fn allows_code(&self, proposal: &Proposal<'_>, plugins: &[String]) -> Result<bool> {
        let can_ask = !proposal.is_trusted() && prompt::is_possible();
        if self.next != Next::Code || !(self.answers.allow_code || can_ask) {
            return Ok(false);
        }
        let agrees = |question: &str, reading: Option<Reading<'_>>| self.agrees_to_code(question, reading);
        allow::ask(self.app, &proposal.entry, plugins, self.answers.flags.full, agrees)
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
        if self.next == Next::Renewal {
            let version = version(entry, Some(&proposal.survey));
            out.styled(GREEN, format_args!("Updated {id} to {version}{}.", pin_remark(proposal.places())));
            return Ok(());
        }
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

/// Where a move applies.
fn pin_remark(places: &[Place]) -> String {
    match places.first() {
        Some(Place::Worktree(_)) => " in this checkout. To share that: pan export".into(),
        Some(Place::Project(key)) => format!(" in project {key}"),
        _ => String::new(),
    }
}
