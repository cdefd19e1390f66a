//! A launch: from a directory and flags to the harness's arguments.
//!
//! Nothing here fails. A part that cannot be had becomes a warning in the [`Journal`].

mod admit;
mod choice;
mod memo;
pub mod namesakes;
mod options;
mod parts;
mod plan;
mod select;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use std::collections::BTreeSet;

pub(crate) use choice::Choice;
pub use options::Options;
pub use plan::Plan;

use crate::context::delivery::{Received, Recipient};
use crate::context::rules;
use crate::error::one_line;
use crate::harness::{Harness, Installed, NO_PACKS, native};
use crate::home::Home;
use crate::model::{Additions, Journal, Mount, Recipe, Unit};
use crate::names::SkillId;
use crate::scope::{Named, Scope};
use crate::settings::{Adopted, AdoptedSkill, Config, ContextSettings, Delivery, Overrides, Projects};
use crate::special::{self, LaunchView};
use crate::state::{Item, Levels, Registry, State, Trial};
use crate::store::group::Group;
use crate::store::targets::Targets;
use crate::store::{catalog, mount};
use crate::sys::log::debug;
use admit::Admission;
use select::Selected;

const NO_TRIAL: &str = "the pack to try is not applied";

pub struct Launch<'a> {
    pub home: &'a Home,
    pub options: &'a Options,
    pub harness: Harness,
    /// The harness's, for this launch.
    pub config_dir: Utf8PathBuf,
    /// The real path of the directory that the agent will work in.
    pub dir: &'a Utf8Path,
    /// If not, the mount is only named.
    pub builds_mount: bool,
}

/// All that a launch decides. The launcher carries it out, and `pan status` shows it.
#[derive(Default)]
pub struct Decided {
    pub additions: Additions,
    /// The layers that `additions.context` is the rest of.
    pub layers: Vec<Received>,
    /// What each special pack that plays a part does, or why it cannot.
    pub summaries: Vec<(&'static special::Facts, String)>,
}

impl<'a> Launch<'a> {
    /// A look at what typing the harness's name in `dir` would do.
    pub fn preview(home: &'a Home, options: &'a Options, harness: Harness, dir: &'a Utf8Path) -> Self {
        Self { home, options, harness, config_dir: harness.config_dir(home), dir, builds_mount: false }
    }

    /// To build the mount, the caller shares the lock on `packs/` until it has stored all of its files.
    pub fn decide(&self, journal: &mut Journal) -> Decided {
        let named = Named { project: self.options.project.clone(), issue: self.options.issue.clone() };
        let scope = Projects::load(self.home).and_then(|projects| Scope::at(self.dir, &projects, &named));
        self.decide_in(scope, journal)
    }

    pub fn decide_in(&self, scope: Result<Scope>, journal: &mut Journal) -> Decided {
        let config = Config::load(self.home).inspect_err(|error| {
            journal.warn(format!("{NO_PACKS}: {}; the bundled rules are left out too", one_line(error)));
        });
        let scope = scope.inspect_err(|error| {
            let context = "project and workspace context are left out too";
            journal.warn(format!("{NO_PACKS}: {}; {context}", one_line(error)));
        });
        let state = match (&config, &scope) {
            (Ok(config), Ok(scope)) => self.state(config, scope, journal),
            _ => None,
        };
        let settings = &config.map_or_else(|_| layers_alone(), |config| config.context);
        let scope = scope.unwrap_or_else(|_| Scope { dir: self.dir.to_owned(), ..Scope::default() });

        if let Some(number) =
            scope.issue.as_ref().filter(|issue| issue.is_number() && scope.project.is_none())
        {
            journal.warn(format!("issue {number} not applied: a number needs a project; pass --project"));
        }
        let mut decided = Decided::default();
        if let Some(state) = state {
            self.add_packs(&state, &scope, &mut decided, journal);
        }
        let (home, harness, config_dir) = (self.home, self.harness, &self.config_dir);
        let is_private = self.options.private_home.is_some();
        decided.layers =
            Recipient { home, settings, scope: &scope, harness, config_dir, is_private }.receive(journal);
        let texts = decided.layers.iter().map(|layer| layer.from_launcher.as_str());
        decided.additions.context =
            texts.filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n---\n\n");
        decided.additions.scope = scope;
        decided
    }

    fn state(&self, config: &Config, scope: &Scope, journal: &mut Journal) -> Option<State> {
        let mut state = journal.attempt(NO_PACKS, State::at(self.home, config, scope))?;
        journal.warnings.append(&mut state.registry.warnings);
        journal.warnings.extend(state.registry.dismissed.drain(..).filter(|_| self.options.strict));
        state.levels.launch = self.own_toggles(&state.registry, scope, journal);
        if let Some(group) = self.options.group.clone().or_else(Group::of_environment) {
            journal.warnings.extend(Group::enter(&group, self.home, config, scope, &mut state));
        }
        Some(state)
    }

    /// The launch's own level, from its flags.
    fn own_toggles(&self, registry: &Registry, scope: &Scope, journal: &mut Journal) -> Overrides {
        let Options { pack, plugin, skill, .. } = self.options;
        for (name, _) in skill.iter().filter(|(name, on)| *on && SkillId::is_native(name)) {
            if !native::has(self.home, scope, self.harness, &self.config_dir, name)
                && let Err(unknown) = catalog::check_skill(self.home, registry, scope, name)
            {
                journal.warn(one_line(&unknown));
            }
        }
        let targets = Targets { home: self.home, registry, scope, turning_on: false };
        let plugins = plugin.iter().map(|(name, on)| (targets.plugin(name).name().to_owned(), *on));
        Overrides {
            packs: pack.iter().cloned().chain(plugins).collect(),
            skills: skill.iter().cloned().collect(),
        }
    }

    fn add_packs(&self, state: &State, scope: &Scope, decided: &mut Decided, journal: &mut Journal) {
        let trial = self.options.trial.as_ref().map(|key| Trial::named(self.home, key));
        let tried =
            trial.as_ref().and_then(|trial| journal.attempt(NO_TRIAL, trial.packs())).unwrap_or_default();
        let mut packs: Vec<Selected<'_>> = Vec::new();
        for dir in &self.options.dev_pack {
            let pack = select::working_directory(
                self.home,
                dir,
                self.options.whole,
                &state.levels,
                self.harness,
                journal,
            );
            if let Some(pack) = journal.attempt(&format!("--dev-pack {dir} not applied"), pack) {
                packs.retain(|other| other.id != pack.id);
                packs.push(pack);
            }
        }
        let registered = select::registered(self.home, state, &packs, self.harness, journal);
        packs.splice(..0, registered);
        if let Some(trial) = &trial {
            if tried.is_empty() {
                journal.warn(format!("{NO_TRIAL}: it has been collected; run pan try again"));
            }
            for entry in &tried {
                let pack = select::tried(self.home, trial, entry, self.harness, journal);
                packs.extend(journal.attempt(NO_TRIAL, pack));
            }
        }
        let adopted = if packs.is_empty() { Ok(Adopted::default()) } else { Adopted::load(self.home) };
        let adopted = journal.attempt("adopted copies not hidden", adopted).unwrap_or_default();
        let additions = &mut decided.additions;
        namesakes::among_ours(&mut packs, additions);
        let installed = self.installed_plugins(&packs, &state.levels, scope, additions);
        // Any pack could have the name of an installed plugin, and stop its hooks.
        let installed = journal.attempt(NO_PACKS, installed).unwrap_or_else(|| {
            packs.clear();
            Vec::new()
        });
        namesakes::beside_installed(&mut packs, &installed, &adopted, self.harness, additions, journal);
        let agent_dir = self.options.agent.as_ref().map(|agent| self.home.agents().join(agent));
        let (agent_dir, private_home) = (agent_dir.as_deref(), self.options.private_home.as_deref());
        let mut admission = Admission::new(LaunchView {
            scope,
            state,
            harness: self.harness,
            pack: None,
            agent_dir,
            private_home,
        });

        // Those that can cost a pack its place are asked first, and the others see what was mounted.
        admission.ask(|facts| !facts.needs.is_empty(), &mut packs, journal);
        packs.retain(|pack| !pack.parts.is_empty());
        let mut mount = None;
        if !packs.is_empty() {
            let built = self.mount(&packs, journal);
            mount = journal.attempt(NO_PACKS, built);
            if mount.is_none() {
                packs.clear();
                decided.additions.replaced.clear();
                admission.contributions.retain(|contribution| contribution.bound_to.is_none());
            }
        }
        admission.ask(|facts| facts.needs.is_empty(), &mut packs, journal);

        let Admission { contributions, summaries, .. } = admission;
        let mut hidden_skills = state.levels.hidden();
        for name in &hidden_skills {
            debug!("toggle: the native skill {name} is {}", state.levels.native_skill(name));
        }
        hidden_skills.extend(self.superseded_copies(&adopted, &packs, scope));
        for contribution in &contributions {
            hidden_skills.extend(contribution.hidden_skills.iter().cloned());
            journal.notices.extend(contribution.notices.iter().cloned());
        }
        self.spare_what_cannot_be_hidden(&mut hidden_skills, scope, &mut decided.additions.notes);
        let packs = if journal.dry_run { select::report(state, &packs) } else { Vec::new() };
        decided.additions = Additions {
            packs,
            mount,
            hidden_skills,
            contributions,
            ..std::mem::take(&mut decided.additions)
        };
        decided.summaries = summaries;
    }

    /// Those that have a toggle or a name of ours, as the toggles leave them.
    fn installed_plugins(
        &self,
        packs: &[Selected<'_>],
        levels: &Levels,
        scope: &Scope,
        additions: &mut Additions,
    ) -> Result<Vec<Installed>> {
        let ours: Vec<_> = packs.iter().flat_map(|pack| &pack.parts).map(|part| part.recipe.name()).collect();
        let switched = levels.installed_keys().into_iter().filter_map(|key| key.split('@').next());
        let names: Vec<_> = ours.iter().map(String::as_str).chain(switched).collect();
        if names.is_empty() {
            return Ok(Vec::new());
        }
        let mut installed = self.harness.installed(self.home, &self.config_dir, scope, Some(&names))?;
        for Installed { key, is_on, has_hooks, .. } in &mut installed {
            let decision = levels.installed(key, *has_hooks);
            if let Some(unheeded) = levels.installed(key, false).filter(|it| Some(*it) != decision) {
                let (level, own) = (unheeded.source, format!("pan off {key} --worktree"));
                additions
                    .notes
                    .push(format!("{key} has hooks, so the {level} file cannot hide it; {own} does"));
            }
            if let Some(decision) = decision {
                debug!("toggle: the installed plugin {key} is {decision}");
                *is_on = decision.enabled;
                additions.switched.push((key.clone(), decision.enabled));
            }
        }
        Ok(installed)
    }

    fn spare_what_cannot_be_hidden(
        &self,
        hidden: &mut BTreeSet<String>,
        scope: &Scope,
        notes: &mut Vec<String>,
    ) {
        if self.harness.hides_project_skills() || hidden.is_empty() {
            return;
        }
        let mut stay = native::of_project(scope, self.harness);
        stay.retain(|name| hidden.remove(name));
        if !stay.is_empty() {
            let (title, names) = (self.harness.facts().title, Vec::from_iter(stay).join(", "));
            notes.push(format!(
                "{title} cannot hide a project's skill for one launch, and still gets {names}"
            ));
        }
    }

    /// The native skills that are only adopted copies of what `packs` bring in full.
    fn superseded_copies(&self, adopted: &Adopted, packs: &[Selected<'_>], scope: &Scope) -> Vec<String> {
        let is_mounted = |AdoptedSkill { pack, skill, has_code, .. }: &&AdoptedSkill| {
            let mut recipes =
                packs.iter().filter(|it| it.id == *pack).flat_map(|it| &it.parts).map(|part| &part.recipe);
            recipes.any(|recipe| {
                (recipe.allow_code || !has_code)
                    && recipe.skills.iter().any(|name| name == skill || Item::named(name).name == skill)
            })
        };
        let copies: Vec<_> =
            adopted.skills.iter().filter(is_mounted).map(|skill| skill.copy.as_path()).collect();
        native::found_only_at(self.home, scope, self.harness, &self.config_dir, &copies)
    }

    fn mount(&self, packs: &[Selected<'_>], journal: &mut Journal) -> Result<Mount> {
        let recipes: Vec<_> = packs.iter().flat_map(|pack| &pack.parts).map(|part| &part.recipe).collect();
        let mount = Mount::of(self.home, recipes.iter().copied().map(Unit::of).collect::<Result<_>>()?)?;
        let load = |recipe: &Recipe| {
            let is_its =
                |pack: &&Selected<'_>| pack.parts.iter().any(|part| std::ptr::eq(&part.recipe, recipe));
            packs.iter().find(is_its).context("a unit of no pack")?.contents()
        };
        if self.builds_mount {
            mount::hold(self.home, &mount, &recipes, load, journal)?;
        }
        Ok(mount)
    }
}

/// For when the user's settings are unknown: what they wrote is delivered, and no file is touched.
fn layers_alone() -> ContextSettings {
    let rules = rules::all(&ContextSettings::default()).into_iter().map(|rule| (rule.name.to_owned(), false));
    ContextSettings { delivery: Delivery::Launch, rules: rules.collect(), ..ContextSettings::default() }
}
