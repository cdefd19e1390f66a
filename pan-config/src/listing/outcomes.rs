//! Writing one agent's resolution into the rows.

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use foldhash::HashMap;

use super::rows::skill_file;
use super::{InstalledRow, PackRow, Row, Rows};
use crate::harness::Harness;
use crate::model::Mount;
use crate::resolve::{Agent, Outcome, Plugin, Resolution};
use crate::state::Decision;
use crate::workspace::{Pack, Workspace};

impl Rows {
    pub(super) fn record(
        &mut self,
        workspace: &Workspace<'_>,
        agent: &Agent,
        resolution: &Resolution<'_>,
    ) -> Result<()> {
        let (home, harness) = (&workspace.settings.home, agent.harness);

        // The length of a skill's path counts in some harnesses' lists.
        let mount = Mount::sample(home);
        for (row, pack) in self.packs.iter_mut().zip(&workspace.packs) {
            record_pack(row, &Ours::of(pack, resolution), harness, |unit| mount.plugin(unit));
        }

        for row in self.installed.iter_mut().filter(|row| row.harness == harness) {
            record_installed(row, resolution);
        }

        let mut found = agent.native_skills(workspace).files()?;
        for row in &mut self.native {
            let Some(file) = found.remove(&row.name) else { continue };
            let outcome = resolution
                .native
                .get(&row.name)
                .cloned()
                .unwrap_or(Outcome::by(row.state.toggle_in(harness)));
            row.record(harness, outcome, file);
        }
        Ok(())
    }
}

/// The plugins of one pack in a resolution, by name.
struct Ours<'a>(HashMap<&'a str, &'a Plugin<'a>>);

impl<'a> Ours<'a> {
    fn of(pack: &Pack, resolution: &'a Resolution<'a>) -> Self {
        let its = resolution.plugins.iter().filter(|plugin| std::ptr::eq(plugin.pack, pack));
        Self(its.map(|plugin| (plugin.recipe.plugin.as_str(), plugin)).collect())
    }

    /// A gathered plugin stands for all that its skills were taken from.
    fn get(&self, name: &str) -> Option<&'a Plugin<'a>> {
        self.0.get(name).or_else(|| self.0.values().find(|plugin| plugin.recipe.is_gathered)).copied()
    }
}

/// For something of `plugin`.
fn outcome_in(plugin: Option<&Plugin<'_>>, toggle: Decision) -> Outcome {
    match plugin.map(|plugin| plugin.left_out.as_ref()) {
        _ if !toggle.enabled => Outcome::by(toggle),
        Some(None) => Outcome::by(toggle),
        Some(Some(reason)) => Outcome::against(toggle, reason),
        None => Outcome::against(toggle, "nothing of its pack is mounted"),
    }
}

fn record_pack(pack: &mut PackRow, ours: &Ours<'_>, harness: Harness, dir_of: impl Fn(&str) -> Utf8PathBuf) {
    pack.state.record(harness, Outcome::by(pack.state.toggle_in(harness)));
    pack.decision = pack.state.decision;

    for row in &mut pack.plugins {
        if row.state.harness.is_none() {
            row.is_mounted = ours.get(&row.key).is_some_and(|plugin| plugin.left_out.is_none());
        }
        row.state.record(harness, outcome_in(ours.get(&row.key), row.state.toggle_in(harness)));
    }

    for row in &mut pack.parts {
        let of_plugin = outcome_in(ours.get(row.owner()), row.state.toggle_in(harness));
        row.record(harness, of_plugin, &pack.code_states);
    }

    for rows in pack.skills.chunk_by_mut(|one, other| one.owner() == other.owner()) {
        let owner = rows[0].owner();
        let (plugin, dir) = (ours.get(owner), dir_of(owner));
        record_documents(rows, plugin, harness, &dir);
    }
}

/// `rows` are those of one plugin, whose files would be in `dir`.
fn record_documents(rows: &mut [Row], plugin: Option<&Plugin<'_>>, harness: Harness, dir: &Utf8Path) {
    for row in rows {
        let toggle = row.state.toggle_in(harness);
        let mut outcome = outcome_in(plugin, toggle);
        if outcome.decision.enabled && harness.facts().lacks.contains(&row.kind) {
            outcome =
                Outcome::against(toggle, format!("{} takes no {}", harness.facts().title, row.kind.plural()));
        }
        if plugin.is_some_and(|plugin| plugin.vendored.contains(&row.key)) {
            outcome = Outcome::against(outcome.decision, "the project's vendored copy brings it");
        }
        row.record(harness, outcome, skill_file(dir, row.short_name()));
    }
}

fn record_installed(plugin: &mut InstalledRow, resolution: &Resolution<'_>) {
    let toggle = resolution.switched.get(&plugin.name).copied().unwrap_or(plugin.state.toggle);
    let outcome = match resolution.replaced.get(&plugin.name) {
        Some(reason) => Outcome::against(toggle, reason),
        None => Outcome::by(toggle),
    };

    plugin.state.record(plugin.harness, outcome.clone());
    for row in &mut plugin.skills {
        row.record(plugin.harness, outcome.clone(), skill_file(&plugin.dir, row.short_name()));
    }
}

impl Row {
    fn record(&mut self, harness: Harness, outcome: Outcome, file: Utf8PathBuf) {
        self.state.record(harness, outcome);
        self.files.push((harness, file));
    }
}
