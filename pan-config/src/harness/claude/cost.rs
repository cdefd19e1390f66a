//! Claude Code lists skills and commands within a share of the context window, and agents without limit.
//!
//! Past that share it keeps every name, and gives out descriptions for as long as they fit.

use super::settings::{Session, Settings};
use super::usage;
use crate::harness::cost::{Bill, Entry, Limit, Route, Site, length};
use crate::model::PartKind;
use crate::sys::env;

const DEFAULT_SHARE: f64 = 0.01;
const LONGEST_DESCRIPTION: usize = 1536;
/// What its own bundled skills take of the share, and never give up.
const BUNDLED: usize = 6300;
const BUNDLED_WHEN_DISABLED: usize = 275;
/// These have 200,000 tokens unless `[1m]` follows, at four characters each. Later ones have a million, at three.
const EARLIER_MODELS: [&str; 7] =
    ["haiku", "claude-3", "sonnet-4", "opus-4-0", "opus-4-1", "opus-4-5", "opus-4-6"];

pub fn bill(site: &Site<'_>, entries: &[Entry<'_>]) -> anyhow::Result<Bill> {
    let settings = Settings::load(site.config_dir, Some(Session::of(site.scope)))?;
    let mut lines = vec![0; entries.len()];
    let mut described = Vec::new();
    for (position, entry) in entries.iter().enumerate() {
        if entry.kind == PartKind::Agent {
            let tools = entry.blurb.tools.as_deref().unwrap_or("All tools");
            lines[position] = length(entry.name) + length(&entry.blurb.description) + length(tools) + 15;
        } else if let Some(description) = description(entry, &settings) {
            lines[position] = length(entry.name) + 3;
            described.push((position, description));
        }
    }
    let usage = usage::read(site.home, site.config_dir).unwrap_or_default();
    let score = |position: usize| usage.get(entries[position].name).map_or(0.0, usage::Record::score);
    let place = |position: usize| {
        (entries[position].route != Route::Native, entries[position].kind != PartKind::Command)
    };
    described.sort_by(|(a, _), (b, _)| score(*b).total_cmp(&score(*a)).then(place(*a).cmp(&place(*b))));

    let bundled =
        if settings.get(&["disableBundledSkills"]) == true { BUNDLED_WHEN_DISABLED } else { BUNDLED };
    let fixed_budget = variable(&settings, "SLASH_COMMAND_TOOL_CHAR_BUDGET").and_then(|it| it.parse().ok());
    let share = settings.get(&["skillListingBudgetFraction"]).as_f64().unwrap_or(DEFAULT_SHARE);
    let room = fixed_budget.unwrap_or((window(&settings) * share) as usize).saturating_sub(bundled);
    let mut used: usize = described.iter().map(|(position, _)| lines[*position]).sum();
    let wanted = used + described.iter().map(|(_, description)| description).sum::<usize>();
    let mut cut = Vec::new();
    for (position, description) in described.into_iter().filter(|(_, description)| *description > 0) {
        if used + description <= room {
            used += description;
            lines[position] += description;
        } else {
            cut.push((position, description));
        }
    }
    let needed = wanted + bundled + 500;
    let remedy = match fixed_budget {
        Some(_) => format!("raise SLASH_COMMAND_TOOL_CHAR_BUDGET to {}", needed.next_multiple_of(1000)),
        None => {
            let share = (needed as f64 / window(&settings) * 100.0).ceil() / 100.0;
            format!("set \"skillListingBudgetFraction\": {share} in {}/settings.json", site.config_dir)
        }
    };
    Ok(Bill { lines, shared: 0, limit: Some(Limit { room, wanted, cut, remedy }) })
}

/// What its description would add to its line. `None` if it has no line.
fn description(Entry { name, kind, route, blurb, .. }: &Entry<'_>, settings: &Settings) -> Option<usize> {
    let is_native = *route == Route::Native;
    let is_withheld =
        if is_native { blurb.is_conditional } else { !blurb.is_own && blurb.when_to_use.is_none() };
    if *kind == PartKind::Style || blurb.is_manual_only || is_withheld {
        return None;
    }
    match settings.get(&["skillOverrides", name]).as_str().filter(|_| is_native) {
        Some("off" | "user-invocable-only") => None,
        Some("name-only") => Some(0),
        _ => {
            let longest = settings
                .get(&["skillListingMaxDescChars"])
                .as_u64()
                .map_or(LONGEST_DESCRIPTION, |it| it as usize);
            let occasion = blurb.when_to_use.as_deref().map_or(0, |text| length(text) + 3);
            Some((length(&blurb.description) + occasion).min(longest) + 2)
        }
    }
}

/// The model's context window, in characters.
fn window(settings: &Settings) -> f64 {
    let chosen = variable(settings, "ANTHROPIC_MODEL");
    let model = chosen.as_deref().or(settings.get(&["model"]).as_str()).unwrap_or_default();
    let is_earlier = EARLIER_MODELS.iter().any(|earlier| model.contains(earlier));
    let is_capped =
        variable(settings, "CLAUDE_CODE_DISABLE_1M_CONTEXT").is_some_and(|it| it == "1" || it == "true");
    let tokens = if is_capped || (is_earlier && !model.ends_with("[1m]")) { 200_000.0 } else { 1_000_000.0 };
    tokens * if is_earlier { 4.0 } else { 3.0 }
}

fn variable(settings: &Settings, name: &str) -> Option<String> {
    let in_settings = settings.get(&["env", name]);
    let in_settings =
        in_settings.as_str().map(Into::into).or(in_settings.as_number().map(ToString::to_string));
    in_settings.or_else(|| env::variable(name))
}
