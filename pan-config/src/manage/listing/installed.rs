//! The plugins that the harnesses have installed.

use camino::Utf8PathBuf;
use serde::Serialize;

use super::{SkillRow, Stored, stored};
use crate::harness::{Harness, Installed, installed};
use crate::home::Home;
use crate::model::{PartKind, Skill};
use crate::names::InstalledId;
use crate::scope::Scope;
use crate::state::{Decision, Levels, Source};
use crate::store::glance::Glance;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct InstalledRow {
    /// `name@marketplace`.
    pub name: String,
    /// What its toggles are stored as.
    pub target: String,
    pub harness: Harness,
    pub description: String,
    pub has_hooks: bool,
    pub has_code: bool,
    #[serde(flatten)]
    pub stored: Stored,
    /// The default is what the harness's own settings say.
    #[serde(flatten)]
    pub decision: Decision,
    pub skills: Vec<SkillRow>,
    #[serde(skip)]
    pub(crate) dir: Utf8PathBuf,
}

pub fn rows(home: &Home, scope: &Scope, levels: &Levels) -> anyhow::Result<Vec<InstalledRow>> {
    Ok(installed::all(home, scope)?
        .into_iter()
        .map(|(harness, plugin)| row(harness, plugin, levels))
        .collect())
}

fn row(harness: Harness, plugin: Installed, levels: &Levels) -> InstalledRow {
    let Glance { description, mut documents } = Glance::at(&plugin).unwrap_or_default();
    documents.retain(|document| plugin.has_prompts || document.kind == PartKind::Skill);
    let by_harness = Decision { enabled: plugin.is_on, source: Source::Default };
    let decision = levels.installed(&plugin.key, plugin.has_hooks).unwrap_or(by_harness);
    let skill_row = |skill: Skill| SkillRow {
        installed: Some(plugin.key.clone()),
        ..SkillRow::of(skill.name.clone(), skill, decision)
    };
    let (skills, target) =
        (documents.into_iter().map(skill_row).collect(), InstalledId(&plugin.key).to_string());
    InstalledRow {
        stored: stored(levels, std::slice::from_ref(&target), |values| &values.packs),
        name: plugin.key,
        has_hooks: plugin.has_hooks,
        has_code: plugin.has_code,
        dir: plugin.dir.unwrap_or_default(),
        target,
        harness,
        description,
        decision,
        skills,
    }
}
