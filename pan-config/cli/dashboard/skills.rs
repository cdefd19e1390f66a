//! The calls of the Skills page.

use anyhow::Result;
use pan_config::home::Home;
use pan_config::manage::listing::{Listing, skill_text};
use pan_config::manage::set::{Level, Setting};
use pan_config::scope::Scope;
use pan_config::state::Subject;
use pan_config::text::printable_lines;
use serde_json::{Value, json};

use super::api::describe_level;

pub fn list(home: &Home, scope: &Scope) -> Result<Value> {
    let mut listing = Listing::of(home, scope)?;
    // As in the terminal, what a model reads and a person would not see is spelled out.
    let reveal = |text: &mut String| *text = printable_lines(text);
    listing.native.iter_mut().map(|skill| &mut skill.description).for_each(reveal);
    for pack in &mut listing.packs {
        let descriptions = pack.skills.iter_mut().map(|skill| &mut skill.description);
        descriptions.chain(&mut pack.not_applied).chain(&mut pack.license).for_each(reveal);
    }
    Ok(json!({"level": describe_level(scope), "listing": listing}))
}

pub fn text(home: &Home, scope: &Scope, name: &str) -> Result<Value> {
    Ok(json!({"text": printable_lines(&skill_text(home, scope, name)?)}))
}

pub fn switch(home: &Home, scope: &Scope, subject: &Subject, state: Setting) -> Result<Value> {
    let level = Level::narrowest_of(scope.clone());
    level.check(home, subject, state)?;
    Ok(json!({"file": level.store(home, std::slice::from_ref(subject), state)?}))
}
