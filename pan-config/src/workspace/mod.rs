//! One directory's view of the settings: its project and issue, its pins, its toggles and its packs.
//!
//! This is all that does not depend on the harness. [`crate::resolve`] goes on from here.

mod decisions;
mod flags;
mod pack;

use std::rc::Rc;

use anyhow::Result;
use camino::Utf8Path;
pub(crate) use decisions::Decisions;
pub use flags::LaunchFlags;
pub(crate) use pack::{Choice, Origin, Pack};

use crate::error::one_line;
use crate::scope::Scope;
use crate::settings::{Overrides, Settings};
use crate::state::{Levels, Registry, Trial};
use crate::store::consent::CodeStates;
use crate::store::group::Group;
use crate::store::targets::Targets;

const NO_TRIAL: &str = "the pack to try is not applied";

pub struct Workspace<'a> {
    pub settings: &'a Settings,
    pub scope: Scope,
    pub registry: Registry,
    pub levels: Rc<Levels>,
    /// The group that stands in for the stored toggles of packs.
    pub group: Option<String>,
    /// Each registered pack in the order of the ids, then those of this launch alone.
    pub(crate) packs: Vec<Pack>,
    /// About flags and groups that could not be followed.
    pub warnings: Vec<String>,
}

impl<'a> Workspace<'a> {
    /// As a launch with these flags has it in `dir`, which is a real path.
    pub fn load(settings: &'a Settings, dir: &Utf8Path, flags: &LaunchFlags) -> Result<Self> {
        Self::at(settings, flags.scope(settings, dir)?, flags)
    }

    pub fn at(settings: &'a Settings, scope: Scope, flags: &LaunchFlags) -> Result<Self> {
        let registry = Registry::at(settings, &scope)?;
        let levels = Levels {
            launch: launch_toggles(settings, &registry, &scope, flags)?,
            hidden_by_team: registry.team_file.hidden_plugins.clone(),
            ..Levels::at(settings, &scope)?
        };
        let mut workspace = Self {
            settings,
            scope,
            registry,
            levels: levels.into(),
            group: None,
            packs: Vec::new(),
            warnings: Vec::new(),
        };

        if let Some(name) = flags.group.clone().or_else(Group::of_environment)
            && let Err(error) = workspace.enter_group(name)
        {
            workspace.warn("group not applied", &error);
        }

        workspace.add_registered_packs();
        for dir in &flags.dev_pack {
            if let Err(error) = workspace.add_folder(dir, flags.whole) {
                workspace.warn(&format!("--dev-pack {dir} not applied"), &error);
            }
        }
        if let Some(key) = &flags.trial
            && let Err(error) = workspace.add_trial(key)
        {
            workspace.warn(NO_TRIAL, &error);
        }
        Ok(workspace)
    }

    pub(crate) fn code_of(&self, pack: &Pack) -> Result<CodeStates> {
        let states = pack.choice()?.code.clone();
        match &pack.origin {
            Origin::Pinned(entry, _) => states.with_lapses(self.settings, entry),
            Origin::Tried(_) | Origin::Folder(_) => Ok(states),
        }
    }

    fn enter_group(&mut self, name: String) -> Result<()> {
        let group = Group::named(&*self.settings.config()?, &self.registry, &name)?;
        let members = group.resolve(&self.settings.home, &self.registry, &self.scope)?;
        if !members.gone.is_empty() {
            self.warnings.push(format!(
                "group {name} goes without {}; see pan group show {name}",
                members.gone.join(", ")
            ));
        }
        Rc::make_mut(&mut self.levels).group = Some(members.overrides());
        self.warnings.extend(members.unheeded);
        self.group = Some(name);
        Ok(())
    }

    fn add_registered_packs(&mut self) {
        for entry in self.registry.iter() {
            let level = self.registry.pinned_at(&entry.id);
            self.packs.push(Pack::pinned(&self.settings.home, entry, level, self.levels.clone()));
        }
    }

    /// It takes the place of any pack with its id.
    fn add_folder(&mut self, dir: &Utf8Path, whole: bool) -> Result<()> {
        let pack = Pack::folder(&self.settings.home, dir, whole, &self.levels.launch, &mut self.warnings)?;
        for other in self.packs.iter_mut().filter(|other| other.id == pack.id) {
            other.is_replaced = true;
        }
        self.packs.push(pack);
        Ok(())
    }

    fn add_trial(&mut self, key: &str) -> Result<()> {
        let trial = Trial::named(&self.settings.home, key);
        let entries = trial.packs()?;
        anyhow::ensure!(!entries.is_empty(), "it has been collected; run pan try again");
        self.packs.extend(entries.into_iter().map(|entry| Pack::tried(trial.home(), entry)));
        Ok(())
    }

    fn warn(&mut self, loss: &str, error: &anyhow::Error) {
        self.warnings.push(format!("{loss}: {}", one_line(error)));
    }
}

fn launch_toggles(
    settings: &Settings,
    registry: &Registry,
    scope: &Scope,
    flags: &LaunchFlags,
) -> Result<Overrides> {
    let targets = Targets { home: &settings.home, registry, scope, turning_on: false };
    let mut values = Overrides::default();
    for (name, state) in &flags.pack {
        state.put(name, &mut values.packs);
    }
    for (name, state) in &flags.plugin {
        state.put(targets.plugin(name)?.name(), &mut values.packs);
    }
    for (name, state) in &flags.skill {
        state.put(name, &mut values.skills);
    }
    Ok(values)
}
