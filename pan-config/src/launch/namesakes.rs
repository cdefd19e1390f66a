//! A harness takes one plugin of each name. This decides between ours, and between ours and the user's.

use std::collections::HashMap;

use super::parts::Part;
use super::select::Selected;
use crate::harness::{Extras, Harness, Installed};
use crate::home::Home;
use crate::model::{Additions, Journal, Recipe, Survey};
use crate::names::plain_name;
use crate::scope::Scope;
use crate::settings::Adopted;

/// Of our units with one name, keeps the one that is on at the narrowest level, and of those the first.
pub(crate) fn among_ours(packs: &mut [Selected<'_>], additions: &mut Additions) {
    let name_of = |part: &Part| part.recipe.name().to_lowercase();
    let mut winners = HashMap::new();
    for (position, pack) in packs.iter().enumerate() {
        for part in &pack.parts {
            let claim = (part.level, position, pack.id.clone());
            let best = winners.entry(name_of(part)).or_insert_with(|| claim.clone());
            *best = claim.min(best.clone());
        }
    }
    for (position, pack) in packs.iter_mut().enumerate() {
        pack.parts.retain(|part| {
            let ((level, first, winner), name, loser) =
                (&winners[&name_of(part)], part.recipe.name(), &pack.id);
            if winner != loser {
                let why = if *level == part.level {
                    "both are on at one level, and it comes first".into()
                } else {
                    format!("it is on at the narrower level ({level})")
                };
                additions
                    .notes
                    .push(format!("the plugin {name} comes from {winner} and not from {loser}: {why}"));
            }
            *first == position
        });
    }
}

/// Ours takes the place of an installed plugin, unless a part of that would stop working.
pub(crate) fn beside_installed(
    packs: &mut [Selected<'_>],
    installed: &[Installed],
    adopted: &Adopted,
    harness: Harness,
    additions: &mut Additions,
    journal: &mut Journal,
) {
    for theirs in installed.iter().filter(|theirs| theirs.is_on) {
        for pack in packs.iter_mut() {
            pack.parts.retain(|Part { recipe, .. }| {
                if recipe.name() != theirs.name {
                    return true;
                }
                let meeting = Meeting {
                    harness,
                    theirs,
                    pack: &pack.id,
                    is_whole: recipe.plugin.is_some(),
                    has_code: brings_code(recipe),
                };
                if meeting.ours_wins() {
                    additions.replaced.push(theirs.key.clone());
                } else if !adopted.plugins.contains(&theirs.key) {
                    // Of an adopted one, the user was told that it goes on serving.
                    journal.warn(meeting.outcome());
                }
                additions.notes.push(meeting.outcome());
                meeting.ours_wins()
            });
        }
    }
}

fn brings_code(recipe: &Recipe) -> bool {
    recipe.allow_code && recipe.plugin.as_ref().is_some_and(|plugin| plugin.is_on)
}

/// What becomes of each installed plugin that has a name of this pack's, once all of the pack is on.
pub fn foreseen(home: &Home, scope: &Scope, pack: &str, survey: &Survey, allows_code: bool) -> Vec<String> {
    let is_whole = survey.is_whole;
    let mut names: Vec<_> =
        survey.plugins.iter().flat_map(|plugin| [plugin.name.clone(), plain_name(&plugin.name)]).collect();
    names.extend((!is_whole).then(|| pack.to_owned()));
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    let mut outcomes = Vec::new();
    for harness in Harness::all() {
        let installed = harness.installed(home, &harness.config_dir(home), scope, Some(&names));
        outcomes.extend(installed.as_ref().err().map(crate::error::one_line));
        for theirs in installed.iter().flatten().filter(|it| it.is_on) {
            outcomes.push(
                Meeting { harness, theirs, pack, is_whole, has_code: is_whole && allows_code }.outcome(),
            );
        }
    }
    outcomes
}

struct Meeting<'a> {
    harness: Harness,
    theirs: &'a Installed,
    pack: &'a str,
    is_whole: bool,
    /// Whether ours comes with its hooks and servers.
    has_code: bool,
}

impl Meeting<'_> {
    fn ours_wins(&self) -> bool {
        self.has_every_part() && self.theirs.extras.is_none()
    }

    fn has_every_part(&self) -> bool {
        (self.has_code || !self.theirs.has_code) && (self.is_whole || !self.theirs.has_prompts)
    }

    fn outcome(&self) -> String {
        let Self { harness, theirs: Installed { name, key, .. }, pack, .. } = self;
        let title = harness.facts().title;
        if self.ours_wins() {
            return format!(
                "in {title}, {name} of pack {pack} takes the place of your installed {key} wherever it is on"
            );
        }
        let (parts, step) = match &self.theirs.extras {
            Some(Extras { what, next_step }) if self.has_every_part() => {
                return format!(
                    "in {title}, your installed {key} stays and {name} of pack {pack} is left out, as that lacks its {what}; to replace it, {next_step}"
                );
            }
            _ if self.is_whole => (
                "hooks or servers",
                format!("turn on the whole plugin and run pan skills pack allow-code {pack}"),
            ),
            _ => ("other parts", format!("run pan skills pack update {pack} --whole")),
        };
        format!(
            "in {title}, your installed {key} stays and {name} of pack {pack} is left out, as that would stop its {parts}; to replace it, {step}"
        )
    }
}
