//! `pan update`: move the pins that apply here, and keep their code allowed.

use anyhow::{Result, bail};
use clap::Args;
use indexmap::IndexSet;
use pan_config::acquire::updates::{self, Available};
use pan_config::acquire::{Acquired, Rename, Request};
use pan_config::error::{one_line, problem};
use pan_config::listing::version;
use pan_config::manage::renames;
use pan_config::names::{Commit, PackId, PluginId};
use pan_config::settings::{self, PackEntry};
use pan_config::store::Cached;
use pan_config::sys::process;
use pan_config::text::counted;
use serde::Serialize;

use crate::app::App;
use crate::dialogue::{Answers, Dialogue, Report};
use crate::pack::review::{Next, Review, mention_uncommitted_work};
use crate::terminal::{self, DIM, GREEN};
use crate::{advice, complete};

#[derive(Args)]
pub struct Update {
    /// [default: the packs that are on here]
    #[arg(value_name = "PACK", add = complete::packs())]
    packs: Vec<String>,
    /// Take every pack on this machine
    #[arg(long, conflicts_with = "packs")]
    all: bool,
    /// Change nothing: list what is available, and exit 1 if anything is
    #[arg(long, conflicts_with_all = ["yes", "allow_code", "reference"])]
    pub check: bool,
    /// Follow this tag, branch or commit from now on
    #[arg(long = "ref", value_name = "REF", requires = "packs")]
    reference: Option<String>,
    #[command(flatten)]
    answers: Answers,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Outcome {
    UpToDate,
    Available,
    Updated,
    /// It was declined, or something failed.
    Stays,
}

#[derive(Serialize)]
struct Row {
    id: PackId,
    outcome: Outcome,
    /// The one that it is pinned to now.
    commit: Commit,
    available: Option<settings::Update>,
    remark: Option<String>,
    error: Option<String>,
    renames: Vec<Rename>,
    /// Once it is updated.
    pack: Option<Report>,
}

impl Update {
    pub fn run(self, app: &App) -> Result<()> {
        let packs = self.chosen(app)?;
        let available = match self.reference {
            Some(_) => vec![Ok(Available::default())],
            None => updates::check(&app.settings, &packs),
        };

        let mut rows = Vec::new();
        for (pack, available) in packs.iter().zip(available).take_while(|_| !process::was_interrupted()) {
            let mut row = Row::of(pack);
            let outcome = available.and_then(|available| self.take(app, pack, available, &mut row));
            row.error = outcome.as_ref().err().map(one_line);
            rows.push(row);

            match outcome {
                Err(error) if packs.len() == 1 => return app.out.json(&rows).and(Err(error)),
                Err(error) => terminal::complain(&error),
                Ok(()) => {}
            }
        }
        app.out.json(&rows)?;
        self.conclude(app, &rows)
    }

    fn chosen(&self, app: &App) -> Result<Vec<PackEntry>> {
        if self.reference.is_some() && self.packs.len() > 1 {
            bail!(problem("--ref is for one pack", "run pan update for each"));
        }
        let workspace = app.workspace(app.here_or_global())?;
        let (registry, levels) = (&workspace.registry, &workspace.levels);

        let mut ids: IndexSet<_> = self.packs.iter().map(|typed| PluginId::pack_of(typed)).collect();
        if ids.is_empty() {
            let is_link = |id: &str| registry.get(id).is_some_and(PackEntry::is_link);
            ids.extend(registry.ids().filter(|id| !is_link(id) && (self.all || levels.wants(id))));
        }
        if registry.ids().next().is_none() && ids.is_empty() {
            app.out.say(advice::NO_PACKS_YET);
        } else if ids.is_empty() {
            app.out
                .say("No pack is on here that could be updated. For those of other places: pan update --all");
        }
        ids.into_iter().map(|id| registry.pinned_pack(id).map(PackEntry::unedited)).collect()
    }

    fn take(&self, app: &App, pack: &PackEntry, available: Available, row: &mut Row) -> Result<()> {
        let Available { update, remark, listed } = available;
        (row.available, row.remark) = (update, remark);
        // The version is only a nicety, and an update may be what mends the cache.
        let survey = Cached::open(&app.home, pack).and_then(|cached| cached.survey()).ok();
        let (id, now) = (&pack.id, version(pack, survey.as_ref()));

        if let Some(update) = row.available.as_ref().filter(|_| self.check) {
            app.out.styled(GREEN, format_args!("{id}: {now} → {}", update.version()));
            row.outcome = Outcome::Available;
            return Ok(());
        }
        if row.available.is_some() || self.reference.is_some() {
            let request =
                Request::Latest { id, reference: self.reference.as_deref(), listed: listed.as_ref() };
            let dialogue =
                Dialogue { next: Next::Renewal, ..Dialogue::about_trust_and_code(app, self.answers) };
            let updated = dialogue.acquire_one(&request)?;
            if updated.review.is_some() {
                (row.outcome, row.commit) = (Outcome::Updated, updated.entry.commit.clone());
                return finish(&dialogue, pack, updated, row);
            }
        }

        row.outcome = Outcome::UpToDate;
        mention_uncommitted_work(pack);
        app.out.say(format_args!(
            "{id} is {} at {now}.",
            if row.remark.is_some() { "pinned" } else { "up to date" }
        ));
        row.remark.iter().for_each(|remark| app.out.styled(DIM, remark));
        advice::about_lapses(app, pack)
    }

    fn conclude(&self, app: &App, rows: &[Row]) -> Result<()> {
        let ids = |is_meant: fn(&Row) -> bool| {
            rows.iter().filter(|row| is_meant(row)).map(|row| &*row.id).collect::<Vec<_>>()
        };
        let (failed, available) =
            (ids(|row| row.error.is_some()), ids(|row| row.outcome == Outcome::Available));
        if !failed.is_empty() {
            let what = if self.check { "not checked" } else { "not updated" };
            bail!("{} {what}: {}", counted(failed.len(), "pack"), failed.join(", "));
        }
        if !available.is_empty() {
            let which = if self.all {
                " --all".to_owned()
            } else {
                self.packs.iter().map(|id| format!(" {id}")).collect()
            };
            app.out
                .say(format_args!("{} available; run pan update{which}", counted(available.len(), "update")));
            bail!(terminal::AlreadySaid);
        }
        Ok(())
    }
}

fn finish(
    dialogue: &Dialogue<'_>,
    old: &PackEntry,
    mut updated: Acquired<Review>,
    row: &mut Row,
) -> Result<()> {
    let app = dialogue.app;
    renames::carry(&app.settings, old, &updated.entry, &updated.renames)?;
    row.renames = std::mem::take(&mut updated.renames);
    updated.entry = dialogue.offer_lapsed_code(updated.entry)?;
    row.pack = app.out.is_json().then(|| Report::of(app, updated)).transpose()?;
    Ok(())
}

impl Row {
    fn of(pack: &PackEntry) -> Self {
        Self {
            id: pack.id.clone(),
            outcome: Outcome::Stays,
            commit: pack.commit.clone(),
            available: None,
            remark: None,
            error: None,
            renames: Vec::new(),
            pack: None,
        }
    }
}
