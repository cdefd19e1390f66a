//! What one agent gets, and why it does not get the rest.

use std::collections::BTreeMap;

use crate::model::{Contribution, Mount, Recipe};
use crate::names::PluginId;
use crate::settings::options::Owner;
use crate::special::Facts;
use crate::state::{Decision, Level};
use crate::workspace::Pack;

#[derive(Default)]
pub struct Resolution<'w> {
    /// Those that play a part.
    pub packs: Vec<&'w Pack>,
    /// Each of ours that has something toggled on, mounted or not.
    pub plugins: Vec<Plugin<'w>>,
    pub mount: Option<Mount>,
    /// The installed plugins that a toggle turns on or off, by the harness's key.
    pub switched: BTreeMap<String, Decision>,
    /// The installed plugins that one of ours stands in for, each with the note that says so.
    pub replaced: BTreeMap<String, String>,
    /// The native skills that are off, by directory name, and those that stay on against their toggle.
    pub native: BTreeMap<String, Outcome>,
    pub contributions: Vec<Contribution>,
    /// What each special pack that plays a part does, or why it cannot.
    pub summaries: Vec<(&'static Facts, String)>,
    /// Why the agent gets or lacks a plugin, where the toggles do not say it.
    pub notes: Vec<String>,
}

/// One plugin of a pack, which becomes one unit of a mount.
pub struct Plugin<'w> {
    pub pack: &'w Pack,
    pub recipe: Recipe,
    /// The narrowest level that turns any of it on.
    pub level: Level,
    /// Its skills and commands that are on, and that the checkout's copies bring in their place.
    pub vendored: Vec<String>,
    /// Why it is not mounted.
    pub left_out: Option<String>,
}

/// Whether one agent gets one thing.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub decision: Decision,
    /// Where that is not what the toggles say.
    pub reason: Option<String>,
}

impl Plugin<'_> {
    /// `name@pack`.
    pub(crate) fn id(&self) -> String {
        PluginId { plugin: &self.recipe.plugin, pack: &self.pack.id }.to_string()
    }

    /// Where its options are.
    pub(crate) fn owner<'a>(&'a self, project: Option<&'a str>) -> Owner<'a> {
        let Recipe { home, source, plugin, .. } = &self.recipe;
        Owner { home, source, plugin, project }
    }
}

impl Outcome {
    pub(crate) fn by(toggle: Decision) -> Self {
        Self { decision: toggle, reason: None }
    }

    pub(crate) fn against(toggle: Decision, reason: impl Into<String>) -> Self {
        Self { decision: Decision::new(!toggle.enabled, toggle.source), reason: Some(reason.into()) }
    }
}

impl<'w> Resolution<'w> {
    pub fn mounted(&self) -> impl Iterator<Item = &Plugin<'w>> {
        self.plugins.iter().filter(|plugin| plugin.left_out.is_none())
    }

    pub fn hidden_skills(&self) -> impl Iterator<Item = &String> {
        self.native.iter().filter(|(_, outcome)| !outcome.decision.enabled).map(|(name, _)| name)
    }

    /// Takes each plugin out of the mount for which `why` has a reason.
    pub(super) fn leave_out(&mut self, mut why: impl FnMut(&Plugin<'w>) -> Option<String>) {
        for plugin in self.plugins.iter_mut().filter(|plugin| plugin.left_out.is_none()) {
            plugin.left_out = why(plugin);
        }
    }

    pub(super) fn forget_unmounted_packs(&mut self) {
        let mut mounted: Vec<_> = self.mounted().map(|plugin| plugin.pack).collect();
        mounted.dedup_by(|one, other| std::ptr::eq(*one, *other));
        self.packs = mounted;
    }
}
