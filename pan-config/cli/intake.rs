//! What `status`, `doctor` and the switches say about all that reaches an agent.

use anyhow::Result;
use pan_config::home::Home;
use pan_config::manage::intake::{Call, Cost, Duplicate, Intake, Overflow};
use pan_config::manage::listing::Listing;
use pan_config::manage::set::Setting;
use pan_config::scope::Scope;
use pan_config::state::Subject;
use pan_config::text::first_few;

use crate::app::App;
use crate::terminal::{self, DIM};

/// Those of the harnesses that are installed, or of the usual ones if none is.
pub fn relevant<'a>(home: &Home, costs: &'a [Cost]) -> Vec<&'a Cost> {
    let installed: Vec<_> = costs.iter().filter(|cost| cost.harness.program(home).is_some()).collect();
    if installed.is_empty() {
        costs.iter().filter(|cost| cost.harness.facts().is_assumed).collect()
    } else {
        installed
    }
}

pub fn overflows<'a>(home: &Home, costs: &'a [Cost]) -> impl Iterator<Item = &'a Overflow> + use<'a> {
    relevant(home, costs).into_iter().filter_map(|cost| cost.overflow.as_ref())
}

pub fn describe(Duplicate { skills, from: [first, second], .. }: &Duplicate) -> String {
    format!("{}: from {first}, and from {second}", first_few(skills))
}

/// Says what follows in `scope` from switching `subjects`.
pub fn point_out(app: &App, scope: &Scope, subjects: &[Subject], state: Setting) -> Result<()> {
    let listing = Listing::of(&app.home, scope)?;
    if state == Setting::On {
        let Intake { costs, duplicates, .. } = Intake::of(&app.home, scope, &listing);
        overflows(&app.home, &costs)
            .for_each(|Overflow { message, fix, .. }| terminal::warn(format_args!("{message}; {fix}")));
        for duplicate in &duplicates {
            app.out.styled(
                DIM,
                format_args!("Twice: {}. To end that: {}", describe(duplicate), duplicate.command),
            );
        }
    } else if subjects.iter().any(|subject| matches!(subject, Subject::Skill(_))) {
        let is_new = |call: &&Call| subjects.iter().any(|subject| subject.covers(&call.skill));
        for call in Call::unanswered(&app.home, &app.registry_at(scope)?, &listing)?.iter().filter(is_new) {
            app.out.say(format_args!("Note: {call}."));
        }
    }
    Ok(())
}
