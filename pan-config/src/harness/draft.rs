//! A launch while a harness turns it into arguments and variables.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use serde::de::DeserializeOwned;

use super::native::{self, NativeSkills};
use super::{Facts, InstalledFlags};
use crate::home::Home;
use crate::model::variables::secret_variable;
use crate::model::{Additions, Journal, Mount, PartKind};
use crate::sys::disk;

pub const NO_PACKS: &str = "skill packs not applied";
pub const NO_OVERRIDES: &str = "skill overrides not applied";
pub const NO_CONTEXT: &str = "context not applied";

/// Linux takes up to 128 KiB in one argument, its terminator included.
pub const MAX_ARGUMENT_BYTES: usize = (128 << 10) - 1;

pub struct Draft<'a> {
    pub home: &'a Home,
    pub facts: &'static Facts,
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
            let harness = self.facts.name;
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

    pub(super) fn native_skills(&self) -> NativeSkills<'_> {
        let Self { home, facts, config_dir, additions, .. } = self;
        NativeSkills { home, scope: &additions.scope, search: &facts.skills, config_dir }
    }

    /// The native skills to hide, for a harness that goes by the names in their frontmatter.
    pub(super) fn hidden_names(&mut self) -> BTreeSet<String> {
        let hidden = &self.additions.hidden_skills;
        let names = self.native_skills().with_declared_names(hidden);
        self.journal.attempt("some skill overrides not applied", names).unwrap_or_else(|| hidden.clone())
    }

    /// The launch file or directory at `place`, of each unit that has one.
    pub(super) fn launch_files(&mut self, mount: Option<&Mount>, place: &str) -> Vec<Utf8PathBuf> {
        let Some(mount) = mount else { return Vec::new() };
        self.existing(mount.units.iter().map(|unit| unit.launch_dir().join(place)))
    }

    /// The same, for a file that only a unit with such parts for the bridge can have.
    pub(super) fn bridge_files(
        &mut self,
        mount: Option<&Mount>,
        kind: PartKind,
        place: &str,
    ) -> Vec<Utf8PathBuf> {
        let Some(mount) = mount else { return Vec::new() };
        self.existing(mount.bridging(kind).map(|unit| unit.launch_dir().join(place)))
    }

    /// Those of `paths` that are there. One that cannot be looked at is left out, with a warning.
    pub(super) fn existing(&mut self, paths: impl IntoIterator<Item = Utf8PathBuf>) -> Vec<Utf8PathBuf> {
        let mut existing = Vec::new();
        for path in paths {
            match disk::exists(&path) {
                Ok(true) => existing.push(path),
                Ok(false) => {}
                Err(error) => self.journal.warn_about("a part of a pack not applied", &error.into()),
            }
        }
        existing
    }

    /// The directories to search for our skills, which are named `plugin:skill`. One with the name of a
    /// native skill, or of one under `further_roots`, is left out with a warning.
    pub(super) fn skill_dirs(
        &mut self,
        mount: &Mount,
        further_roots: &[Utf8PathBuf],
    ) -> Result<Vec<Utf8PathBuf>> {
        let roots = self.existing(mount.units.iter().map(|unit| mount.plugin(&unit.name).join("skills")));

        let mut own = self.native_skills().declared_names(further_roots)?;
        own.retain(|name| name.contains(':'));
        if own.is_empty() {
            return Ok(roots);
        }

        let mut dirs = Vec::new();
        for root in roots {
            let mut free = Vec::new();
            let mut taken = Vec::new();
            for skill in disk::children(&root)? {
                match native::declared_name(&skill)? {
                    Some(name) if own.contains(&name) => taken.push(name),
                    _ => free.push(skill),
                }
            }

            if taken.is_empty() {
                dirs.push(root);
                continue;
            }
            dirs.extend(free);
            let names = taken.join(", ");
            self.journal.warn(format!(
                "{names} not applied: you have a skill of that name; rename it, or turn the pack's off"
            ));
        }
        Ok(dirs)
    }

    /// Puts `secret` in the harness's environment, and returns the name of its variable.
    pub(super) fn hand_over(&mut self, secret: &str) -> String {
        let mut number = 0;
        while self.env.contains_key(&secret_variable(number)) {
            number += 1;
        }

        let value = if self.journal.dry_run { "(hidden)" } else { secret };
        self.env.insert(secret_variable(number), value.to_owned());
        secret_variable(number)
    }

    pub(super) fn replace(&mut self, (index, argument): (usize, OsString)) {
        self.args[index] = argument;
    }
}

/// A launch file that holds JSON.
pub(super) fn read_launch_file<T: DeserializeOwned>(file: &Utf8Path) -> Result<T> {
    let content = disk::read(file)?.unwrap_or_default();
    serde_json::from_slice(&content).with_context(|| format!("{file} is damaged; run pan doctor --fix"))
}
