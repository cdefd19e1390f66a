//! The one place where what a special pack contributes is held against what the harness can take.

use anyhow::{Result, bail};

use super::select::Selected;
use crate::error::{hint_of, one_line};
use crate::harness::{Feature, Harness};
use crate::model::{Contribution, Journal};
use crate::special::{self, Facts, LaunchView};
use crate::text::enumerated;

pub struct Admission<'a> {
    launch: LaunchView<'a>,
    pub contributions: Vec<Contribution>,
    pub summaries: Vec<(&'static Facts, String)>,
}

impl<'a> Admission<'a> {
    pub fn new(launch: LaunchView<'a>) -> Self {
        Self { launch, contributions: Vec::new(), summaries: Vec::new() }
    }

    /// Asks the special packs that `is_due` picks. One that fails loses its place in `packs`.
    pub fn ask(&mut self, is_due: fn(&Facts) -> bool, packs: &mut Vec<Selected<'_>>, journal: &mut Journal) {
        for integration in special::ALL.iter().filter(|integration| is_due(integration.facts())) {
            let facts = integration.facts();
            let is_its =
                |pack: &Selected<'_>| pack.entry.is_some() && facts.owns(&pack.id, Some(pack.adapter));
            let pack = packs.iter().find(|pack| is_its(pack)).and_then(|pack| pack.entry);
            let launch = LaunchView { pack, ..self.launch };
            match require(facts, &launch).and_then(|()| integration.contribute(&launch, journal)) {
                Ok(None) => {}
                Ok(Some(contribution)) => {
                    self.summaries.push((facts, contribution.summary.clone()));
                    self.contributions.push(fitted(contribution, launch.harness));
                }
                Err(why) => {
                    let (title, id) = (facts.title, facts.known.id);
                    let hint = hint_of(&why).map(|hint| format!("; {hint}")).unwrap_or_default();
                    journal
                        .warn(format!("{title} is on but {why:#}; {id} skills and hooks not applied{hint}"));
                    self.summaries.push((facts, format!("not applied: {}", one_line(&why))));
                    packs.retain(|pack| !is_its(pack));
                }
            }
        }
    }
}

fn require(facts: &Facts, launch: &LaunchView<'_>) -> Result<()> {
    let is_able = |harness: &Harness| facts.needs.iter().all(|feature| harness.takes(*feature));
    if launch.pack.is_some() && !is_able(&launch.harness) {
        let able = Harness::all().filter(is_able).map(|harness| harness.facts().title);
        bail!("supports {} launches only", enumerated(able, "and"));
    }
    Ok(())
}

/// Without the parts that it can do without, and that `harness` cannot take.
fn fitted(mut contribution: Contribution, harness: Harness) -> Contribution {
    if !harness.takes(Feature::DenyRules) {
        contribution.denied_commands.clear();
    }
    if !harness.takes(Feature::LaunchHooks) {
        contribution.hooks.clear();
        contribution.session_env.clear();
    }
    contribution
}
