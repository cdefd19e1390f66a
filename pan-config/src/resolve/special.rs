//! The one place where what a special pack contributes is held against what the harness can take.

use anyhow::{Result, bail};

use super::{Agent, Outcome, Resolution};
use crate::error::{hint_of, one_line};
use crate::harness::{Feature, Harness};
use crate::model::{Contribution, Journal};
use crate::special::{self, Facts, LaunchView};
use crate::state::{Decision, Levels, Source};
use crate::text::enumerated;
use crate::workspace::{Pack, Workspace};

/// Asks the special packs that `is_due` picks. One that fails is left out.
pub(super) fn ask(
    workspace: &Workspace<'_>,
    agent: &Agent,
    is_due: fn(&Facts) -> bool,
    resolution: &mut Resolution<'_>,
    journal: &mut Journal,
) {
    let agent_dir = agent.name.as_ref().map(|name| workspace.settings.home.agents().join(name));
    let levels = workspace.levels.in_harness(agent.harness.name());
    for integration in special::ALL.iter().filter(|integration| is_due(integration.facts())) {
        let facts = integration.facts();
        let launch = LaunchView {
            scope: &workspace.scope,
            registry: &workspace.registry,
            levels: &levels,
            harness: agent.harness,
            pack: resolution.packs.iter().find(|pack| owns(facts, pack)).and_then(|pack| pack.entry()),
            agent_dir: agent_dir.as_deref(),
            private_home: agent.is_private.then_some(&agent.config_dir),
        };

        match require(facts, &launch).and_then(|()| integration.contribute(&launch, journal)) {
            Ok(None) => {}
            Ok(Some(contribution)) => {
                hide_native_skills(facts, &contribution, &levels, resolution);
                journal.notices.extend(contribution.notices.iter().cloned());
                resolution.summaries.push((facts, contribution.summary.clone()));
                resolution.contributions.push(fitted(contribution, agent.harness));
            }
            Err(why) => {
                let (title, id) = (facts.title, facts.known.id);
                let hint = hint_of(&why).map(|hint| format!("; {hint}")).unwrap_or_default();
                let warning = format!("{title} is on but {why:#}; {id} skills and hooks not applied{hint}");
                resolution.summaries.push((facts, format!("not applied: {}", one_line(&why))));
                resolution.leave_out(|plugin| owns(facts, plugin.pack).then(|| warning.clone()));
                journal.warn(warning);
            }
        }
    }
}

fn owns(facts: &Facts, pack: &Pack) -> bool {
    pack.entry().is_some() && facts.owns(&pack.id, pack.choice().ok().map(|choice| choice.index.adapter))
}

fn require(facts: &Facts, launch: &LaunchView<'_>) -> Result<()> {
    let is_able = |harness: &Harness| facts.needs.iter().all(|feature| harness.takes(*feature));
    if launch.pack.is_some() && !is_able(&launch.harness) {
        let able = Harness::all().filter(is_able).map(|harness| harness.facts().title);
        bail!("supports {} launches only", enumerated(able, "and"));
    }
    Ok(())
}

/// They are off by the toggle of the special pack.
fn hide_native_skills(
    facts: &Facts,
    contribution: &Contribution,
    levels: &Levels,
    resolution: &mut Resolution<'_>,
) {
    let source = match levels.pack(facts.known.id).source {
        Source::Own(level) => Source::Pack(level),
        other => other,
    };
    for name in &contribution.hidden_skills {
        resolution.native.insert(name.clone(), Outcome::by(Decision::new(false, source)));
    }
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
