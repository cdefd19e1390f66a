//! The questions that come with acquiring a pack, the same for every command that does.

use anyhow::{Result, bail};
use pan_config::acquire::{self, Acquired, Offer, Offered, Proposal, Request, Step, User};
use pan_config::error::problem;
use pan_config::listing::version;
use pan_config::scope::Scope;
use pan_config::settings::PackEntry;
use pan_config::state::{Place, StoredToggles};
use pan_config::store::consent::{CodeState, CodeStates};
use pan_config::store::packages::Packages;
use pan_config::store::{Cached, Contents};
use pan_config::text::first_few;
use serde::Serialize;
use serde_json::Value;
use unicode_width::UnicodeWidthStr;

use crate::app::{App, Previewing};
use crate::everyday::allow;
use crate::everyday::tried::Tried;
use crate::pack::preview::Preview;
use crate::pack::review::{self, Next, Review};
use crate::pack::{browser, packages};
use crate::prompt::Reading;
use crate::screens::changes::Difference;
use crate::screens::code::{CodeReview, command_lines};
use crate::terminal::{BOLD, Cell, DIM, GREEN};
use crate::{advice, project, prompt, wrap};

/// What the picker puts before each line.
const PICKER_MARGIN: usize = 7;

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
    pub screens: Screens,
    /// What the user has agreed to with `pan try`, and so need not be shown again.
    pub tried: Tried,
    pub shows_diff: bool,
    /// Whether the browser runtime is to follow, which has to be possible before anyone is asked.
    pub wants_browser: bool,
    /// Whether a change to a pack that is on elsewhere too is for this project alone.
    pub spares_other_places: bool,
}

/// How much is shown before the question about trust, without `--full`.
#[derive(Clone, Copy, PartialEq)]
pub enum Screens {
    Short,
    /// For Overdeck's interface.
    Detailed,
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
        Self {
            next: Next::Nothing,
            screens: Screens::Detailed,
            ..Self::about_trust_and_code(app, Answers { flags, allow_code: false })
        }
    }

    pub fn about_trust_and_code(app: &'a App, answers: Answers) -> Self {
        Self {
            app,
            answers,
            next: Next::Code,
            screens: Screens::Short,
            tried: Tried::default(),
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
        let as_it_is_now = || Ok::<_, anyhow::Error>(app.registry_here()?.pack(&entry.id)?.clone());
        let entry = as_it_is_now()?;
        let lapsed = CodeStates::of(&app.settings, &entry)?.with(CodeState::Lapsed);
        if !lapsed.is_empty() && !flags.yes.yes && prompt::is_possible() {
            allow::offer(app, &entry, &lapsed, flags.full, |question, reading| {
                app.out.agrees(question, reading)
            })?;
        }

        let entry = as_it_is_now()?;
        advice::about_lapses(app, &entry)?;
        Ok(entry)
    }

    pub fn agrees_to_code(&self, question: &str, reading: Option<Reading<'_>>) -> Result<bool> {
        Ok(self.answers.allow_code || (prompt::is_possible() && self.app.out.agrees(question, reading)?))
    }

    /// Of a pack that goes to another commit. In an update, the one answer renews the consents too.
    fn review_move(&self, proposal: &Proposal<'_>, current: &PackEntry, old: &Contents) -> Result<Review> {
        let (app, Answers { flags, allow_code }, id) = (self.app, self.answers, &current.id);
        let difference = Difference::of(app, proposal, current, old)?;
        difference.print(&app.out, proposal, current, &old.survey)?;
        if flags.full {
            app.out.diff(&difference.whole_diff());
        }
        self.keep_allowed_code(proposal)?;

        let renewable = if self.renews_code() { proposal.renewable()? } else { Vec::new() };
        let (question, mut action) = question_about(proposal);
        let question = match &renewable[..] {
            [] => question.to_owned(),
            [only] if **id == *only => "Update, and allow the changed code?".into(),
            _ => format!("Update, and allow the changed code of {}?", first_few(&renewable)),
        };
        if !renewable.is_empty() && !allow_code {
            action += ", and with --allow-code to keep its code running";
        }
        let diff = || Ok(difference.whole_diff());
        let question = if self.renews_code() && renewable.is_empty() { "Update?" } else { &question };
        app.out.confirm_after_reading(flags.yes, question, action, Reading::of_diff(&diff))?;

        packages::agree(app, &proposal.entry, &renewable)?;
        Ok(Review::of_difference(difference))
    }

    /// Of a commit that the user has tried. The one answer is also for the code that they allowed then.
    fn review_tried(&self, proposal: &Proposal<'_>, mut plugins: Vec<String>) -> Result<Review> {
        let (app, Proposal { entry, survey, picked, .. }) = (self.app, proposal);
        let withheld = proposal.code()?.withheld_among(picked);
        plugins.retain(|plugin| withheld.contains(plugin));

        app.out.styled(BOLD, format_args!("{} {}, as you tried it", entry.id, version(entry, Some(survey))));
        let with_code = plugins.iter().filter_map(|name| survey.plugin(name));
        app.out.fields("Runs", with_code.flat_map(|plugin| command_lines(survey, plugin)));
        let of_packages = Packages::all_of(&proposal.cached()?, survey, &plugins)?;
        app.out.fields("Packages", of_packages.iter().map(Packages::describe));

        let question = if plugins.is_empty() { "Keep it?" } else { "Keep it, and allow that code?" };
        app.out.confirm(self.answers.flags.yes, question, format_args!("keep {}", entry.id))?;
        packages::agree(app, entry, &plugins)?;
        Ok(Review::of_answer(plugins))
    }

    /// Nobody watches a run with `--yes`, so it must neither allow other code nor stop a hook.
    fn keep_allowed_code(&self, proposal: &Proposal<'_>) -> Result<()> {
        let (Answers { flags, allow_code }, id) = (self.answers, &proposal.entry.id);
        if self.renews_code() && flags.yes.yes && !allow_code && !proposal.changed_code()?.is_empty() {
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

        if let Some(names) = &self.tried.picked {
            return Ok(names.clone());
        }

        let width = offer.plugins.iter().map(|plugin| plugin.name.width()).max().unwrap_or_default().min(32);
        let line = |Offered { name, description, tokens, .. }: &Offered| {
            let cost = tokens.map_or("elsewhere".into(), |tokens| format!("~{tokens} tokens"));
            Cell::plain(format_args!("{name:<width$}  {cost:>13}  {description}"))
                .cut_to(wrap::layout_columns() - PICKER_MARGIN)
                .into_text()
        };
        let is_found = |at: usize, words: &[String]| offer.plugins[at].has_words(words);
        let chosen = prompt::some_of("Which plugins?", offer.plugins.iter().map(line).collect(), is_found)?;
        if chosen.is_empty() {
            return Err(offer.refusal("has plugins, and none was chosen"));
        }
        Ok(chosen.into_iter().map(|index| offer.plugins[index].name.clone()).collect())
    }

    fn review(&self, proposal: &Proposal<'_>) -> Result<Review> {
        let (app, flags, entry) = (self.app, self.answers.flags, &proposal.entry);
        let runs_setup = proposal.survey.adapter.is_runtime();
        let is_short = self.screens == Screens::Short && !runs_setup;
        let is_a_move = |current: &&PackEntry| {
            proposal.step != Step::Add || (current.commit != entry.commit && !proposal.is_new_source())
        };
        if let Some(current) = proposal.current().filter(is_a_move).filter(|_| is_short)
            && let Some(old) = proposal.previous()
        {
            return self.review_move(proposal, current, &old.contents()?);
        }
        self.keep_allowed_code(proposal)?;

        let is_asked = prompt::is_possible() && !flags.yes.yes;
        if let Some(plugins) = self.tried.allowed_in(entry).filter(|_| is_short && is_asked && !flags.full) {
            return self.review_tried(proposal, plugins);
        }

        if proposal.survey.is_empty() {
            review::mention_uncommitted_work(entry);
        }
        if self.wants_browser {
            browser::check_browser(&proposal.cached()?)?;
        }
        let review = if is_short && !flags.full {
            review::show_in_short(app, proposal, self.next)?
        } else {
            review::show(app, proposal, flags, self.next, self.shows_diff)?
        };
        let (question, action) = question_about(proposal);
        let text = || {
            let (contents, plugins) =
                (proposal.cached()?.contents()?, Vec::from_iter(proposal.code()?.plugins().cloned()));
            CodeReview::of(&contents, &plugins)?.text_with_documents()
        };
        app.out.confirm_after_reading(flags.yes, question, action, Reading::of_files(&text))?;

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

    fn allowed_code(
        &self,
        proposal: &Proposal<'_>,
        plugins: Vec<String>,
        review: Option<&Review>,
    ) -> Result<Vec<String>> {
        if let Some(answered) =
            review.and_then(|review| review.allowed.clone()).filter(|_| !self.answers.allow_code)
        {
            return Ok(answered);
        }
        let can_ask = !proposal.is_trusted() && prompt::is_possible();
        let is_asked = self.next == Next::Code && (self.answers.allow_code || can_ask);

        let agrees = |question: &str, reading: Option<Reading<'_>>| self.agrees_to_code(question, reading);
        let has_agreed =
            is_asked && allow::ask(self.app, &proposal.entry, &plugins, self.answers.flags.full, agrees)?;
        Ok(if has_agreed { plugins } else { Vec::new() })
    }

    fn project_to_pin(&self, proposal: &Proposal<'_>) -> Result<Option<String>> {
        if !self.spares_other_places || proposal.current().is_none() {
            return Ok(None);
        }

        let key = project::this_project(self.app)?.key;
        let StoredToggles { toggles, unread } = StoredToggles::of(proposal.settings, &proposal.entry.id);
        let is_on_elsewhere =
            toggles.iter().any(|it| it.turns_on() && it.place != Place::Project(key.clone()));
        if !is_on_elsewhere && unread.is_empty() {
            return Ok(None);
        }
        let is = if is_on_elsewhere { "is" } else { "may be" };
        self.app.out.say(format_args!("It {is} on elsewhere too, so only project {key} is pinned to this."));
        Ok(Some(key))
    }

    fn pinned(&self, proposal: &Proposal<'_>) -> Result<()> {
        let (out, entry, id) = (&self.app.out, &proposal.entry, &proposal.entry.id);
        let done = match (self.screens, proposal.step) {
            (Screens::Short, Step::Add) => None,
            (Screens::Short, step) => {
                let done =
                    if step == Step::Rollback { format!("Took {id} back") } else { format!("Updated {id}") };
                let version = version(entry, Some(&proposal.survey));
                Some(format!("{done} to {version}{}", pin_remark(proposal.places())))
            }
            (Screens::Detailed, Step::Rollback) => {
                Some(format!("Went back to {id} @ {}.", entry.commit.short()))
            }
            (Screens::Detailed, _) => Some(format!("Trusted {id} @ {}.", entry.commit.short())),
        };
        done.iter().for_each(|done| out.styled(GREEN, done));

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

/// The question about trust, and what completes "re-run with --yes to".
fn question_about(proposal: &Proposal<'_>) -> (&'static str, String) {
    let commit = proposal.entry.commit.short();
    match proposal.step {
        Step::Rollback => ("Go back to this commit?", format!("go back to {commit}")),
        _ if proposal.entry.is_link() => (
            "Link this folder? Each launch takes its text as it is then.",
            format!("link {}", proposal.entry.url),
        ),
        Step::Add | Step::Update => ("Trust this commit?", format!("trust {commit}")),
    }
}

/// Where a move applies, to end a sentence.
fn pin_remark(places: &[Place]) -> String {
    match places.first() {
        Some(Place::Worktree(_)) => " in this checkout. To share that: pan export".into(),
        Some(Place::Project(key)) => format!(" in project {key}."),
        _ => ".".into(),
    }
}
