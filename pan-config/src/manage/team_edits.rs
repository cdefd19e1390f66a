//! A project's edits, as the `.patch` files that its team file names.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use camino::Utf8Path;

use super::editing;
use crate::error::Hint;
use crate::git::links;
use crate::names::path::parent;
use crate::settings::edits::{Edit, EditLevel};
use crate::settings::patch::Patch;
use crate::settings::{PackEntry, Project, Settings, TeamFile};
use crate::state::Registry;
use crate::store::Cached;
use crate::store::edited::{self, Outcome};
use crate::sys::{disk, files};

/// One patch that an export writes.
pub struct Shared {
    entry: PackEntry,
    edit: Edit,
    /// On the pinned commit, with all of the text.
    patch: Patch,
}

impl Shared {
    /// The edits of the project and of its team, for the `packs` that it shares. Fails for one that does not apply.
    pub fn all(settings: &Settings, registry: &Registry, packs: &[PackEntry]) -> Result<Vec<Self>> {
        let mut all = Vec::new();
        for entry in
            packs.iter().filter_map(|pin| registry.get(&pin.id)).filter(|entry| !entry.edits.is_empty())
        {
            let (cached, unedited) = (Cached::open(&settings.home, entry)?, entry.unedited());
            let (before, after) = (cached.with(&unedited)?.tree(), cached.tree());

            for (edit, merge) in
                entry.edits.iter().zip(&cached.merges).filter(|(it, _)| it.level != EditLevel::Global)
            {
                if merge.has_failed() {
                    return Err(merge.problem(&entry.id));
                }
                if merge.outcome == Outcome::Applied {
                    let text = |tree| {
                        Ok::<_, anyhow::Error>(edited::text_of(tree, edit.file())?.unwrap_or_default())
                    };
                    let patch = Patch::between(edit.file(), &entry.commit, &text(&before)?, &text(&after)?);
                    all.push(Self { entry: entry.clone(), edit: edit.clone(), patch });
                }
            }
        }
        Ok(all)
    }

    pub fn name(&self) -> String {
        format!("edits/{}/{}.patch", self.entry.id, self.patch.file)
    }

    pub fn names_by_pack(all: &[Self]) -> BTreeMap<String, Vec<String>> {
        let mut names = BTreeMap::<_, Vec<_>>::new();
        all.iter()
            .for_each(|shared| names.entry(shared.entry.id.to_string()).or_default().push(shared.name()));
        names
    }

    /// Whether the checkout at `root` lacks it, or has another change. Its commit alone makes no difference.
    pub fn is_new_in(&self, root: &Utf8Path) -> bool {
        let written =
            TeamFile::patch(root, &self.name()).ok().and_then(|(patch, _)| patch.apply(&self.patch.before()));
        written != Some(self.patch.after())
    }

    /// Writes it, and trusts what it wrote.
    pub fn write(&self, settings: &Settings, root: &Utf8Path) -> Result<()> {
        let path = TeamFile::patch_path(root, &self.name());
        links::confine(&path, root)?;
        files::write(&path, self.patch.in_short().to_string(), files::ORDINARY)?;

        let level = TeamFile::patch(root, &self.name())?.1;
        // The versions for other commits stay at hand, for a rollback.
        let versions = [self.patch.clone()]
            .into_iter()
            .chain(self.edit.versions.iter().filter(|it| **it != self.patch).take(2).cloned());
        let trusted =
            Edit { versions: versions.collect(), level, is_own: self.edit.is_own, is_shared: false };
        let stored = editing::stored(settings, &self.entry, &trusted.level)?.pop();
        stored.map_or_else(|| settings.save_edit(&self.entry.url, &trusted, None), |_| Ok(()))
    }
}

/// After an export: deletes the patches that only the `old` file named, and lets the team's later versions
/// go before the project's own.
pub fn finish_export(
    settings: &Settings,
    project: &Project,
    root: &Utf8Path,
    old: &TeamFile,
    new: &TeamFile,
) -> Result<()> {
    for name in
        old.edits.values().flatten().filter(|name| !new.edits.values().flatten().any(|kept| kept == *name))
    {
        let path = TeamFile::patch_path(root, name);
        links::confine(&path, root)?;
        if disk::is_file(&path)? {
            files::remove(&path)?;
        }
        // Only the empty ones go.
        let dirs = std::iter::successors(Some(parent(name)), |dir| Some(parent(dir)))
            .take_while(|dir| !dir.is_empty());
        dirs.for_each(|dir| drop(std::fs::remove_dir(TeamFile::patch_path(root, dir))));
    }

    for pin in &new.packs {
        for edit in editing::stored(settings, pin, &EditLevel::Project(project.key.clone()))?
            .iter()
            .filter(|it| !it.is_shared)
        {
            settings.save_edit(&pin.url, &Edit { is_shared: true, ..edit.clone() }, Some(edit))?;
        }
    }
    Ok(())
}

/// A patch that a team file names, and the user has not trusted as it is.
pub struct Offered {
    pub name: String,
    pub patch: Patch,
    level: EditLevel,
}

impl Offered {
    pub fn all(settings: &Settings, root: &Utf8Path, file: &TeamFile, pin: &PackEntry) -> Result<Vec<Self>> {
        let mut all = Vec::new();
        for name in file.edits.get(&*pin.id).into_iter().flatten() {
            let (patch, level) = TeamFile::patch(root, name)?;
            if settings.edits(&pin.url, &level)?.is_empty() {
                all.push(Self { name: name.clone(), patch, level });
            }
        }
        Ok(all)
    }

    /// The edit that it makes of the trusted `entry`. That may take its own commit from the remote.
    pub fn edit(&self, settings: &Settings, entry: &PackEntry) -> Result<Edit> {
        let Patch { file, commit, .. } = &self.patch;
        let (base, lock) = (
            PackEntry { commit: commit.clone(), ..entry.unedited() },
            Cached::lock(&settings.home, &entry.id)?,
        );
        let before = edited::text_of(&Cached::restore(&settings.home, &base, &lock)?.tree(), file)?;

        let texts = before.and_then(|before| Some((self.patch.apply(&before)?, before)));
        let texts = texts.with_context(|| format!("{} does not fit {file} at {}", self.name, commit.short()));
        let (after, before) = texts.hint("have it exported again")?;
        let versions = vec![Patch::between(file, commit, &before, &after)];
        Ok(Edit { versions, level: self.level.clone(), is_own: false, is_shared: false })
    }
}
