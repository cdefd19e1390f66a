//! The one cost model: the tokens that a harness spends in every conversation, by its own [`Bill`].

use std::cmp::Reverse;

use anyhow::Result;
use indexmap::IndexMap;
use serde::Serialize;

use super::rows::{Owner, skill_file};
use super::{Row, Rows};
use crate::context::delivery::Received;
use crate::harness::Harness;
use crate::harness::cost::{Bill, CHARACTERS_PER_TOKEN, Entry, Limit, Route, Site};
use crate::home::Home;
use crate::model::{Mount, Skill};
use crate::resolve::Agent;
use crate::scope::Scope;
use crate::skill::Blurb;
use crate::text::{counted, estimate_tokens};
use crate::workspace::Workspace;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Cost {
    pub harness: Harness,
    pub tokens: usize,
    /// Those that want the most come first.
    pub shares: Vec<Share>,
    /// The tokens that skills may take before descriptions are cut, and would take in full.
    pub room: Option<usize>,
    pub wanted: Option<usize>,
    pub overflow: Option<Overflow>,
}

#[derive(Debug, Serialize)]
pub struct Share {
    /// `pack`, `installed`, `native`, `context`, or `list` for the words around the list.
    pub kind: &'static str,
    pub name: String,
    pub tokens: usize,
    /// What it would take if nothing were cut.
    pub wanted: usize,
    /// How many of its skills lose their description.
    pub dropped: usize,
}

#[derive(Debug, Serialize)]
pub struct Overflow {
    pub dropped: usize,
    pub message: String,
    pub fix: String,
}

/// Of one row, in tokens.
#[derive(Clone, Copy)]
struct Price {
    paid: usize,
    in_full: usize,
    is_cut: bool,
}

impl Rows {
    /// What `agent` pays in all. The rows that speak of its harness get their own figures too.
    pub(super) fn price(
        &mut self,
        workspace: &Workspace<'_>,
        agent: &Agent,
        layers: &[Received],
    ) -> Result<Cost> {
        let harness = agent.harness;
        let site =
            Site { home: &workspace.settings.home, config_dir: &agent.config_dir, scope: &workspace.scope };
        let speaks_of_it = |row: &Row| row.state.harness == Some(harness);

        let on: Vec<_> = self.with_owners().filter(|(row, _)| row.reaches(harness)).collect();
        let bill = harness.bill(&site, &entries(&on, harness))?;
        let prices_on = prices(&bill);
        let cost = Cost::of(harness, shares(&on, &prices_on), layers, bill);

        let off: Vec<_> =
            self.with_owners().filter(|(row, _)| speaks_of_it(row) && !row.reaches(harness)).collect();
        let prices_off =
            if off.is_empty() { Vec::new() } else { prices(&harness.bill(&site, &entries(&off, harness))?) };

        for (row, price) in self.iter_mut().filter(|row| row.reaches(harness)).zip(prices_on) {
            if speaks_of_it(row) {
                (row.tokens, row.tokens_in_full) = (price.paid, price.in_full);
            }
        }
        for (row, price) in
            self.iter_mut().filter(|row| speaks_of_it(row) && !row.reaches(harness)).zip(prices_off)
        {
            (row.tokens, row.tokens_in_full) = (price.in_full, price.in_full);
        }
        for pack in &mut self.packs {
            pack.tokens = pack.enabled().map(|row| row.tokens).sum();
        }
        Ok(cost)
    }
}

/// What each of these documents would cost in full, in the harness that reports speak of first.
pub fn estimate(home: &Home, documents: &[Skill]) -> Result<Vec<usize>> {
    let (harness, mount) = (Harness::usual(home), Mount::sample(home));
    let place = |it: &Skill| (it.listed_as(), skill_file(&mount.plugin(it.owner()), it.short_name()));
    let places: Vec<_> = documents.iter().map(place).collect();
    let entries = documents.iter().zip(&places).map(|(document, (name, file))| Entry {
        name,
        kind: document.kind,
        route: Route::Mounted,
        blurb: &document.blurb,
        file,
    });

    // With no settings, since no pack is added for one project or one state of those.
    let scope = Scope { dir: mount.dir.clone(), ..Scope::default() };
    let site = Site { home, config_dir: &mount.dir, scope: &scope };
    let bill = harness.bill(&site, &entries.collect::<Vec<_>>())?;
    Ok(prices(&bill).into_iter().map(|price| price.in_full).collect())
}

fn entries<'a>(rows: &[(&'a Row, Owner<'_>)], harness: Harness) -> Vec<Entry<'a>> {
    let entry = |&(row, owner): &(&'a Row, Owner<'_>)| {
        let route = match owner {
            Owner::Native => Route::Native,
            Owner::Pack(_) => Route::Mounted,
            Owner::Installed(_) => Route::Installed,
        };
        Entry {
            name: &row.listed_as,
            kind: row.kind,
            route,
            blurb: if row.state.toggle_in(harness).manual { Blurb::MANUAL } else { &row.blurb },
            file: row.file_for(harness).unwrap_or("".into()),
        }
    };
    rows.iter().map(entry).collect()
}

fn prices(Bill { lines, limit, .. }: &Bill) -> Vec<Price> {
    let uncut = |line: &usize| Price { paid: tokens(*line), in_full: tokens(*line), is_cut: false };
    let mut prices: Vec<_> = lines.iter().map(uncut).collect();
    for &(position, lost) in limit.iter().flat_map(|limit| &limit.cut) {
        prices[position].in_full = tokens(lines[position] + lost);
        prices[position].is_cut = true;
    }
    prices
}

fn shares(rows: &[(&Row, Owner<'_>)], prices: &[Price]) -> Vec<Share> {
    let mut by_owner = IndexMap::new();
    for ((_, owner), price) in rows.iter().zip(prices) {
        let (kind, name) = owner.id();
        let share = by_owner.entry((kind, name)).or_insert_with(|| Share::uncut(kind, name, 0));
        share.tokens += price.paid;
        share.wanted += price.in_full;
        share.dropped += usize::from(price.is_cut);
    }
    by_owner.into_values().collect()
}

impl Share {
    fn uncut(kind: &'static str, name: &str, tokens: usize) -> Self {
        Self { kind, name: name.to_owned(), tokens, wanted: tokens, dropped: 0 }
    }
}

impl Cost {
    fn of(
        harness: Harness,
        mut shares: Vec<Share>,
        layers: &[Received],
        Bill { shared, limit, .. }: Bill,
    ) -> Self {
        let context = layers.iter().map(|layer| estimate_tokens(&layer.text)).sum();
        shares.push(Share::uncut("context", "context", context));
        shares.push(Share::uncut("list", "the list itself", tokens(shared)));
        shares.retain(|share| share.wanted > 0);
        shares.sort_by_key(|share| Reverse(share.wanted));

        let overflowing = limit.as_ref().filter(|limit| !limit.cut.is_empty());
        Self {
            harness,
            tokens: shares.iter().map(|share| share.tokens).sum(),
            room: limit.as_ref().map(|limit| tokens(limit.room)),
            wanted: limit.as_ref().map(|limit| tokens(limit.wanted)),
            overflow: overflowing.map(|limit| Overflow::of(harness, limit, &shares)),
            shares,
        }
    }

    /// For a harness whose settings cannot be read.
    pub(super) fn unknown(harness: Harness) -> Self {
        Self { harness, tokens: 0, shares: Vec::new(), room: None, wanted: None, overflow: None }
    }
}

impl Overflow {
    fn of(harness: Harness, limit: &Limit, shares: &[Share]) -> Self {
        let (title, dropped) = (harness.facts().title, limit.cut.len());
        let mut losers: Vec<_> = shares.iter().filter(|share| share.dropped > 0).collect();
        losers.sort_by_key(|share| Reverse(share.dropped));
        let losers: Vec<_> =
            losers.iter().take(3).map(|it| format!("{} of {}", it.dropped, it.name)).collect();
        let largest = shares.iter().filter(|share| !matches!(share.kind, "context" | "list")).take(2);
        let largest: Vec<_> =
            largest.map(|share| format!("{} (about {} tokens)", share.name, share.wanted)).collect();
        let pack = shares.iter().find(|share| share.kind == "pack");
        let manual =
            pack.map(|it| format!("keep some for you to type with pan on {}/SKILL --manual, ", it.name));
        let manual = manual.unwrap_or_default();

        Self {
            dropped,
            message: format!(
                "{title} will drop or cut about {} ({}), and seldom pick those skills",
                counted(dropped, "description"),
                losers.join(", ")
            ),
            fix: format!("turn off some of {}, {manual}or {}", largest.join(" or "), limit.remedy),
        }
    }
}

fn tokens(characters: usize) -> usize {
    characters.div_ceil(CHARACTERS_PER_TOKEN)
}
