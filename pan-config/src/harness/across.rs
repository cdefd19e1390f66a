//! Questions that are put to all harnesses at once.

use std::collections::BTreeMap;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use super::native::{directories_under, home_roots, project_roots, skills_among};
use super::{Harness, Installed, Traces};
use crate::home::Home;
use crate::scope::Scope;
use crate::skill::SKILL_FILE;
use crate::sys::files;

pub struct NativeSkill {
    pub file: Utf8PathBuf,
    pub in_project: bool,
}

/// By directory name. Of two with one name, the first found stands for both, and the home comes first.
pub fn native_skills(home: &Home, scope: &Scope) -> Result<BTreeMap<String, NativeSkill>> {
    let in_use: Vec<_> = Harness::in_use(home).collect();
    let own =
        in_use.iter().map(|&it| (it, home_roots(home, &it.facts().skills, &it.config_dir(home)), false));
    let of_project = in_use.iter().map(|&it| (it, project_roots(scope, &it.facts().skills), true));

    let mut catalog = BTreeMap::new();
    for (harness, roots, in_project) in own.chain(of_project) {
        for dir in skills_among(directories_under(&harness.facts().skills, roots)?)? {
            let file = dir.join(SKILL_FILE);
            catalog.entry(files::name(&dir).to_owned()).or_insert(NativeSkill { file, in_project });
        }
    }
    Ok(catalog)
}

/// Where any harness looks for the skills of `project`, or else for the user's own.
pub fn skill_roots(home: &Home, project: Option<&Utf8Path>) -> Vec<Utf8PathBuf> {
    let roots_of = |harness: Harness| match project {
        Some(dir) => harness.facts().skills.in_project.iter().map(|root| dir.join(root)).collect(),
        None => home_roots(home, &harness.facts().skills, &harness.config_dir(home)),
    };
    Harness::all().flat_map(roots_of).collect()
}

/// Every harness's plugins that could be on in `scope`.
pub fn installed_plugins(home: &Home, scope: &Scope) -> Result<Vec<(Harness, Installed)>> {
    let mut all = Vec::new();
    for harness in Harness::all() {
        let installed = harness.installed(home, &harness.config_dir(home), scope, None)?;
        all.extend(installed.into_iter().map(|plugin| (harness, plugin)));
    }
    Ok(all)
}

impl Harness {
    /// Those that a sync renders for.
    pub(crate) fn synced() -> impl Iterator<Item = Self> {
        Self::all().filter(|harness| !harness.facts().context.synced.is_empty())
    }

    /// Those for which the region of a project's `file` is written, if it is the only such file.
    pub(crate) fn reading(file: &str) -> Vec<Self> {
        Self::all().filter(|harness| harness.facts().context.synced.contains(&file)).collect()
    }

    /// Those that read a project's `file` when both are there.
    pub(crate) fn preferring(file: &str) -> Vec<Self> {
        Self::all().filter(|harness| harness.facts().context.synced.first() == Some(&file)).collect()
    }

    /// The file in its configuration directory that a sync writes in.
    pub(crate) fn synced_global(self, home: &Home) -> Option<Utf8PathBuf> {
        self.facts().context.synced_global.map(|name| self.config_dir(home).join(name))
    }

    /// What launches have left in the homes of all harnesses.
    pub(crate) fn traces(home: &Home) -> Result<Traces> {
        let mut traces = Traces::default();
        for harness in Self::all() {
            (harness.0.add_traces)(home, &mut traces)?;
        }
        Ok(traces)
    }

    /// Every private home that holds packs, with its harness.
    pub fn private_homes(home: &Home) -> Result<Vec<(Self, Utf8PathBuf)>> {
        let mut homes = Vec::new();
        for harness in Self::all() {
            let mut traces = Traces::default();
            (harness.0.add_traces)(home, &mut traces)?;
            homes.extend(traces.private_homes.into_iter().map(|dir| (harness, dir)));
        }
        Ok(homes)
    }
}
