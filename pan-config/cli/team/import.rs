//! `pan import`.

use anyhow::{Result, bail};
use camino::Utf8Path;
use clap::Args;
use pan_config::acquire::Request;
use pan_config::error::{one_line, problem};
use pan_config::listing::Listing;
use pan_config::manage::team::{PackMatch, ToggleChange};
use pan_config::manage::team_edits::Offered;
use pan_config::manage::verify;
use pan_config::settings::{PackEntry, Project, TeamFile};
use pan_config::state::Registry;
use pan_config::store::consent::CodeStates;
use pan_config::store::known;
use serde::Serialize;

use super::compare::{Compared, as_it_is_here, check, difference, print_toggles};
use crate::app::App;
use crate::dialogue::{Answers, Dialogue, Screens};
use crate::everyday::allow;
use crate::prompt::Reading;
use crate::terminal::{self, BOLD, YELLOW, listed};
use crate::{advice, option, project, prompt, screens};

#[derive(Serialize)]
struct Dismissed<'a> {
    file: &'a Utf8Path,
    dismissed: bool,
}

#[derive(Args)]
pub struct Import {
    /// Change nothing, and exit 1 if this machine differs from the file
    #[arg(long, conflicts_with_all = ["yes", "allow_code"])]
    check: bool,
    /// Import nothing, and keep launches in this checkout quiet about the file until it changes
    #[arg(long, conflicts_with_all = ["yes", "allow_code", "check"])]
    dismiss: bool,
    #[command(flatten)]
    answers: Answers,
}

impl Import {
    pub fn run(self, app: &App, screens: Screens) -> Result<()> {
        let scope = app.here()?;
        let (root, project) = (scope.team_root(), scope.project.as_ref());
        let path = TeamFile::path(&root);
        let Some(file) = app.settings.team_file(&root)? else {
            bail!(problem(format_args!("there is no {path}"), "pan export writes one"));
        };

        if self.dismiss {
            TeamFile::dismiss(&app.settings, &root)?;
            app.out.say(format_args!("Launches will not mention {path} until it changes."));
            return app.out.json(&Dismissed { file: &path, dismissed: true });
        }

        let registry = app.registry_at(&scope)?;
        if self.check {
            check(app, &file, &registry, &scope)
        } else {
            let dialogue = Dialogue { screens, ..Dialogue::about_trust(app, self.answers.flags) };
            self.import(&dialogue, &file, &root, &registry, project)
        }
    }

    fn import(
        &self,
        dialogue: &Dialogue<'_>,
        file: &TeamFile,
        root: &Utf8Path,
        registry: &Registry,
        project: Option<&Project>,
    ) -> Result<()> {
        let app = dialogue.app;
        let (mut agreed, mut left) = (file.clone(), Vec::new());
        for entry in &file.packs {
            if let Err(error) = Self::trust(dialogue, entry, registry) {
                terminal::complain(&error);
                agreed.decline(&entry.id, project);
                left.push(entry.id.to_string());
            } else if let Err(error) = self.trust_patches(app, file, root, entry) {
                terminal::complain(&error);
                left.push(format!("the edits of {}", entry.id));
            }
        }

        let (path, changes) = (TeamFile::path(root), agreed.toggle_changes(registry, project));
        self.apply_toggles(app, &agreed, project, root, &changes)?;
        file.packs.iter().try_for_each(|pin| self.offer_code(app, file, pin))?;
        app.out.json(&Compared::of(app, file, &path, registry, changes)?)?;

        if !left.is_empty() {
            bail!(problem(format_args!("not imported: {}", listed(&left)), "run pan import again to retry"));
        }
        app.out.say(format_args!("Imported {path}."));

        // The import stands, whatever else is wrong with the settings.
        match app.here().and_then(|here| app.workspace(here)) {
            Ok(workspace) => {
                option::point_out_missing(&app.out, &Listing::of_installed(&workspace).missing_options)
            }
            Err(error) => terminal::warn(format_args!("options not checked: {}", one_line(&error))),
        }
        Ok(())
    }

    fn trust(dialogue: &Dialogue<'_>, entry: &PackEntry, registry: &Registry) -> Result<()> {
        let app = dialogue.app;
        let matched = TeamFile::compare(entry, registry);
        if let Some(trusted) = &Registry::trusted(&app.settings, entry)? {
            if matched != PackMatch::Same {
                app.out.say(format_args!(
                    "{}: goes to {}, which you trust already",
                    entry.id,
                    entry.commit.short()
                ));
            }
            return verify::check_ready(&app.home, trusted)
                .or_else(|_| verify::repair(&app.home, trusted).map(drop));
        }
        let difference = difference(entry, registry).unwrap_or_default();
        app.out.styled(if matched == PackMatch::Missing { BOLD } else { YELLOW }, difference);
        if let Some(known) = known::find(&entry.id).filter(|known| !known.is_usual_source(&entry.url)) {
            app.out.styled(
                YELLOW,
                format_args!(
                    "{} is a known pack, and this is not its usual source, {}.",
                    known.id, known.url
                ),
            );
        }
        dialogue.acquire_one(&Request::Pinned(entry)).map(drop)
    }

    /// No consent goes along with a patch.
    fn trust_patches(&self, app: &App, file: &TeamFile, root: &Utf8Path, pin: &PackEntry) -> Result<()> {
        let (offered, mut edits) = (Offered::all(&app.settings, root, file, pin)?, Vec::new());
        let Some(entry) = Registry::trusted(&app.settings, pin)?.filter(|_| !offered.is_empty()) else {
            return Ok(());
        };

        app.out.styled(BOLD, format_args!("The team's edits of {}", pin.id));
        for patch in &offered {
            let edit = patch.edit(&app.settings, &entry)?;
            screens::print_patch(&app.out, &edit.versions[0].in_short());
            edits.push(edit);
        }
        app.out.confirm(
            self.answers.flags.yes,
            "Trust these edits?",
            format_args!("trust the edits of {}", pin.id),
        )?;
        edits.iter().try_for_each(|edit| app.settings.save_edit(&entry.url, edit, None))
    }

    /// The file only says which code to ask about.
    fn offer_code(&self, app: &App, file: &TeamFile, pin: &PackEntry) -> Result<()> {
        let Some(entry) = as_it_is_here(app, pin)? else { return Ok(()) };
        let plugins = file.code_to_allow(&app.settings, &entry)?;
        if plugins.is_empty() {
            return advice::about_lapses(app, &entry);
        }

        let Answers { flags, allow_code } = self.answers;
        let dialogue = Dialogue::about_trust_and_code(app, self.answers);
        let agrees =
            |question: &str, reading: Option<Reading<'_>>| dialogue.agrees_to_code(question, reading);
        let can_ask = allow_code || (prompt::is_possible() && !flags.yes.yes);
        if !(can_ask && allow::offer(app, &entry, &plugins, flags.full, agrees)?) {
            let targets = CodeStates::of(&app.settings, &entry)?.targets(&entry.id, &plugins);
            let names = plugins.join(", ");
            terminal::warn(format_args!(
                "the team runs the code of {names}, and here it is withheld; add --allow-code, or run pan allow {targets}"
            ));
        }
        Ok(())
    }

    fn apply_toggles(
        &self,
        app: &App,
        file: &TeamFile,
        project: Option<&Project>,
        root: &Utf8Path,
        changes: &[ToggleChange],
    ) -> Result<()> {
        print_toggles(app, changes);
        let in_groups = if file.was_seen_by(project) { Vec::new() } else { file.parts_in_groups() };
        in_groups
            .iter()
            .for_each(|(name, member)| app.out.say(format_args!("The group {name} has {member}")));

        // Only a registered project follows the file, whatever that holds.
        let needs_project = project.is_none() && !file.has_declined;
        let has_work =
            needs_project || !in_groups.is_empty() || changes.iter().any(|change| !change.personal);
        if has_work {
            let question =
                if changes.is_empty() { "Follow this file in this project?" } else { "Make these changes?" };
            app.out.confirm(self.answers.flags.yes, question, "change the toggles")?;
        }
        match project {
            Some(project) => file.apply(&app.settings, project, root, changes),
            None if has_work => {
                let project = app.settings.add_unnamed_project(&project::draft(app, None)?)?;
                app.out.say(format_args!("Registered project {} at {}.", project.key, project.path));
                project::warn_of_moves(&*app.settings.projects()?);
                file.apply(&app.settings, &project, root, changes)
            }
            None => Ok(()),
        }
    }
}
