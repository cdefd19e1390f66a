//! What a launch adds, in terms that belong to no harness.
//!
//! Nothing here fails. A part that cannot be had becomes a warning in the [`Journal`].

mod journal;
mod options;
mod select;

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};

pub use journal::Journal;
pub use options::Options;
pub use select::PackReport;
pub(crate) use select::Selected;

use crate::context::delivery::Recipient;
use crate::context::rules;
use crate::error::one_line;
use crate::harness::Harness;
use crate::home::Home;
use crate::mount::{Mount, Part, Recipe};
use crate::pack::Adapter;
use crate::scope::{Named, Scope};
use crate::settings::{Config, ContextSettings, Delivery, Overrides, Projects};
use crate::special::{deft, sageox};
use crate::toggles::{Levels, set};

const NO_PACKS: &str = "skill packs not applied";

#[derive(Debug, Default)]
pub struct Additions {
    pub scope: Scope,
    /// Filled in for a dry run only.
    pub packs: Vec<PackReport>,
    pub mount: Option<Mount>,
    /// Native skills that are off, by directory name.
    pub hidden_skills: BTreeSet<String>,
    /// Text for the system prompt.
    pub context: String,
    /// For the harness's process.
    pub env: Vec<(&'static str, String)>,
    /// Command prefixes that the agent may not run.
    pub denied_commands: Vec<&'static str>,
    pub session: Option<Session>,
}

/// Variables and hooks that go with a pack: a harness gets all of it, skills included, or none.
#[derive(Debug)]
pub struct Session {
    pub pack: &'static str,
    pub env: Vec<(&'static str, String)>,
    /// Each event with its shell command.
    pub hooks: Vec<(&'static str, String)>,
}

pub struct Launch<'a> {
    pub home: &'a Home,
    pub options: &'a Options,
    pub harness: Harness,
    /// The real path of the directory that the agent will work in.
    pub dir: &'a Utf8Path,
}

impl Launch<'_> {
    /// The caller shares the lock on `packs/` until it has stored all of its files.
    pub fn additions(&self, journal: &mut Journal) -> Additions {
        let mut additions = Additions::default();
        let config = Config::load(self.home).inspect_err(|error| {
            journal.warn(format!("{NO_PACKS}: {}; the bundled rules are left out too", one_line(error)));
        });
        let named = Named { project: self.options.project.clone(), issue: self.options.issue.clone() };
        let scope =
            Projects::load_for_launch(self.home).and_then(|projects| Scope::at(self.dir, &projects, &named));
        let scope = scope.inspect_err(|error| {
            let context = "project and workspace context are left out too";
            journal.warn(format!("{NO_PACKS}: {}; {context}", one_line(error)));
        });
        let levels = match (&config, &scope) {
            (Ok(config), Ok(scope)) => journal.attempt(NO_PACKS, Levels::load(config, scope)),
            _ => None,
        };
        let config = config.unwrap_or_else(|_| Config { context: layers_alone(), ..Config::default() });
        let scope = scope.unwrap_or_else(|_| Scope { dir: self.dir.to_owned(), ..Scope::default() });

        if let Some(mut levels) = levels {
            let (packs, skills) = (&self.options.pack, &self.options.skill);
            levels.launch = Overrides {
                packs: packs.iter().cloned().collect(),
                skills: skills.iter().cloned().collect(),
            };
            for (name, _) in skills.iter().filter(|(name, on)| *on && !name.contains('/')) {
                journal
                    .warnings
                    .extend(set::check_skill(self.home, &config, &scope, name).err().as_ref().map(one_line));
            }
            self.add_skills(&config, &scope, &levels, &mut additions, journal);
        }

        let (home, harness, codex_home) = (self.home, self.harness, self.options.codex_home.as_deref());
        let received = Recipient { home, settings: &config.context, scope: &scope, harness, codex_home }
            .receive(journal);
        let texts: Vec<_> =
            received.into_iter().map(|layer| layer.from_launcher).filter(|text| !text.is_empty()).collect();
        Additions { context: texts.join("\n\n---\n\n"), scope, ..additions }
    }

    fn add_skills(
        &self,
        config: &Config,
        scope: &Scope,
        levels: &Levels,
        additions: &mut Additions,
        journal: &mut Journal,
    ) {
        let mut packs = select::registered(self.home, config, levels, self.harness, journal);
        for dir in &self.options.dev_pack {
            let pack = select::working_directory(dir, levels, self.harness, journal);
            if let Some(pack) = journal.attempt(&format!("--dev-pack {dir} not applied"), pack) {
                packs.retain(|other| other.part.id != pack.part.id);
                packs.push(pack);
            }
        }
        additions.session = sageox::admit(&mut packs, scope, self.harness, journal);
        packs.retain(|pack| !pack.part.skills.is_empty());
        if !packs.is_empty() {
            additions.mount = self.mount(&packs, journal);
            if additions.mount.is_none() {
                packs.clear();
                additions.session = None;
            }
        }
        if journal.dry_run {
            additions.packs = select::report(config, levels, &packs);
        }
        additions.hidden_skills = levels.hidden();
        let deft_pack =
            packs.iter().find(|pack| pack.adapter == Adapter::DeftReadonly).and_then(|pack| pack.entry);
        deft::launch::apply(scope, levels, deft_pack, self.deft_env_file().as_deref(), additions, journal);
    }

    fn mount(&self, packs: &[Selected<'_>], journal: &mut Journal) -> Option<Mount> {
        let recipe = Recipe {
            qualified: !self.harness.has_namespaces(),
            home: self.home.mounts(),
            parts: packs.iter().map(|pack| pack.part.clone()).collect(),
        };
        let load = |part: &Part| {
            let pack = packs.iter().find(|pack| pack.part.id == part.id);
            pack.map_or_else(|| anyhow::bail!("{} was not selected", part.id), |pack| (pack.load)())
        };
        let mount = Mount::hold(self.home, recipe, load, journal);
        journal.attempt(NO_PACKS, mount)
    }

    fn deft_env_file(&self) -> Option<Utf8PathBuf> {
        let for_agent =
            || Some(self.home.agents().join(self.options.agent.as_ref()?).join(deft::AGENT_ENV_FILE));
        self.options.codex_home.as_ref().map(|dir| dir.join(deft::CODEX_ENV_FILE)).or_else(for_agent)
    }
}

/// For when the user's settings are unknown: what they wrote is delivered, and no file is touched.
fn layers_alone() -> ContextSettings {
    let rules = rules::all(&ContextSettings::default()).into_iter().map(|rule| (rule.name.to_owned(), false));
    ContextSettings { delivery: Delivery::Launch, rules: rules.collect(), ..ContextSettings::default() }
}
