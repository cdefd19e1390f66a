//! Showing a proposal: its preview, and what it would change.

use anyhow::Result;
use camino::Utf8Path;
use pan_config::acquire::Proposal;
use pan_config::error::problem;
use pan_config::git;
use pan_config::listing::version;
use pan_config::model::Index;
use pan_config::names::Commit;
use pan_config::resolve::namesakes;
use pan_config::settings::PackEntry;
use pan_config::state::{Place, StoredToggle, StoredToggles, on_or_off, toggle_label};
use pan_config::store::changes::{self, Changes, FileChange};
use pan_config::store::consent::CodeState;
use serde::Serialize;

use super::preview::{self, Preview};
use crate::app::{App, Previewing};
use crate::screens::changes::Difference;
use crate::screens::summary;
use crate::sheet::Sheet;
use crate::terminal::{self, BOLD, YELLOW, listed};

/// With the lines around it, a preview then fits in 30.
const SHEET_LINES: usize = 22;
/// With the code and the last lines, `pan add` then takes 24 or fewer.
const SHORT_LINES: usize = 12;
const SHORTENED: &str = "This is shortened. --full shows it all, and pan show prints any skill.";
#[rustfmt::skip]
const DISPENSABLE: &[&str] = &["Adapter", "Layout", "Depth", "Root", "Also seen", "Unknown keys", "LFS pointers", "Opt-in", "Need --whole"];

/// What follows the question about trust.
#[derive(Clone, Copy, PartialEq)]
pub enum Next {
    Nothing,
    /// The user turns the pack on, and is told how.
    Toggle,
    /// We ask about its code, and turn it on.
    Code,
    /// Nothing, since that answer renews the consents too.
    Renewal,
}

/// What the user was shown besides the preview.
#[derive(Default, Serialize)]
pub struct Review {
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<String>,
    #[serde(flatten)]
    comparison: Option<Comparison>,
    #[serde(flatten)]
    difference: Option<Difference>,
    /// The plugins whose code the same answer allowed, if it was about code at all.
    #[serde(skip)]
    pub allowed: Option<Vec<String>>,
    /// What becomes of the installed plugins that have a name of the pack's.
    installed: Vec<String>,
}

/// With the commit that the pack has now.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Comparison {
    previous: Commit,
    changes: Option<Changes>,
    orphaned_toggles: Vec<String>,
    places: Vec<String>,
}

impl Review {
    pub fn of_difference(difference: Difference) -> Self {
        Self { difference: Some(difference), ..Self::default() }
    }

    pub fn of_answer(allowed: Vec<String>) -> Self {
        Self { allowed: Some(allowed), ..Self::default() }
    }

    pub fn of_no_change(commit: Commit) -> Self {
        let comparison =
            Comparison { previous: commit, changes: None, orphaned_toggles: Vec::new(), places: Vec::new() };
        Self { comparison: Some(comparison), ..Self::default() }
    }
}

/// For the top-level verbs.
pub fn show_in_short(app: &App, proposal: &Proposal<'_>, next: Next) -> Result<Review> {
    let mut sheet = Sheet::default();
    summary::fill(&mut sheet, &app.home, proposal)?;

    let had_skills_only = proposal.current().is_some_and(|current| !current.read_options.whole);
    let gains_the_rest = had_skills_only && proposal.entry.read_options.whole;
    sheet.fields("Take note", gains_the_rest.then_some("so far, you have had only the skills of this pack"));

    let mut about_the_user = Sheet::default();
    let (review, is_on) = held_against_settings(app, proposal, &mut about_the_user)?;
    about_the_user.retain(&["Old toggles", "Left over", "Installed"]);
    sheet.append(about_the_user);

    let Proposal { entry, survey, .. } = proposal;
    app.out.styled(BOLD, format_args!("{} {}", entry.id, version(entry, Some(survey))));
    sheet.print_within(&app.out, SHORT_LINES, &["About"], SHORTENED);
    warn_of_effects(app, proposal, next, is_on)?;
    Ok(review)
}

/// Also returns whether toggles that outlived an earlier pack would turn it on.
fn held_against_settings(app: &App, proposal: &Proposal<'_>, sheet: &mut Sheet) -> Result<(Review, bool)> {
    let (Proposal { entry, survey, .. }, mut review) = (proposal, Review::default());
    let stored = StoredToggles::of(proposal.settings, &entry.id);
    stored.unread.iter().for_each(|why| terminal::warn(format_args!("some toggles are unknown: {why}")));
    match proposal.current() {
        Some(current) => review.comparison = Some(compare(proposal, current, &stored.toggles, sheet)),
        None => sheet.fields("Old toggles", stored.toggles.iter().map(describe)),
    }

    let allowed = proposal.code()?.with(CodeState::Allowed);
    review.installed = namesakes::foreseen(&app.home, &app.here_or_global(), entry, survey, &allowed)?;
    sheet.fields("Installed", &review.installed);
    Ok((review, proposal.current().is_none() && stored.toggles.iter().any(StoredToggle::turns_on)))
}

pub fn show(
    app: &App,
    proposal: &Proposal<'_>,
    flags: Previewing,
    next: Next,
    with_diff: bool,
) -> Result<Review> {
    let (out, survey) = (&app.out, &proposal.survey);
    let cached = proposal.cached()?;
    let preview = Preview::of(&app.home, &cached, survey)?;
    let mut sheet = preview.sheet(&app.home, next == Next::Code);

    let (mut review, is_on) = held_against_settings(app, proposal, &mut sheet)?;
    if with_diff {
        let diff: String = file_changes(proposal, None)?.into_iter().map(|file| file.text).collect();
        out.diff(&diff);
        review.diff = Some(diff);
    }

    preview.print_title(out);
    // Trusting a runtime pack is the question about its code.
    if flags.full || survey.adapter.is_runtime() {
        sheet.print(out);
    } else {
        sheet.print_within(out, SHEET_LINES, DISPENSABLE, SHORTENED);
    }
    warn_of_effects(app, proposal, next, is_on)?;
    Ok(review)
}

fn warn_of_effects(app: &App, proposal: &Proposal<'_>, next: Next, is_on: bool) -> Result<()> {
    let (out, Proposal { entry, survey, .. }, code) = (&app.out, proposal, proposal.code()?);

    if is_on {
        out.styled(YELLOW, "These toggles are already stored, and apply as soon as you trust the pack.");
    } else if next == Next::Toggle && !survey.is_empty() {
        suggest_toggle(app, &entry.id);
    }
    let mut revoked = proposal.changed_code()?;
    revoked.retain(|plugin| code.get(plugin) == CodeState::Lapsed);
    if !revoked.is_empty() {
        let until = match next {
            Next::Code => "you allow it again".into(),
            _ => format!("pan allow {}", code.targets(&entry.id, &revoked)),
        };
        out.styled(
            YELLOW,
            format_args!("The code that you allowed has changed, so it is withheld again until: {until}"),
        );
    }
    if survey.adapter.is_runtime() {
        out.say(
            "Trusting runs the command above once now; skills run the listed scripts when you invoke them.",
        );
    }
    Ok(())
}

fn compare(
    proposal: &Proposal<'_>,
    current: &PackEntry,
    toggles: &[StoredToggle],
    sheet: &mut Sheet,
) -> Comparison {
    let (was, is) = (current.read_options.depth(), proposal.entry.read_options.depth());
    let depth = if was == is { String::new() } else { format!(", {was}") };
    sheet.field("Previous", format_args!("{} ({}){depth}", current.reference, current.commit.short()));

    let mut comparison = Comparison {
        previous: current.commit.clone(),
        changes: None,
        orphaned_toggles: Vec::new(),
        places: proposal.places().iter().map(Place::pin_name).collect(),
    };
    match proposal.previous().and_then(|previous| previous.survey().ok()) {
        Some(previous) => {
            preview::add_changes(
                sheet,
                comparison.changes.insert(Changes::between(&previous, &proposal.survey)),
            );
            let (old, new) = (Index::from(&previous), Index::from(&proposal.survey));
            for toggle in toggles.iter().filter(|toggle| changes::is_orphaned(&toggle.name, &old, &new)) {
                comparison.orphaned_toggles.push(format!("{}, which would switch nothing", describe(toggle)));
            }
        }
        None => sheet.field("Changed", "unknown: the previous commit cannot be fetched any more"),
    }

    sheet.fields("Left over", &comparison.orphaned_toggles);
    if !matches!(proposal.places(), [] | [Place::Global]) {
        sheet.field("Moves", listed(&comparison.places));
    }
    comparison
}

fn describe(StoredToggle { name, is_on, place }: &StoredToggle) -> String {
    format!("{}: {} at {place}", toggle_label(name), on_or_off(*is_on))
}

fn suggest_toggle(app: &App, id: &str) {
    let command = format!("pan skills set --pack {id} on");
    app.out.say(format_args!(
        "Adding a pack trusts this commit and enables nothing. Turn it on with: {command}"
    ));
    if app.project(None).is_ok() {
        app.out.say(format_args!("Or for this project alone: {command} --project ."));
    }
}

/// For an author who wonders where their skills are. Asking git takes time.
pub fn mention_uncommitted_work(entry: &PackEntry) {
    let dir = Utf8Path::new(entry.url.expose());
    if dir.is_absolute() && git::has_uncommitted_files(dir) {
        terminal::warn(format_args!(
            "{dir} has uncommitted files, which a pack leaves out; pan-launch --dev-pack mounts them"
        ));
    }
}

pub fn file_changes(proposal: &Proposal<'_>, skill: Option<&str>) -> Result<Vec<FileChange>> {
    let previous = proposal.previous().ok_or_else(|| {
        problem(
            "the trusted commit cannot be fetched any more",
            "update without --diff to see the new preview",
        )
    })?;
    changes::diff(&previous.contents()?, &proposal.cached()?.contents()?, skill)
}
