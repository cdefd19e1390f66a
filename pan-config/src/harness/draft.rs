//! A launch while a harness turns it into arguments and variables.

use crate::sys::files;
use crate::sys::observe::Observe;
use camino::Utf8PathBuf;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;

use camino::Utf8Path;

use super::{Harness, InstalledFlags, native};
use crate::home::Home;
use crate::model::{Additions, Journal};

pub const NO_PACKS: &str = "skill packs not applied";
pub const NO_OVERRIDES: &str = "skill overrides not applied";
pub const NO_CONTEXT: &str = "context not applied";

/// Linux takes up to 128 KiB in one argument, its terminator included.
pub const MAX_ARGUMENT_BYTES: usize = (128 << 10) - 1;

pub struct Draft<'a> {
    pub home: &'a Home,
    pub harness: Harness,
    /// The harness's, for this launch.
    pub config_dir: &'a Utf8Path,
    /// Whether that is an agent's private home.
    pub is_private: bool,
    /// An orchestrator's name for the agent.
    pub agent: Option<&'a str>,
    pub additions: &'a Additions,
    pub flags: InstalledFlags<'a>,
    pub args: &'a mut Vec<OsString>,
    pub env: &'a mut BTreeMap<String, String>,
    pub journal: &'a mut Journal,
}

impl Draft<'_> {
    /// Whether the installed release has `feature`. If not, warns of `loss`.
    pub(super) fn can_use(&mut self, feature: &str, loss: &str) -> bool {
        let has_it = self.flags.has(feature);
        if !has_it {
            let harness = self.harness;
            self.journal.warn(format!("{loss}: this release of {harness} has no {feature}; upgrade it"));
        }
        has_it
    }

    /// Ours go before the user's, where neither `--` nor a subcommand can hide them.
    pub(super) fn prepend(&mut self, flag: &str, values: impl IntoIterator<Item = impl Into<OsString>>) {
        self.insert(0, flag, values);
    }

    pub(super) fn insert(
        &mut self,
        at: usize,
        flag: &str,
        values: impl IntoIterator<Item = impl Into<OsString>>,
    ) {
        self.args.splice(at..at, values.into_iter().flat_map(|value| [flag.into(), value.into()]));
    }

    /// The native skills to hide, for a harness that goes by the names in their frontmatter.
    pub(super) fn hidden_names(&self) -> BTreeSet<String> {
        let Additions { scope, hidden_skills, .. } = self.additions;
        native::with_declared_names(self.home, scope, self.harness, self.config_dir, hidden_skills)
    }

    /// Each mounted plugin's `place`, where it has one.
    pub(super) fn in_plugins(&self, place: &str) -> Vec<Utf8PathBuf> {
        let Some(mount) = &self.additions.mount else { return Vec::new() };
        mount
            .units
            .iter()
            .map(|unit| mount.plugin(&unit.name).join(place))
            .filter(|path| path.status().exists())
            .collect()
    }

    /// The directories to search for our skills, which are named `plugin:skill`. One with the name of a
    /// native skill, or of one under `further_roots`, is left out with a warning.
    pub(super) fn skill_dirs(&mut self, further_roots: &[Utf8PathBuf]) -> Vec<Utf8PathBuf> {
        let Additions { mount: Some(mount), scope, .. } = self.additions else { return Vec::new() };
        let mut own = native::declared_names(self.home, scope, self.harness, self.config_dir, further_roots);
        own.retain(|name| name.contains(':'));
        let mut dirs = Vec::new();
        for root in mount.units.iter().map(|unit| mount.plugin(&unit.name).join("skills")) {
            let skills = if own.is_empty() { Vec::new() } else { files::children(&root) };
            let clash = |dir: &Utf8PathBuf| native::declared_name(dir).filter(|name| own.contains(name));
            let clashes: Vec<_> = skills.iter().filter_map(clash).collect();
            if clashes.is_empty() {
                dirs.extend(root.status().is_dir().then_some(root));
                continue;
            }
            dirs.extend(skills.iter().filter(|dir| clash(dir).is_none()).cloned());
            let names = clashes.join(", ");
            self.journal.warn(format!(
                "{names} not applied: you have a skill of that name; rename it, or turn the pack's off"
            ));
        }
        dirs
    }

    pub(super) fn replace(&mut self, (index, argument): (usize, OsString)) {
        self.args[index] = argument;
    }
}
