//! What a launch adds: loaded and resolved, or recalled from an earlier launch that met the same.

use anyhow::Result;
use camino::Utf8Path;

use crate::context::rules;
use crate::error::one_line;
use crate::harness::NO_PACKS;
use crate::home::Home;
use crate::listing::Listing;
use crate::model::{Additions, Journal, Recipe};
use crate::resolve::{Agent, Plugin, Resolution, resolve};
use crate::scope::Scope;
use crate::settings::{ContextSettings, Delivery, Settings};
use crate::store::added;
use crate::sys::lock::Hold;
use crate::sys::memo::Memo;
use crate::sys::{disk, log};
use crate::workspace::{LaunchFlags, Workspace};

/// Its fields name its memo, so it holds all that a launch goes by, besides files and variables.
#[derive(Debug)]
pub struct Launch<'a> {
    pub home: &'a Home,
    /// The real path of the directory that the agent will work in.
    pub dir: &'a Utf8Path,
    pub flags: &'a LaunchFlags,
    pub agent: &'a Agent,
    pub is_strict: bool,
}

impl Launch<'_> {
    /// A launch that had nothing to say need not be decided again.
    pub fn recall_or_decide(&self, journal: &mut Journal) -> Additions {
        let memo = std::env::current_dir().ok().and_then(|cwd| Memo::named(&self.home.memos(), &(self, cwd)));
        let Some(memo) = memo.filter(|_| !*log::IS_ON) else {
            let (additions, _) = self.decide(journal);
            return self.with_added_files(additions, journal);
        };

        if let Some(additions) = memo.recall::<Additions>()
            && let Ok(hold) = additions.mount.as_ref().map(|mount| Hold::on(&mount.dir)).transpose()
        {
            journal.holds.extend(hold);
            return additions;
        }
        let additions = memo.make(self.home.root(), || {
            let (additions, _) = self.decide(journal);
            let is_worth_keeping = is_uneventful(&additions, journal);
            (additions, is_worth_keeping)
        });
        self.with_added_files(additions, journal)
    }

    /// A new decision may have other units than the last one had. What is in those is no part of it.
    fn with_added_files(&self, additions: Additions, journal: &mut Journal) -> Additions {
        if let Some(mount) = &additions.mount {
            journal.attempt(
                "files that plugins have added may be missing",
                added::gather(self.home, &mount.units),
            );
        }
        additions
    }

    /// With its rows, for a dry run. A file that is broken costs only what depends on it.
    pub fn decide(&self, journal: &mut Journal) -> (Additions, Option<Listing>) {
        let settings = Settings::of(self.home.clone());
        let config = or_warn(settings.config(), "the bundled rules", journal);
        let scope = or_warn(self.flags.scope(&settings, self.dir), "project and workspace context", journal);
        let workspace = match (&config, &scope) {
            (Some(_), Some(scope)) => {
                journal.attempt(NO_PACKS, Workspace::at(&settings, scope.clone(), self.flags))
            }
            _ => None,
        };

        let mut resolution = Resolution::default();
        let mut listing = None;
        if let Some(workspace) = &workspace {
            if self.is_strict {
                journal.warnings.extend(workspace.registry.dismissed.iter().cloned());
            }
            resolution = resolve(workspace, self.agent, journal);
            listing = journal.dry_run.then(|| Listing::of_launch(workspace, self.agent, &resolution));
        }

        let scope = scope.unwrap_or_else(|| Scope { dir: self.dir.to_owned(), ..Scope::default() });
        if let Some(number) =
            scope.issue.as_ref().filter(|issue| issue.is_number() && scope.project.is_none())
        {
            journal.warn(format!("issue {number} not applied: a number needs a project; pass --project"));
        }
        let context = match &config {
            Some(config) => self.context(&config.context, &scope, journal),
            None => self.context(&layers_alone(), &scope, journal),
        };

        let mut additions = Additions { scope, context, ..Additions::default() };
        let configured = self.find_options(&resolution, &mut additions);
        journal.attempt("options not applied", configured);

        let additions = Additions {
            hidden_skills: resolution.hidden_skills().cloned().collect(),
            switched: resolution
                .switched
                .into_iter()
                .map(|(key, decision)| (key, decision.enabled))
                .collect(),
            replaced: resolution.replaced.into_keys().collect(),
            mount: resolution.mount,
            contributions: resolution.contributions,
            notes: resolution.notes,
            ..additions
        };
        (additions, listing)
    }

    /// One look at a directory tells which plugins have any. The bridge finds those of translated ones.
    fn find_options(&self, resolution: &Resolution<'_>, additions: &mut Additions) -> Result<()> {
        let is_loaded_whole = |recipe: &Recipe| !recipe.is_gathered && recipe.translated_for.is_none();
        let whole: Vec<_> = resolution.mounted().filter(|plugin| is_loaded_whole(&plugin.recipe)).collect();
        if whole.is_empty() {
            return Ok(());
        }

        let with_values = disk::children(&self.home.options())?;
        for ours @ Plugin { pack, recipe, .. } in whole {
            if with_values.contains(&ours.owner(None).dir())
                && let Some(plugin) = pack.survey()?.plugins.into_iter().find(|it| it.name == recipe.plugin)
            {
                additions.configure(&recipe.source, plugin);
            }
        }
        Ok(())
    }

    /// What the harness's own files lack of the layers.
    fn context(&self, settings: &ContextSettings, scope: &Scope, journal: &mut Journal) -> String {
        let layers = self.agent.layers(self.home, settings, scope, journal);
        let texts = layers.into_iter().map(|layer| layer.from_launcher).filter(|text| !text.is_empty());
        texts.collect::<Vec<_>>().join("\n\n---\n\n")
    }
}

fn is_uneventful(additions: &Additions, journal: &Journal) -> bool {
    let Journal { dry_run: _, warnings, notices, writes, holds, secrets: _ } = journal;
    warnings.is_empty()
        && notices.is_empty()
        && writes.is_empty()
        && holds.len() == additions.mount.iter().len()
        && additions.contributions.is_empty()
}

fn or_warn<T>(loaded: Result<T>, further_loss: &str, journal: &mut Journal) -> Option<T> {
    let warn =
        |error| journal.warn(format!("{NO_PACKS}: {}; {further_loss} are left out too", one_line(&error)));
    loaded.map_err(warn).ok()
}

/// For when the user's settings are unknown: what they wrote is delivered, and no file is touched.
fn layers_alone() -> ContextSettings {
    let rules = rules::all(&ContextSettings::default()).into_iter().map(|rule| (rule.name.to_owned(), false));
    ContextSettings { delivery: Delivery::Launch, rules: rules.collect(), ..ContextSettings::default() }
}
