//! `pan export` and `pan import`.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use camino::Utf8Path;
use clap::Args;
use pan_config::acquire::Request;
use pan_config::error::{one_line, problem};
use pan_config::manage::team::{PackMatch, Standing, ToggleChange};
use pan_config::manage::team_edits::{self, Offered, Shared};
use pan_config::manage::verify;
use pan_config::names::{Commit, InstalledId, PackId, SkillId};
use pan_config::scope::Scope;
use pan_config::settings::groups::Groups;
use pan_config::settings::{Overrides, PackEntry, Project, TeamFile, groups};
use pan_config::state::{Registry, on_or_off, toggle_label};
use pan_config::store::consent::CodeStates;
use pan_config::store::group::Group;
use pan_config::store::known;
use pan_config::text::counted;
use serde::Serialize;

use crate::app::App;
use crate::dialogue::{Answers, Dialogue, Screens};
use crate::everyday::allow;
use crate::prompt::Reading;
use crate::terminal::{self, BOLD, YELLOW, listed};
use crate::{advice, complete, project, prompt, screens};

#[derive(Serialize)]
struct Exported<'a> {
    file: &'a Utf8Path,
    packs: &'a [&'a PackId],
    code: &'a BTreeMap<String, Vec<String>>,
    edits: &'a BTreeMap<String, Vec<String>>,
    toggles: &'a Overrides,
    groups: &'a Groups,
}

#[derive(Serialize)]
struct Compared<'a> {
    file: &'a Utf8Path,
    packs: Vec<ComparedPack<'a>>,
    toggles: Vec<ToggleChange>,
}

#[derive(Serialize)]
struct ComparedPack<'a> {
    id: &'a PackId,
    commit: &'a Commit,
    standing: PackMatch,
    /// The plugins whose code the team runs, and this person does not.
    #[serde(rename = "codeNotAllowed")]
    code_not_allowed: Vec<String>,
}

#[derive(Serialize)]
struct Dismissed<'a> {
    file: &'a Utf8Path,
    dismissed: bool,
}

#[derive(Args)]
pub struct Export {
    /// Overwrite changes in the file that this machine has not imported
    #[arg(long)]
    force: bool,
    /// Share this group too, and pin its packs; may be repeated
    #[arg(long, value_name = "NAME", add = complete::groups())]
    group: Vec<String>,
}

impl Export {
    pub fn run(self, app: &App) -> Result<()> {
        let Self { force, group: shared_groups } = self;
        let (settings, project, scope) = (&app.settings, app.project(None)?, app.here()?);
        let (config, registry, root) = (settings.config()?, app.registry_at(&scope)?, scope.team_root());
        let (path, old) = (TeamFile::path(&root), settings.team_file(&root)?);
        let would_undo = old.as_ref().map(|old| old.standing(settings, &registry, &scope)).transpose()?
            == Some(Standing::NeedsImport);
        let old = old.unwrap_or_default();

        let mut kept = old.clone();
        for name in &shared_groups {
            let mut members = Group::named(&config, &registry, name)?.members;
            members.retain(|member| !InstalledId::is_in(groups::target_of(member).0));
            kept.groups.insert(name.clone(), members);
        }
        let mut file = TeamFile::of(settings, &registry, &project, kept)?;
        let patches = Shared::all(settings, &registry, &file.packs)?;
        file.edits = Shared::names_by_pack(&patches);

        let mut changes = file.changes_from(&old);
        changes.extend(patches.iter().filter(|it| it.is_new_in(&root)).map(|it| format!("+ {}", it.name())));
        let is_dropped = |name: &&String| patches.iter().all(|patch| patch.name() != **name);
        changes.extend(old.edits.values().flatten().filter(is_dropped).map(|name| format!("- {name}")));
        if !changes.is_empty() {
            app.out.styled(BOLD, "What changes for the team");
            changes.iter().for_each(|change| app.out.say(format_args!("  {change}")));
        }
        if would_undo && !force {
            let message = format!(
                "{path} has changes that this machine has not imported, and exporting would undo them"
            );
            bail!(problem(message, "run pan import first, or pass --force"));
        }
        patches.iter().try_for_each(|patch| patch.write(settings, &root))?;
        file.export(settings, &project, &root)?;
        team_edits::finish_export(settings, &project, &root, &old, &file)?;
        let ids: Vec<_> = file.packs.iter().map(|entry| &entry.id).collect();
        let packs = if ids.is_empty() {
            "no packs".into()
        } else {
            format!("{}: {}", counted(ids.len(), "pack"), listed(&ids))
        };
        app.out.say(format_args!("Wrote {path} with {packs}."));
        if !changes.is_empty() {
            app.out.say("To share it, commit .overdeck/. Teammates then run: pan import");
        }
        if let Some(Err(behind)) = advice::vendored_files(settings, &root) {
            app.out.styled(YELLOW, one_line(&behind));
        }
        for entry in file.packs.iter().filter(|entry| entry.url.is_local()) {
            terminal::warn(format_args!(
                "{} comes from the local path {}, which others may not have",
                entry.id, entry.url
            ));
        }
        let is_left_out = |id: &&str| {
            config.overrides.packs.get(*id) == Some(&true) && !project.overrides.packs.contains_key(*id)
        };
        for id in registry.iter().filter(|entry| !entry.is_link()).map(|entry| &*entry.id).filter(is_left_out)
        {
            terminal::warn(format_args!("{id} is on only globally; to share that, run pan on {id}"));
        }
        app.out.json(&Exported {
            file: &path,
            packs: &ids,
            code: &file.code,
            edits: &file.edits,
            toggles: &file.toggles,
            groups: &file.groups,
        })
    }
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

fn check(app: &App, file: &TeamFile, registry: &Registry, scope: &Scope) -> Result<()> {
    let (project, path) = (scope.project.as_ref(), &TeamFile::path(&scope.team_root()));
    let changes = file.toggle_changes(registry, project);
    let mut differences: Vec<_> = file.packs.iter().filter_map(|entry| difference(entry, registry)).collect();
    let patches = file.patches_to_trust(&app.settings, &scope.team_root())?;
    differences.extend(patches.iter().map(|name| format!("{name}: not trusted as it is")));
    let packs_match = differences.is_empty();
    for pin in &file.packs {
        let lacks =
            |plugin| format!("{}: the team runs the code of {plugin}, which you have not allowed", pin.id);
        differences.extend(code_not_allowed(app, file, pin)?.into_iter().map(lacks));
    }
    let lacks_only_code = packs_match && !differences.is_empty();

    if !file.was_seen_by(project) {
        let waits = |(name, member)| format!("The group {name} has {member}, which waits for an import");
        differences.extend(file.parts_in_groups().into_iter().map(waits));
    }
    let is_followed = project.is_some_and(Project::follows_team_file);
    if !is_followed && differences.is_empty() && changes.is_empty() {
        differences.push("It has not been imported here.".into());
    }
    let is_in_step = differences.is_empty() && changes.is_empty();

    differences.iter().for_each(|difference| app.out.say(difference));
    print_toggles(app, &changes);
    app.out.json(&Compared::of(app, file, path, registry, changes)?)?;
    if is_in_step {
        app.out.say(format_args!("This machine matches {path}."));
        return Ok(());
    }

    let hint = match file.standing(&app.settings, registry, scope)? {
        _ if lacks_only_code => "run pan import, which asks about that code",
        Standing::NeedsExport => "pan export shares your commits, and pan import goes back to the file's",
        Standing::InStep if is_followed => {
            "the values are your own: set them as the file has them with pan on or pan off, or share them with pan export"
        }
        Standing::InStep | Standing::NeedsImport => "run pan import",
    };
    bail!(problem(format_args!("this machine differs from {path}"), hint))
}

impl<'a> Compared<'a> {
    fn of(
        app: &App,
        file: &'a TeamFile,
        path: &'a Utf8Path,
        registry: &Registry,
        toggles: Vec<ToggleChange>,
    ) -> Result<Self> {
        let pack = |entry: &'a PackEntry| {
            Ok(ComparedPack {
                id: &entry.id,
                commit: &entry.commit,
                standing: TeamFile::compare(entry, registry),
                code_not_allowed: code_not_allowed(app, file, entry)?,
            })
        };
        Ok(Self { file: path, packs: file.packs.iter().map(pack).collect::<Result<_>>()?, toggles })
    }
}

/// `pin` with its consents and its edits, if it is trusted.
fn as_it_is_here(app: &App, pin: &PackEntry) -> Result<Option<PackEntry>> {
    let here = app.registry_here()?.get(&pin.id).filter(|entry| entry.is_same_as(pin)).cloned();
    here.map_or_else(|| Registry::trusted(&app.settings, pin), |entry| Ok(Some(entry)))
}

fn code_not_allowed(app: &App, file: &TeamFile, pin: &PackEntry) -> Result<Vec<String>> {
    match as_it_is_here(app, pin)? {
        Some(entry) => file.code_to_allow(&app.settings, &entry),
        None => Ok(file.code.get(&*pin.id).cloned().unwrap_or_default()),
    }
}

fn difference(entry: &PackEntry, registry: &Registry) -> Option<String> {
    let (id, wanted) = (&entry.id, entry.commit.short());
    let here = registry.get(id);
    Some(match TeamFile::compare(entry, registry) {
        PackMatch::Same => return None,
        PackMatch::Missing => format!("{id}: not trusted here; the file has {} @ {wanted}", entry.url),
        PackMatch::OtherSource => {
            format!("{id}: trusted from {}; the file has {}", here?.url, entry.url)
        }
        PackMatch::OtherCommit => {
            format!("{id}: trusted at {}; the file has {wanted}", here?.commit.short())
        }
        PackMatch::OtherSelection if here?.read_options.whole != entry.read_options.whole => {
            format!(
                "{id}: trusted as {}; the file has it {}",
                here?.read_options.depth(),
                entry.read_options.depth()
            )
        }
        PackMatch::OtherSelection => format!("{id}: the file selects other skills of {wanted}"),
    })
}

fn print_toggles(app: &App, changes: &[ToggleChange]) {
    let line = |change: &ToggleChange| {
        let [here, file] = [change.here, change.file].map(|value| value.map_or("not set", on_or_off));
        let name = if change.kind == "skill" { change.name.clone() } else { toggle_label(&change.name) };
        if change.here == Some(false) && SkillId::is_part(&name) {
            format!("{name}: stays off, since no file turns it on; pan on {name} does")
        } else if change.personal {
            format!("{name}: stays {here}, as you set it (the file has {file})")
        } else {
            if change.here.is_none() {
                format!("{name}: {file}")
            } else {
                format!("{name}: {here} → {file}")
            }
        }
    };
    if !changes.is_empty() {
        app.out.styled(BOLD, "On and off in this project");
        changes.iter().for_each(|change| app.out.say(format_args!("  {}", line(change))));
    }
}
