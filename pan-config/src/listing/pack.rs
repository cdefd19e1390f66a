//! What the row of a pack comes to, over all of its skills, plugins and parts.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::{PackRow, PartRow, PluginRow, Row, State};
use crate::harness::Harness;
use crate::model::tally;
use crate::state::{Decision, Level, Source};
use crate::store::consent::CodeState;
use crate::text::{counted, enumerated, first_few};

impl PackRow {
    pub fn enabled(&self) -> impl Iterator<Item = &Row> {
        self.skills.iter().filter(|skill| skill.state.is_on())
    }

    pub fn enabled_plugins(&self) -> impl Iterator<Item = &PluginRow> {
        self.plugins.iter().filter(|plugin| plugin.state.is_on())
    }

    /// Whether any of it is on.
    pub fn is_in_use(&self) -> bool {
        self.states().any(State::is_wanted) || (self.is_wanted && !self.cached)
    }

    fn states(&self) -> impl Iterator<Item = &State> {
        self.skills.iter().map(|skill| &skill.state).chain(self.plugins.iter().map(|plugin| &plugin.state))
    }

    /// `only in claude, pi`, if the toggles give some harnesses something of it, and the others nothing.
    pub fn only_in(&self) -> Option<String> {
        let gets_some = |harness: &Harness| self.states().any(|state| state.toggle_in(*harness).enabled);
        let harnesses: Vec<_> = Harness::all().filter(gets_some).map(Harness::name).collect();
        (1..Harness::ALL.len())
            .contains(&harnesses.len())
            .then(|| format!("only in {}", harnesses.join(", ")))
    }

    pub(super) fn switches(&self) -> impl Iterator<Item = String> {
        let is_own = |toggle: &Decision| matches!(toggle.source, Source::Own(_));
        let is_manual = move |state: &State| state.toggle.manual && is_own(&state.toggle);
        let differs = move |state: &State| state.elsewhere().is_some() && state.toggles.values().any(is_own);

        let skills = self.skills.iter().filter(move |it| is_manual(&it.state) || differs(&it.state));
        let is_switched = move |part: &&PartRow| {
            let is_off = |harness| {
                let of_plugin = self.plugins.iter().find(|plugin| plugin.name == part.plugin);
                !part.state.toggle_in(harness).enabled
                    && of_plugin.is_some_and(|it| it.state.toggle_in(harness).enabled)
            };
            Harness::all().any(is_off)
        };
        let of_pack = self.state.elsewhere().map(|_| format!("{}: {}", self.id, self.state));
        let skills = skills.map(|skill| format!("{}: {}", skill.name, skill.state));
        of_pack.into_iter().chain(skills).chain(self.skills_switched_off()).chain(
            self.parts.iter().filter(is_switched).map(|part| format!("{}: {}", part.target, part.state)),
        )
    }

    /// In one line, since there may be hundreds.
    fn skills_switched_off(&self) -> Option<String> {
        let is_off = |row: &&Row| !row.state.is_wanted() && matches!(row.state.toggle.source, Source::Own(_));
        let names: Vec<_> = self.skills.iter().filter(is_off).map(|row| &row.name).collect();
        (!names.is_empty() && self.is_in_use()).then(|| format!("{}: off", first_few(names)))
    }

    /// `plugin hookify`, `14 skills` and `hooks`, of what an agent gets.
    pub fn contents(&self) -> Vec<String> {
        let parts: BTreeSet<_> =
            self.parts.iter().filter(|part| part.state.is_on()).map(|part| part.kind).collect();
        let mut contents = Vec::from_iter(self.plugins_in_short());
        contents.extend(tally(self.enabled().map(|skill| skill.kind)));
        contents.extend((!self.edits.is_empty()).then(|| counted(self.edits.len(), "edit")));
        contents.extend(parts.into_iter().map(|kind| kind.plural().to_owned()));
        contents
    }

    /// Those that are on, unless the pack's own name says it.
    fn plugins_in_short(&self) -> Option<String> {
        let names: Vec<_> = self.enabled_plugins().map(|plugin| plugin.key.as_str()).collect();
        match names[..] {
            [] => None,
            [only] => (self.id != *only).then(|| format!("plugin {only}")),
            [_, _] | [_, _, _] => Some(format!("plugins {}", enumerated(names, "and"))),
            _ => Some(counted(names.len(), "plugin")),
        }
    }

    /// What `pan allow` takes for the plugins that are on, and whose code is in this `state`.
    pub fn code_to_allow(&self, state: CodeState) -> Option<String> {
        let mut plugins = Some(self.code_states.with(state)).filter(|plugins| !plugins.is_empty())?;

        let skills = self.skills.iter().filter(|skill| skill.state.is_on_somewhere());
        let mut on: HashSet<_> = skills.map(Row::owner).collect();
        on.extend(
            self.plugins.iter().filter(|it| it.state.is_on_somewhere()).map(|plugin| plugin.key.as_str()),
        );

        plugins.retain(|plugin| on.contains(plugin.as_str()));
        (!plugins.is_empty()).then(|| self.code_states.targets(&self.id, &plugins))
    }

    /// `v1 (abc1234)`.
    pub fn pin(&self) -> String {
        let pinned = self.reference.as_ref().zip(self.commit.as_ref());
        pinned.map_or(
            if self.link.is_some() { "its folder" } else { "working" }.into(),
            |(reference, commit)| format!("{reference} ({})", commit.short()),
        )
    }

    /// For the end of a line about it.
    pub fn pin_remark(&self) -> String {
        self.pinned_by.map(Level::pin_remark).unwrap_or_default()
    }
}
