//! Which edit of each file applies: the narrowest.

use std::collections::BTreeMap;

use anyhow::Result;
use camino::Utf8Path;

use super::Registry;
use crate::error::one_line;
use crate::settings::edits::{Edit, EditLevel};
use crate::settings::{PackEntry, Settings, TeamFile};

impl Registry {
    /// Gives each pack its edits. `team_root` has the team file that the project follows.
    pub(super) fn add_edits(
        &mut self,
        settings: &Settings,
        project: Option<&str>,
        team_root: Option<&Utf8Path>,
    ) {
        if self.team_file.edits.is_empty() && settings.has_edits().is_ok_and(|has_edits| !has_edits) {
            return;
        }

        for entry in self.packs.values_mut().filter(|entry| !entry.is_link()) {
            let mut levels = vec![Ok(EditLevel::Global)];
            levels.extend(project.map(|key| Ok(EditLevel::Project(key.to_owned()))));
            if let Some(root) = team_root {
                levels.extend(team_levels(settings, &self.team_file, root, entry));
            }

            let (mut found, mut warn) = (Vec::new(), |error| self.warnings.push(one_line(&error)));
            for level in levels {
                let edits = level.and_then(|level| settings.edits(&entry.url, &level)).map_err(&mut warn);
                found.extend(edits.into_iter().flatten().filter_map(|edit| edit.map_err(&mut warn).ok()));
            }
            found.sort_by_key(precedence);
            let narrowest: BTreeMap<_, _> =
                found.into_iter().map(|edit| (edit.file().to_owned(), edit)).collect();
            entry.edits = narrowest.into_values().filter(|edit| !edit.is_empty()).collect();
        }
        self.warnings.dedup();
    }
}

/// Of two edits to a file, the higher applies.
fn precedence(edit: &Edit) -> u8 {
    match edit.level {
        EditLevel::Global => 0,
        EditLevel::Project(_) if edit.is_shared => 1,
        EditLevel::Team(_) => 2,
        EditLevel::Project(_) => 3,
    }
}

/// One for each patch that the team file names for `entry`, or the reason why that is not applied.
fn team_levels(
    settings: &Settings,
    file: &TeamFile,
    root: &Utf8Path,
    entry: &PackEntry,
) -> Vec<Result<EditLevel>> {
    let level = |name: &String| {
        let level = TeamFile::patch(root, name)?.1;
        if settings.edits(&entry.url, &level)?.is_empty() {
            let path = TeamFile::patch_path(root, name);
            return Err(crate::error::problem(
                format_args!("{path} is not applied, since you have not trusted it as it is"),
                "run pan import",
            ));
        }
        Ok(level)
    };
    file.edits.get(&*entry.id).into_iter().flatten().map(level).collect()
}
