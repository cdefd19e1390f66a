//! Codex lists skills by name and directory, within a share of the context window, and agents as roles.
//!
//! It sends descriptions only if told to. Past its share it shortens them all to one length.

use std::collections::HashSet;

use anyhow::Result;
use toml_edit::Item;

use super::settings::{CodexSettings, Invoked};
use crate::harness::cost::{Bill, CHARACTERS_PER_TOKEN, Entry, Limit, Route, Site, length};
use crate::model::PartKind;
use crate::names::path::{leaf, parent};

/// In tokens. The first is 2% of the default model's window.
const DEFAULT_BUDGET: usize = 5440;
const LARGEST_BUDGET: usize = 10_000;
const LONGEST_DESCRIPTION: usize = 1024;
/// What its own system skills take of the budget, and their descriptions on top of that.
const SYSTEM_NAMES: usize = 200;
const SYSTEM_DESCRIPTIONS: usize = 1530;
/// With the first role comes the explanation of roles.
const ABOUT_ROLES: usize = 2270;

pub fn bill(site: &Site<'_>, entries: &[Entry<'_>]) -> Result<Bill> {
    let settings = CodexSettings::load(site.config_dir, site.scope, Invoked::default())?;
    let is_off = |keys| settings.get(keys).and_then(Item::as_bool) == Some(false);
    let (lists_skills, describes) =
        (!is_off(&["skills", "include_instructions"]), is_off(&["features", "omit_skill_descriptions"]));
    let (mut lines, mut shared) = (vec![0; entries.len()], 0);
    let (mut listed, mut roots) = (Vec::new(), HashSet::new());
    for (position, entry) in entries.iter().enumerate() {
        let description = length(&entry.blurb.description);
        if entry.kind == PartKind::Agent && entry.route == Route::Mounted {
            (lines[position], shared) = (length(entry.name) + description + 7, ABOUT_ROLES);
        } else if lists_skills && is_listed(entry) {
            let dir = parent(entry.file.as_str());
            lines[position] = length(entry.name) + length(leaf(dir)) + 25;
            roots.insert(parent(dir));
            listed.push((position, if describes { description.min(LONGEST_DESCRIPTION) + 1 } else { 0 }));
        }
    }
    let of_roots: usize = roots.iter().map(|root| root.len() + 12).sum();
    let of_system = SYSTEM_NAMES + if describes { SYSTEM_DESCRIPTIONS } else { 0 };
    let room = (budget(&settings) * CHARACTERS_PER_TOKEN).saturating_sub(of_system + of_roots);
    let bare: usize = listed.iter().map(|(position, _)| lines[*position]).sum();
    let up_to = |longest: usize| bare + listed.iter().map(|(_, it)| longest.min(*it)).sum::<usize>();
    let longest =
        Vec::from_iter(1..=LONGEST_DESCRIPTION + 1).partition_point(|longest| up_to(*longest) <= room);
    let (wanted, mut used, mut cut) = (up_to(usize::MAX), 0, Vec::new());
    for &(position, description) in &listed {
        let in_full = lines[position] + description;
        used += lines[position] + description.min(longest);
        lines[position] = if used > room { 0 } else { lines[position] + description.min(longest) };
        cut.extend((lines[position] < in_full).then(|| (position, in_full - lines[position])));
    }
    let needed = (wanted + of_system + of_roots).div_ceil(CHARACTERS_PER_TOKEN).next_multiple_of(500);
    let setting = match needed {
        ..=LARGEST_BUDGET => format!("skills.max_context_tokens = {needed}"),
        _ if describes => "features.omit_skill_descriptions = true".into(),
        _ => format!("skills.max_context_tokens = {LARGEST_BUDGET}, its most,"),
    };
    let remedy = format!("set {setting} in {}/config.toml", site.config_dir);
    Ok(Bill { lines, shared: shared + of_roots, limit: Some(Limit { room, wanted, cut, remedy }) })
}

fn is_listed(Entry { kind, route, blurb, file, .. }: &Entry<'_>) -> bool {
    let is_mounted = *route == Route::Mounted;
    let is_skill = *kind == PartKind::Skill || (is_mounted && *kind == PartKind::Command);
    let is_manual_only = blurb.declines_implicit_use || (is_mounted && blurb.is_manual_only);
    is_skill && !is_manual_only && (is_mounted || blurb.is_own) && !file.as_str().contains("/.system/")
}

fn budget(settings: &CodexSettings<'_>) -> usize {
    let number = |keys| usize::try_from(settings.get(keys)?.as_integer()?).ok();
    let of_window = || Some(number(&["model_context_window"])? / 50);
    number(&["skills", "max_context_tokens"]).or_else(of_window).unwrap_or(DEFAULT_BUDGET).min(LARGEST_BUDGET)
}
