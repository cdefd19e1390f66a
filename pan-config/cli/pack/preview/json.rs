//! A preview as JSON.

use indexmap::IndexMap;
use pan_config::harness::Harness;
use pan_config::model::{PartKind, Skill, Skipped};
use pan_config::names::{Commit, SourceUrl};
use pan_config::settings::Adapter;
use pan_config::skill::Finding;
use pan_config::special::BrowserPlan;
use pan_config::store::consent::CodeState;
use serde::Serialize;

use super::Preview;
use crate::pack::plugins::PluginReport;

impl<'a> Preview<'a> {
    pub fn report(&self) -> Report<'a> {
        let survey = self.survey;
        let entry = self.cached.map(|cached| cached.entry);
        Report {
            id: self.id,
            url: entry.map(|entry| &entry.url),
            reference: entry.map(|entry| entry.reference.as_str()),
            commit: entry.map(|entry| &entry.commit),
            root: &survey.root,
            adapter: survey.adapter,
            whole: survey.is_whole(),
            plugins: survey.authored().map(PluginReport::from).collect(),
            losses: Harness::losses_of(survey, survey.plugins.iter()),
            license: self.license.clone(),
            skills: self.priced().map(|(skill, tokens)| SkillReport::of(skill, tokens)).collect(),
            only_whole: &survey.only_whole,
            tokens: self.tokens(),
            skipped: self.skipped(),
            also_seen: &survey.elsewhere,
            executables: &survey.executables,
            lfs_pointers: &survey.lfs_pointers,
            not_applied: &survey.not_applied,
            code: self.code,
            linked_notes: &survey.linked_notes,
            runs: self.runtime().map(|runtime| runtime.command()),
            browser: self.browser_plan(),
            disclosure: self.disclosure(),
        }
    }
}

/// A preview, as `--json` prints it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report<'a> {
    id: &'a str,
    url: Option<&'a SourceUrl>,
    #[serde(rename = "ref")]
    reference: Option<&'a str>,
    commit: Option<&'a Commit>,
    root: &'a str,
    adapter: Adapter,
    whole: bool,
    plugins: Vec<PluginReport<'a>>,
    losses: IndexMap<&'static str, Vec<String>>,
    license: Option<String>,
    skills: Vec<SkillReport<'a>>,
    only_whole: &'a [String],
    tokens: usize,
    skipped: Vec<Skipped>,
    also_seen: &'a [String],
    executables: &'a [String],
    lfs_pointers: &'a [String],
    not_applied: &'a [String],
    code: CodeState,
    linked_notes: &'a [Finding],
    runs: Option<String>,
    browser: Option<BrowserPlan>,
    disclosure: Option<&'static str>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SkillReport<'a> {
    name: &'a str,
    path: &'a str,
    description: &'a str,
    opt_in: bool,
    tokens: usize,
    code: &'a [Finding],
    notes: &'a [Finding],
    unknown_keys: &'a [String],
    kind: PartKind,
    plugin: Option<&'a str>,
    needs_whole: &'a [String],
}

impl<'a> SkillReport<'a> {
    fn of(skill: &'a Skill, tokens: usize) -> Self {
        Self {
            name: &skill.name,
            path: &skill.dir,
            description: skill.blurb.summary(),
            opt_in: skill.opt_in,
            tokens,
            code: &skill.code,
            notes: &skill.notes,
            unknown_keys: &skill.unknown_keys,
            kind: skill.kind,
            plugin: skill.plugin.as_deref(),
            needs_whole: &skill.lacks,
        }
    }
}
