//! The tokens that one harness spends in every conversation, and on what.

use std::cmp::Reverse;

use indexmap::IndexMap;
use serde::Serialize;

use super::{Arrival, Owner};
use crate::harness::Harness;
use crate::harness::cost::{Bill, CHARACTERS_PER_TOKEN, Entry, Limit, Route, Site};
use crate::launch::{Decided, Launch};
use crate::text::{counted, estimate_tokens};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Cost {
    pub harness: Harness,
    pub tokens: usize,
    /// The largest first.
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
    /// How many of its skills lose their description.
    pub dropped: usize,
}

#[derive(Debug, Serialize)]
pub struct Overflow {
    pub dropped: usize,
    pub message: String,
    pub fix: String,
}

impl Cost {
    pub(super) fn of(launch: &Launch<'_>, decided: &Decided, arrivals: &[Arrival<'_>]) -> Self {
        let site =
            Site { home: launch.home, config_dir: &launch.config_dir, scope: &decided.additions.scope };
        let Bill { lines, shared, limit } = launch
            .harness
            .bill(&site, &arrivals.iter().map(entry).collect::<Vec<_>>())
            .unwrap_or(Bill { lines: vec![0; arrivals.len()], shared: 0, limit: None });
        let mut by_owner = IndexMap::<_, (usize, usize)>::new();
        for (arrival, line) in arrivals.iter().zip(lines) {
            by_owner.entry(arrival.owner.id()).or_default().0 += line;
        }
        for position in limit.iter().flat_map(|limit| &limit.cut) {
            by_owner[&arrivals[*position].owner.id()].1 += 1;
        }
        let share =
            |(kind, name): (_, &str), tokens, dropped| Share { kind, name: name.to_owned(), tokens, dropped };
        let mut shares: Vec<_> =
            by_owner.into_iter().map(|(id, (size, dropped))| share(id, tokens(size), dropped)).collect();
        let context = decided.layers.iter().map(|layer| estimate_tokens(&layer.text)).sum();
        shares.extend([
            share(("context", "context"), context, 0),
            share(("list", "the list itself"), tokens(shared), 0),
        ]);
        shares.retain(|share| share.tokens + share.dropped > 0);
        shares.sort_by_key(|share| Reverse(share.tokens));
        Self {
            harness: launch.harness,
            tokens: shares.iter().map(|share| share.tokens).sum(),
            room: limit.as_ref().map(|limit| tokens(limit.room)),
            wanted: limit.as_ref().map(|limit| tokens(limit.wanted)),
            overflow: limit
                .filter(|limit| !limit.cut.is_empty())
                .map(|it| Overflow::of(launch.harness, &it, &shares)),
            shares,
        }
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
            largest.map(|share| format!("{} (about {} tokens)", share.name, share.tokens)).collect();
        Self {
            dropped,
            message: format!(
                "{title} will drop or cut about {} ({}), and seldom pick those skills",
                counted(dropped, "description"),
                losers.join(", ")
            ),
            fix: format!("turn off some of {}, or {}", largest.join(" or "), limit.remedy),
        }
    }
}

fn entry<'a>(Arrival { row, owner, file }: &Arrival<'a>) -> Entry<'a> {
    let route = match owner {
        Owner::Native => Route::Native,
        Owner::Pack(_) => Route::Mounted,
        Owner::Installed(_) => Route::Installed,
    };
    Entry { name: &row.listed_as, kind: row.kind, route, blurb: &row.blurb, file: file.clone() }
}

fn tokens(characters: usize) -> usize {
    characters.div_ceil(CHARACTERS_PER_TOKEN)
}
