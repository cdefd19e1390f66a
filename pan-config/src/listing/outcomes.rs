//! Writing one agent's resolution into the rows.

use std::collections::HashMap;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use super::{InstalledRow, PackRow, Row, Rows};
use crate::harness::Harness;
use crate::model::Mount;
use crate::resolve::{Agent, Outcome, Plugin, Resolution};
use crate::skill::SKILL_FILE;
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

        // Where a unit would be that is not mounted: its path counts in some harnesses' lists.
        let mount = resolution.mount.clone().unwrap_or_else(|| Mount::sample(home));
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

    /// For something of the plugin `name`.
    fn outcome(&self, name: &str, toggle: Decision) -> Outcome {
        match self.get(name).map(|plugin| plugin.left_out.as_ref()) {
            _ if !toggle.enabled => Outcome::by(toggle),
            Some(None) => Outcome::by(toggle),
            Some(Some(reason)) => Outcome::against(toggle, reason),
            None => Outcome::against(toggle, "nothing of its pack is mounted"),
        }
    }
}

fn record_pack(pack: &mut PackRow, ours: &Ours<'_>, harness: Harness, dir_of: impl Fn(&str) -> Utf8PathBuf) {
    pack.state.record(harness, Outcome::by(pack.state.toggle_in(harness)));
    pack.decision = pack.state.decision;

    for row in &mut pack.plugins {
        if row.state.harness.is_none() {
            row.is_mounted = ours.get(&row.key).is_some_and(|plugin| plugin.left_out.is_none());
        }
        row.state.record(harness, ours.outcome(&row.key, row.state.toggle_in(harness)));
    }

    for row in &mut pack.parts {
        let of_plugin = ours.outcome(row.owner(), row.state.toggle_in(harness));
        row.record(harness, of_plugin, &pack.code_states);
    }

    for row in &mut pack.skills {
        let owner = row.listed_as.split(':').next().unwrap_or_default();
        let toggle = row.state.toggle_in(harness);
        let mut outcome = ours.outcome(owner, toggle);
        if outcome.decision.enabled && harness.facts().lacks.contains(&row.kind) {
            outcome =
                Outcome::against(toggle, format!("{} takes no {}", harness.facts().title, row.kind.plural()));
        }
        if ours.get(owner).is_some_and(|plugin| plugin.vendored.contains(&row.key)) {
            outcome = Outcome::against(outcome.decision, "the project's vendored copy brings it");
        }
        let file = row.file_in(&dir_of(owner));
        row.record(harness, outcome, file);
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
        let file = row.file_in(&plugin.dir);
        row.record(plugin.harness, outcome.clone(), file);
    }
}

impl Row {
    fn record(&mut self, harness: Harness, outcome: Outcome, file: Utf8PathBuf) {
        self.state.record(harness, outcome);
        self.files.push((harness, file));
    }

    fn file_in(&self, plugin: &Utf8Path) -> Utf8PathBuf {
        plugin.join("skills").join(self.short_name()).join(SKILL_FILE)
    }
}
