//! How this machine differs from the team file.

use anyhow::{Result, bail};
use camino::Utf8Path;
use pan_config::error::problem;
use pan_config::manage::team::{PackMatch, Standing, ToggleChange};
use pan_config::names::{Commit, PackId, SkillId, ToggleKey};
use pan_config::scope::Scope;
use pan_config::settings::{PackEntry, Project, TeamFile};
use pan_config::state::{Registry, on_or_off, skill_label, toggle_label};
use serde::Serialize;

use crate::app::App;
use crate::terminal::BOLD;

#[derive(Serialize)]
pub(super) struct Compared<'a> {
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

pub(super) fn check(app: &App, file: &TeamFile, registry: &Registry, scope: &Scope) -> Result<()> {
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
    pub(super) fn of(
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
pub(super) fn as_it_is_here(app: &App, pin: &PackEntry) -> Result<Option<PackEntry>> {
    let here = app.registry_here()?.get(&pin.id).filter(|entry| entry.is_same_as(pin)).cloned();
    here.map_or_else(|| Registry::trusted(&app.settings, pin), |entry| Ok(Some(entry)))
}

pub(super) fn code_not_allowed(app: &App, file: &TeamFile, pin: &PackEntry) -> Result<Vec<String>> {
    match as_it_is_here(app, pin)? {
        Some(entry) => file.code_to_allow(&app.settings, &entry),
        None => Ok(file.code.get(&*pin.id).cloned().unwrap_or_default()),
    }
}

pub(super) fn difference(entry: &PackEntry, registry: &Registry) -> Option<String> {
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

pub(super) fn print_toggles(app: &App, changes: &[ToggleChange]) {
    let line = |change: &ToggleChange| {
        let [here, file] = [change.here, change.file].map(|value| value.map_or("not set", on_or_off));
        let name =
            if change.kind == "skill" { skill_label(&change.name) } else { toggle_label(&change.name) };
        if change.here == Some(false) && SkillId::is_part(&change.name) {
            format!(
                "{name}: stays off, since no file turns it on; pan on {} does",
                ToggleKey::parse(&change.name).name
            )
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
