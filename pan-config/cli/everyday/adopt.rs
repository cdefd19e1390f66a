//! `pan adopt`: make packs of what other installers have put here.

use anyhow::{Result, bail};
use clap::Args;
use pan_config::error::{is_io, one_line, problem};
use pan_config::harness::Installation;
use pan_config::launch::namesakes;
use pan_config::manage::adopt::{self, Candidate, Member, Skipped};
use pan_config::manage::listing::CodeState;
use pan_config::scope::Scope;
use pan_config::store::Cached;
use pan_config::sys::process;
use pan_config::text::{counted, shell_word};
use serde_json::{Value, json};

use super::take::Consents;
use super::{step_to_route, usual_route};
use crate::app::App;
use crate::prompt;
use crate::terminal::{self, BOLD, YELLOW};

#[derive(Args)]
pub struct Adopt {
    /// Only show what was found. Nothing is fetched
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    consents: Consents,
}

impl Adopt {
    pub fn run(self, app: &App) -> Result<()> {
        let (here, mut skipped) = (app.here()?, Skipped::new());
        let (mut reports, mut failures, mut disk_failure) = (Vec::new(), 0, None);
        for mut candidate in adopt::find(&app.home, &here, &mut skipped)?
            .into_iter()
            .take_while(|_| !process::was_interrupted())
        {
            candidate.drop_added(&app.home, &mut skipped)?;
            match self.adopt(app, &here, &mut candidate, &mut skipped) {
                Ok(adopted) => reports.extend(adopted),
                Err(error) => {
                    failures += 1;
                    candidate
                        .members
                        .retain(|member| skipped.iter().all(|(other, _)| other.files != member.files));
                    skipped.extend(candidate.members.into_iter().map(|member| (member, one_line(&error))));
                    disk_failure = disk_failure.or(is_io(&error).then_some(error));
                }
            }
        }
        for (installation, why) in &skipped {
            app.out.styled(YELLOW, format_args!("Skipped {}: {why}", label(installation)));
        }
        if reports.is_empty() && skipped.is_empty() {
            app.out.say("Found nothing that Claude Code, Codex or the skills CLI has installed.");
        } else if !reports.is_empty() && !self.dry_run {
            step_to_route(app, &usual_route(app)).iter().for_each(|step| app.out.styled(BOLD, step));
        }
        let skipped =
            skipped.iter().map(|(installation, why)| describe(installation, json!({"reason": why})));
        app.out.json(
            &json!({"dryRun": self.dry_run, "adopted": reports, "skipped": skipped.collect::<Value>()}),
        )?;
        if failures > 0 && !prompt::is_possible() && !self.consents.flags.yes.yes
            || process::was_interrupted()
        {
            bail!(problem(
                format_args!("{} not adopted", counted(failures, "pack")),
                "see the reasons above"
            ));
        }
        disk_failure.map_or(Ok(()), Err)
    }

    fn adopt(
        &self,
        app: &App,
        here: &Scope,
        candidate: &mut Candidate,
        skipped: &mut Skipped,
    ) -> Result<Vec<Value>> {
        let is_unattended = self.consents.flags.yes.yes;
        // Before anything is fetched from where such a record points.
        for installation in
            candidate.members.extract_if(.., |it| is_unattended && it.is_recorded_in_repository)
        {
            skipped.push((
                installation,
                "its record is a file in the repository; run pan adopt without --yes to review it".into(),
            ));
        }
        if self.dry_run {
            let show = |installation: &Installation| {
                let commit = installation
                    .commit
                    .as_ref()
                    .map_or("a commit that is yet to be confirmed", |commit| commit.short());
                let source =
                    pan_config::names::SourceUrl::from(installation.source.as_deref().unwrap_or_default());
                app.out.say(format_args!("Would offer {} from {source} at {commit}", label(installation)));
                describe(installation, json!({"source": source, "commit": installation.commit}))
            };
            return Ok(candidate.members.iter().map(show).collect());
        }
        let passes_over = |member: &Member| {
            member
                .doubt
                .clone()
                .filter(|_| is_unattended)
                .map(|doubt| doubt + "; run pan adopt without --yes to take it all the same")
        };
        let Some((proposal, members)) = candidate.propose(&app.home, passes_over, skipped)? else {
            return Ok(Vec::new());
        };
        for Member { installation, doubt, .. } in &members {
            app.out.styled(BOLD, format_args!("Found {}", label(installation)));
            doubt.iter().for_each(|doubt| {
                terminal::warn(format_args!("{doubt}; the pack will have the commit's files"))
            });
        }
        let taken = self.consents.settle(app, proposal, |_| Ok(()))?;
        let (entry, id) = (&taken.entry, &taken.entry.id);
        adopt::switch_over(&app.home, here, id, &members)?;

        let survey = Cached::open(&app.home, entry)?.survey()?;
        let meetings = namesakes::foreseen(&app.home, here, id, &survey, taken.code == CodeState::Allowed);
        meetings.iter().for_each(|meeting| app.out.say(format_args!("Through pan-launch, {meeting}")));
        let report = |Member { installation, subject, .. }: &Member| {
            let removal = match &installation.project {
                Some(dir) if dir != here.root() => {
                    format!("cd {} && {}", shell_word(dir.as_str()), installation.removal)
                }
                _ => installation.removal.clone(),
            };
            let state = if installation.is_on { "" } else { ", and left it off" };
            app.out.say(format_args!(
                "Adopted {} as {}{state}. To remove the old copy: {removal}",
                label(installation),
                subject.name()
            ));
            describe(
                installation,
                json!({"pack": id, "target": subject.name(), "commit": entry.commit, "code": taken.code, "removal": removal}),
            )
        };
        Ok(members.iter().map(report).collect())
    }
}

fn label(Installation { key, installer, project, .. }: &Installation) -> String {
    format!("{key} ({installer}{})", project.as_ref().map(|dir| format!(", in {dir}")).unwrap_or_default())
}

fn describe(Installation { key, installer, project, is_on, .. }: &Installation, mut more: Value) -> Value {
    (more["name"], more["installer"]) = (json!(key), json!(installer));
    (more["project"], more["enabled"]) = (json!(project), json!(is_on));
    more
}
