//! `pan skills export` and `import`.

use anyhow::{Result, bail};
use camino::Utf8Path;
use clap::Args;
use pan_config::error::problem;
use pan_config::manage::team::{Ahead, PackMatch, ToggleChange};
use pan_config::manage::{Proposal, verify};
use pan_config::settings::{PackEntry, Project, Projects, TeamFile};
use pan_config::state::{Registry, on_or_off, toggle_label};
use pan_config::store::known;
use pan_config::text::counted;
use serde_json::{Value, json};

use crate::app::{App, Previewing};
use crate::pack::review::{Next, Review, review};
use crate::project;
use crate::terminal::{self, BOLD, YELLOW, listed};
use pan_config::names::InstalledId;
use pan_config::store::group::{self, Group};

pub fn export(app: &App, force: bool, shared_groups: &[String]) -> Result<()> {
    let (config, project, scope) = (app.config()?, app.project(None)?, app.here()?);
    let (registry, root) = (Registry::at(&app.home, &config, &scope), scope.team_root());
    let (path, old) = (TeamFile::path(&root), TeamFile::load(&root)?.unwrap_or_default());
    let mut kept = old.clone();
    for name in shared_groups {
        let mut members = Group::named(&config, &registry, name)?.members;
        members.retain(|member| InstalledId::parse(group::target_of(member).0).is_none());
        kept.groups.insert(name.clone(), members);
    }
    let file = TeamFile::of(&registry, &project, kept);
    let changes = file.changes_from(&old);
    changes.iter().for_each(|change| app.out.say(format_args!("  {change}")));
    if !force && path.exists() && old.ahead(&app.home, &registry, Some(&project)) == Ahead::File {
        let message =
            format!("{path} has changes that this machine has not imported, and exporting would undo them");
        bail!(problem(message, "run pan skills import first, or pass --force"));
    }
    file.export(&app.home, &project, &root)?;
    let ids: Vec<_> = file.packs.iter().map(|entry| &entry.id).collect();
    app.out.say(format_args!("Wrote {path} with {}: {}.", counted(ids.len(), "pack"), listed(&ids)));
    if !changes.is_empty() {
        app.out.say("If all of that is meant for the team, commit it. Teammates then run: pan skills import");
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
    for id in registry.iter().map(|entry| &*entry.id).filter(is_left_out) {
        terminal::warn(format_args!(
            "{id} is on only globally; to share that, run pan skills set --pack {id} on --project ."
        ));
    }
    app.out.json(&json!({"file": path, "packs": ids, "toggles": file.toggles, "groups": file.groups}))
}

#[derive(Args)]
pub struct Import {
    /// Change nothing, and exit 1 if this machine differs from the file
    #[arg(long, conflicts_with = "yes")]
    check: bool,
    /// Import nothing, and keep launches in this checkout quiet about the file until it changes
    #[arg(long, conflicts_with_all = ["yes", "check"])]
    dismiss: bool,
    #[command(flatten)]
    flags: Previewing,
}

impl Import {
    pub fn run(self, app: &App) -> Result<()> {
        let scope = app.here()?;
        let (root, project) = (scope.team_root(), scope.project.as_ref());
        let path = TeamFile::path(&root);
        let file = TeamFile::load(&root)?;
        let mut file =
            file.ok_or_else(|| problem(format_args!("there is no {path}"), "pan skills export writes one"))?;
        if self.dismiss {
            TeamFile::dismiss(&app.home, &root)?;
            app.out.say(format_args!("Launches will not mention {path} until it changes."));
            return app.out.json(&json!({"file": path, "dismissed": true}));
        }
        let registry = app.registry_at(&scope)?;
        let packs: Vec<_> =
            file.packs.iter().map(|entry| (entry.clone(), TeamFile::compare(entry, &registry))).collect();
        let report = |changes: &[ToggleChange]| {
            let packs = packs
                .iter()
                .map(|(entry, matched)| json!({"id": entry.id, "commit": entry.commit, "standing": matched}));
            app.out.json(&json!({"file": path, "packs": packs.collect::<Value>(), "toggles": changes}))
        };
        if self.check {
            let changes = file.toggle_changes(project);
            let differences: Vec<_> =
                packs.iter().filter_map(|(entry, it)| difference(entry, *it, &registry)).collect();
            differences.iter().for_each(|difference| app.out.say(difference));
            print_toggles(app, &changes);
            report(&changes)?;
            if !differences.is_empty() || !changes.is_empty() {
                let hint = match file.ahead(&app.home, &registry, project) {
                    Ahead::File => "run pan skills import",
                    Ahead::Machine => {
                        "pan skills export shares your commits, and pan skills import goes back to the file's"
                    }
                    Ahead::Neither => {
                        "the values are your own: clear them with pan skills set, or share them with pan skills export"
                    }
                };
                bail!(problem(format_args!("this machine differs from {path}"), hint));
            }
            app.out.say(format_args!("This machine matches {path}."));
            return Ok(());
        }

        let mut left = Vec::new();
        for (entry, matched) in &packs {
            if let Err(error) = self.adopt(app, entry, *matched, &registry) {
                terminal::complain(&error);
                file.decline(&entry.id, project);
                left.push(&entry.id);
            }
        }
        let changes = file.toggle_changes(project);
        self.apply_toggles(app, &file, project, &root, &changes)?;
        report(&changes)?;
        if !left.is_empty() {
            bail!(problem(
                format_args!("not imported: {}", listed(&left)),
                "run pan skills import again to retry"
            ));
        }
        app.out.say(format_args!("Imported {path}."));
        Ok(())
    }

    fn adopt(&self, app: &App, entry: &PackEntry, matched: PackMatch, registry: &Registry) -> Result<()> {
        if let Some(trusted) = &TeamFile::trusted(&app.home, entry)? {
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
        let difference = difference(entry, matched, registry).unwrap_or_default();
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
        let proposal = Proposal::pinned(&app.home, entry, registry)?;
        review(app, &proposal, Review::new(self.flags, Next::Nothing)).map(drop)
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
        // Only a registered project follows the file's pins.
        let needs_project = project.is_none() && !file.packs.is_empty() && !file.has_declined;
        let has_work = needs_project || changes.iter().any(|change| !change.personal);
        if has_work {
            let also = if project.is_none() { "Register this project and make" } else { "Make" };
            app.out.confirm(self.flags.yes, &format!("{also} these changes?"), "change the toggles")?;
        }
        match project {
            Some(project) => file.apply(&app.home, project, root, changes),
            None if has_work => {
                let project = Projects::add_unnamed(&app.home, &project::draft(app, None)?)?;
                app.out.say(format_args!("Registered {}", project::summary(&project)));
                project::warn_of_moves(&app.projects()?);
                file.apply(&app.home, &project, root, changes)
            }
            None => Ok(()),
        }
    }
}

fn difference(entry: &PackEntry, matched: PackMatch, registry: &Registry) -> Option<String> {
    let (id, wanted) = (&entry.id, entry.commit.short());
    let here = registry.get(id);
    Some(match matched {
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
        let [here, file] = [change.here, change.file].map(|value| value.map_or("inherit", on_or_off));
        let name = if change.kind == "skill" { change.name.clone() } else { toggle_label(&change.name) };
        if change.personal {
            format!("{name}: stays {here}, as you set it (the file has {file})")
        } else {
            format!("{name}: {here} → {file}")
        }
    };
    if !changes.is_empty() {
        app.out.styled(BOLD, "Project toggles");
        changes.iter().for_each(|change| app.out.say(format_args!("  {}", line(change))));
    }
}
