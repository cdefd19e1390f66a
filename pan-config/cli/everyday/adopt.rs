//! `pan adopt`: make packs of what other installers have put here.

use anyhow::{Result, bail};
use camino::Utf8PathBuf;
use clap::Args;
use pan_config::acquire;
use pan_config::error::{is_io, one_line};
use pan_config::harness::Installation;
use pan_config::manage::adopt::{self, Candidate, Member, Skipped};
use pan_config::names::{Commit, PackId, SourceUrl};
use pan_config::resolve::namesakes;
use pan_config::scope::Scope;
use pan_config::settings::PackEntry;
use pan_config::store::Cached;
use pan_config::store::consent::CodeState;
use pan_config::sys::process;
use pan_config::text::{counted, shell_word};
use serde::Serialize;

use super::route::step_to_route;
use crate::app::App;
use crate::dialogue::{Answers, Dialogue};
use crate::pack::packages;
use crate::prompt;
use crate::terminal::{self, BOLD, YELLOW};

#[derive(Args)]
pub struct Adopt {
    /// Only show what was found. Nothing is fetched
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    answers: Answers,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    dry_run: bool,
    adopted: Vec<Row>,
    skipped: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    #[serde(flatten)]
    outcome: Outcome,
    name: String,
    installer: &'static str,
    project: Option<Utf8PathBuf>,
    enabled: bool,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Outcome {
    Found { source: SourceUrl, commit: Option<Commit> },
    Adopted { pack: PackId, target: String, commit: Commit, code: CodeState, removal: String },
    Skipped { reason: String },
}

/// One run, and what it has done so far.
struct Run<'a> {
    app: &'a App,
    flags: Adopt,
    here: Scope,
    adopted: Vec<Row>,
    skipped: Skipped,
}

impl Adopt {
    pub fn run(self, app: &App) -> Result<()> {
        let mut run = Run { app, flags: self, here: app.here()?, adopted: Vec::new(), skipped: Vec::new() };
        let mut failures = Vec::new();
        for mut candidate in adopt::find(&app.home, &run.here, &mut run.skipped)? {
            if process::was_interrupted() {
                break;
            }
            if let Err(failure) = run.adopt(&mut candidate) {
                run.skip_rest(&mut candidate, &failure);
                failures.push(failure);
            }
        }
        run.report()?;

        let count = counted(failures.len(), "pack");
        match failures.into_iter().next() {
            Some(first) => Err(first.context(format!("{count} not adopted"))),
            None if process::was_interrupted() => bail!("interrupted; run the command again to finish it"),
            None => Ok(()),
        }
    }
}

impl Run<'_> {
    fn adopt(&mut self, candidate: &mut Candidate) -> Result<()> {
        let app = self.app;
        for (entry, members) in candidate.meet_packs(&app.settings, self.flags.dry_run, &mut self.skipped)? {
            self.resume(entry, &members)?;
            members.iter().for_each(|member| candidate.done_with(&member.installation));
        }

        // Before anything is fetched from where such a record points.
        let is_unattended = self.flags.answers.flags.yes.yes;
        for theirs in
            candidate.installations.extract_if(.., |it| is_unattended && it.is_recorded_in_repository)
        {
            let why = "its record is a file in the repository; run pan adopt without --yes to review it";
            self.skipped.push((theirs, why.into()));
        }
        if self.flags.dry_run {
            candidate.installations.iter().for_each(|installation| self.show("offer", installation));
            return Ok(());
        }

        let passes_over = |member: &Member| {
            let doubt = member.doubt.as_ref().filter(|_| is_unattended)?;
            Some(format!("{doubt}; run pan adopt without --yes to take it all the same"))
        };
        let Some((proposal, members)) = candidate.propose(&app.settings, passes_over, &mut self.skipped)?
        else {
            return Ok(());
        };
        for Member { installation, doubt, .. } in &members {
            app.out.styled(BOLD, format_args!("Found {}", label(installation)));
            if let Some(doubt) = doubt {
                terminal::warn(format_args!("{doubt}; the pack will have the commit's files"));
            }
        }

        let dialogue = Dialogue::about_trust_and_code(app, self.flags.answers);
        let agreed = match acquire::ask(proposal, &dialogue) {
            // An answer of no is no failure.
            Err(refusal) if prompt::is_possible() && !is_unattended && !is_io(&refusal) => {
                self.skip_rest(candidate, &refusal);
                return Ok(());
            }
            answered => answered?,
        };

        adopt::begin(&app.settings, &self.here, &agreed.proposal.entry.id, &members)?;
        let entry = agreed.store(&dialogue)?.entry;
        packages::provide(app, &entry)?;
        adopt::finish(&app.settings, &entry.id, &members, false)?;
        self.announce(&entry, &members)
    }

    /// Finishes what an earlier run began. The user has trusted the pack already.
    fn resume(&mut self, entry: PackEntry, members: &[Member]) -> Result<()> {
        if self.flags.dry_run {
            members.iter().for_each(|member| self.show("finish adopting", &member.installation));
            return Ok(());
        }
        let entry = Dialogue::about_trust_and_code(self.app, self.flags.answers).revisit(entry)?;
        adopt::finish(&self.app.settings, &entry.id, members, true)?;
        self.announce(&entry, members)
    }

    fn skip_rest(&mut self, candidate: &mut Candidate, why: &anyhow::Error) {
        self.skipped.extend(candidate.installations.drain(..).map(|rest| (rest, one_line(why))));
    }

    /// Says what a run that is not dry would do.
    fn show(&mut self, action: &str, installation: &Installation) {
        let source = SourceUrl::from(installation.source.as_deref().unwrap_or_default());
        let commit = installation.commit.clone();
        let at = commit.as_ref().map_or("a commit that is yet to be confirmed", Commit::short);
        self.app.out.say(format_args!("Would {action} {} from {source} at {at}", label(installation)));
        self.adopted.push(Row::of(installation, Outcome::Found { source, commit }));
    }

    fn announce(&mut self, entry: &PackEntry, members: &[Member]) -> Result<()> {
        let App { home, out, .. } = self.app;
        let cached = Cached::open(home, entry)?;
        let states = cached.code_states(&cached.index()?)?;
        let (code, allowed) = (states.of_pack(), states.with(CodeState::Allowed));
        for outcome in namesakes::foreseen(home, &self.here, entry, &cached.survey()?, &allowed)? {
            out.say(format_args!("Through pan-launch, {outcome}"));
        }

        for member @ Member { installation, subject, .. } in members {
            let removal = match &installation.project {
                Some(dir) if dir != self.here.root() => {
                    format!("cd {} && {}", shell_word(dir.as_str()), installation.removal)
                }
                _ => installation.removal.clone(),
            };
            let target = subject.name().to_owned();
            let state = if installation.is_on { "" } else { ", and left it off" };
            out.say(format_args!(
                "Adopted {} as {target}{state}. To remove the old copy: {removal}",
                label(installation)
            ));
            if let Some(harness) = member.harness().filter(|_| installation.is_on) {
                let level = if installation.project.is_some() { "" } else { " --global" };
                let title = harness.facts().title;
                out.say(format_args!(
                    "It stays with {title} alone. For every harness: pan on {target}{level}"
                ));
            }

            let outcome = Outcome::Adopted {
                pack: entry.id.clone(),
                target,
                commit: entry.commit.clone(),
                code,
                removal,
            };
            self.adopted.push(Row::of(installation, outcome));
        }
        Ok(())
    }

    fn report(self) -> Result<()> {
        let Self { app, flags, adopted, .. } = self;
        let mut skipped = Vec::new();
        for (installation, reason) in self.skipped {
            app.out.styled(YELLOW, format_args!("Skipped {}: {reason}", label(&installation)));
            skipped.push(Row::of(&installation, Outcome::Skipped { reason }));
        }

        if adopted.is_empty() && skipped.is_empty() {
            app.out.say("Found nothing that Claude Code, Codex or the skills CLI has installed.");
        } else if !adopted.is_empty() && !flags.dry_run {
            step_to_route(app).iter().for_each(|step| app.out.styled(BOLD, step));
        }
        app.out.json(&Report { dry_run: flags.dry_run, adopted, skipped })
    }
}

impl Row {
    fn of(Installation { key, installer, project, is_on, .. }: &Installation, outcome: Outcome) -> Self {
        Self { outcome, name: key.clone(), installer, project: project.clone(), enabled: *is_on }
    }
}

fn label(Installation { key, installer, project, .. }: &Installation) -> String {
    match project {
        Some(dir) => format!("{key} ({installer}, in {dir})"),
        None => format!("{key} ({installer})"),
    }
}
