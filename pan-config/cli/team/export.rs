//! `pan export`.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use camino::Utf8Path;
use clap::Args;
use pan_config::error::{one_line, problem};
use pan_config::manage::team::Standing;
use pan_config::manage::team_edits::{self, Shared};
use pan_config::names::{InstalledId, PackId};
use pan_config::settings::groups::Groups;
use pan_config::settings::{Overrides, TeamFile, groups};
use pan_config::store::group::Group;
use pan_config::text::counted;
use serde::Serialize;

use crate::app::App;
use crate::terminal::{self, BOLD, YELLOW, listed};
use crate::{advice, complete};

#[derive(Serialize)]
struct Exported<'a> {
    file: &'a Utf8Path,
    packs: &'a [&'a PackId],
    code: &'a BTreeMap<String, Vec<String>>,
    edits: &'a BTreeMap<String, Vec<String>>,
    toggles: &'a Overrides,
    groups: &'a Groups,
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
