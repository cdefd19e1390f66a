//! A harness takes one plugin of each name. This decides between ours, and between ours and the user's.

use std::collections::HashMap;

use anyhow::Result;

use super::Resolution;
use crate::error::{is_fault, one_line};
use crate::harness::{Extras, Harness, Installed};
use crate::home::Home;
use crate::model::{Journal, Survey};
use crate::names::{PluginId, plain_name};
use crate::scope::Scope;
use crate::settings::options::{Declared, Owner};
use crate::settings::{Adopted, PackEntry};
use crate::store::packages::{self, Packages};
use crate::store::{Cached, plugin_data};
use crate::text::{enumerated, shell_word};

/// Of our plugins with one name, keeps the one that is on at the narrowest level, and of those the first.
pub(super) fn among_ours(resolution: &mut Resolution<'_>) {
    let mut winners = HashMap::new();
    for plugin in resolution.mounted() {
        let winner =
            winners.entry(plugin.recipe.name().to_lowercase()).or_insert((plugin.level, plugin.pack));
        if plugin.level < winner.0 {
            *winner = (plugin.level, plugin.pack);
        }
    }

    let mut notes = Vec::new();
    resolution.leave_out(|plugin| {
        let name = plugin.recipe.name();
        let (level, winner) = winners[&name.to_lowercase()];
        if std::ptr::eq(winner, plugin.pack) {
            return None;
        }

        let why = if level == plugin.level {
            "both are on at one level, and it comes first".into()
        } else {
            format!("it is on at the narrower level ({level})")
        };
        let note =
            format!("the plugin {name} comes from {} and not from {}: {why}", winner.id, plugin.pack.id);
        // A trial of a registered pack goes without saying.
        notes.extend((winner.id != plugin.pack.id).then(|| note.clone()));
        Some(note)
    });
    resolution.notes.extend(notes);
}

/// Ours takes the place of an installed plugin, unless a part of that would stop working.
pub(super) fn beside_installed(
    resolution: &mut Resolution<'_>,
    installed: &[Installed],
    adopted: &Adopted,
    harness: Harness,
    scope: &Scope,
    journal: &mut Journal,
) -> Result<()> {
    for theirs in installed.iter().filter(|theirs| theirs.is_on) {
        for ours in resolution
            .plugins
            .iter_mut()
            .filter(|it| it.left_out.is_none() && it.recipe.name() == theirs.name)
        {
            let clash = Clash {
                harness,
                theirs,
                pack: &ours.pack.id,
                has_prompts: !ours.recipe.is_gathered,
                has_code: ours.recipe.brings_code(),
                parts_off: &ours.recipe.parts_off,
                options: lacking_options(theirs, &ours.owner(project_of(scope)))?,
                extras: theirs.extras_beside(
                    &ours.recipe.data_dir,
                    theirs.has_packages && packages::are_linked(&ours.recipe)?,
                )?,
            };
            resolution.notes.push(clash.outcome());
            if clash.ours_wins() {
                resolution.replaced.insert(theirs.key.clone(), clash.outcome());
                continue;
            }
            // Of an adopted one, the user was told that it goes on serving.
            if !adopted.plugins.contains(&theirs.key) {
                journal.warn(clash.outcome());
            }
            ours.left_out = Some(clash.outcome());
        }
    }
    Ok(())
}

/// What becomes of each installed plugin that has a name of this pack's, once all of the pack is on.
/// `allowed` are the plugins whose code runs then.
pub fn foreseen(
    home: &Home,
    scope: &Scope,
    entry: &PackEntry,
    survey: &Survey,
    allowed: &[String],
) -> Result<Vec<String>> {
    let has_prompts = survey.is_whole();
    let names: Vec<_> =
        survey.plugins.iter().flat_map(|plugin| [plugin.name.clone(), plain_name(&plugin.name)]).collect();
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    let source = entry.url.essence();

    let outcomes_in = |harness: Harness| -> Result<Vec<String>> {
        let mut outcomes = Vec::new();
        let installed = harness.installed(home, &harness.config_dir(home), scope, Some(&names))?;
        for theirs in installed.iter().filter(|it| it.is_on) {
            let its_own = Vec::from_iter(
                allowed.iter().find(|name| plain_name(name) == plain_name(&theirs.name)).cloned(),
            );
            let has_code = has_prompts && !its_own.is_empty();
            let has_packages = !Packages::all_of(&Cached::open(home, entry)?, survey, &its_own)?.is_empty();
            let extras = theirs.extras_beside(
                &plugin_data::DataDirs::of(home, &entry.url).get(&theirs.name)?,
                has_packages,
            )?;
            let owner = Owner {
                home: home.root(),
                source: &source,
                plugin: &theirs.name,
                project: project_of(scope),
            };
            let options = lacking_options(theirs, &owner)?;
            let clash = Clash {
                harness,
                theirs,
                pack: &entry.id,
                has_prompts,
                has_code,
                parts_off: &[],
                options,
                extras,
            };
            outcomes.push(clash.outcome());
        }
        Ok(outcomes)
    };
    let mut all = Vec::new();
    for harness in Harness::all() {
        match outcomes_in(harness) {
            // A harness's broken settings are named, and keep nobody from trusting a commit.
            Err(error) if !is_fault(&error) => all.push(one_line(&error)),
            outcomes => all.extend(outcomes?),
        }
    }
    Ok(all)
}

/// Those of `theirs` for which `ours` has no value.
fn lacking_options<'a>(theirs: &'a Installed, ours: &Owner<'_>) -> Result<Vec<&'a Declared>> {
    let mut lacking = Vec::new();
    for option in &theirs.options {
        if ours.level_of(&option.key)?.is_none() {
            lacking.push(option);
        }
    }
    Ok(lacking)
}

fn project_of(scope: &Scope) -> Option<&str> {
    scope.project.as_ref().map(|project| project.key.as_str())
}

/// A plugin of ours, and an installed one of its name.
struct Clash<'a> {
    harness: Harness,
    theirs: &'a Installed,
    pack: &'a str,
    /// Whether ours comes with its commands and agents.
    has_prompts: bool,
    /// Whether ours comes with its hooks and servers.
    has_code: bool,
    /// Those of its hooks and servers that are switched off. Were theirs to stay, it would run them.
    parts_off: &'a [String],
    /// Those of theirs that ours lacks.
    options: Vec<&'a Declared>,
    extras: Option<Extras>,
}

impl Clash<'_> {
    fn ours_wins(&self) -> bool {
        self.has_every_part() && self.lack().is_none()
    }

    /// The first thing besides its parts that theirs has and ours has not.
    fn lack(&self) -> Option<Extras> {
        if self.options.is_empty() {
            return self.extras.clone();
        }

        let turn_off = format!("pan off {} if it works without them", shell_word(&self.theirs.key));
        let id = PluginId { plugin: &self.theirs.name, pack: self.pack }.to_string();
        let commands: Vec<_> = self.options.iter().map(|option| option.command(&id, true)).collect();
        // Only a whole plugin takes options.
        let next_step = if self.has_prompts {
            format!("run {}, or {turn_off}", commands.join(" and "))
        } else {
            format!("run {turn_off}")
        };
        Some(Extras { what: "options", next_step })
    }

    fn has_every_part(&self) -> bool {
        (self.has_code || !self.theirs.has_code) && (self.has_prompts || !self.theirs.has_prompts)
    }

    fn outcome(&self) -> String {
        let Self { harness, theirs: Installed { name, key, .. }, pack, .. } = self;
        let title = harness.facts().title;
        if self.ours_wins() {
            let less = match self.parts_off {
                [] => String::new(),
                off => format!(", so neither runs {}", enumerated(off.iter().map(String::as_str), "or")),
            };
            return format!(
                "in {title}, {name} of pack {pack} takes the place of your installed {key} wherever it is on{less}"
            );
        }
        let (parts, step) = match self.lack() {
            Some(Extras { what, next_step }) if self.has_every_part() => {
                return format!(
                    "in {title}, your installed {key} stays and {name} of pack {pack} is left out, as that lacks its {what}; to replace it, {next_step}"
                );
            }
            _ if self.has_prompts => (
                "hooks or servers",
                format!("turn on the whole plugin and run pan allow {}@{pack}", self.theirs.name),
            ),
            _ => ("other parts", format!("run pan add {pack}")),
        };
        format!(
            "in {title}, your installed {key} stays and {name} of pack {pack} is left out, as that would stop its {parts}; to replace it, {step}"
        )
    }
}
