//! Skills that reach a harness by two routes, and the command that closes one.

use std::collections::BTreeMap;

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use super::rows::Owner;
use super::{Row, Rows};
use crate::harness::Harness;
use crate::scope::Scope;
use crate::state::Level;
use crate::text::shell_word;

/// Two versions of a skill share most of their description. Two skills that are both called `review` do not.
const LEAST_SIMILARITY: f64 = 0.7;

#[derive(Debug, Serialize)]
pub struct Duplicate {
    pub skills: Vec<String>,
    pub from: [String; 2],
    pub harnesses: Vec<Harness>,
    pub command: String,
}

/// By their two owners, in the order of arrival.
#[derive(Default)]
pub(super) struct Pairs<'a>(IndexMap<[(&'static str, &'a str); 2], Pair<'a>>);

type Owned<'a> = (&'a Row, Owner<'a>);
struct Pair<'a> {
    owners: [Owner<'a>; 2],
    rows: BTreeMap<&'a str, [&'a Row; 2]>,
    harnesses: Vec<Harness>,
}

impl<'a> Pairs<'a> {
    pub fn among(rows: &'a Rows, harnesses: &[Harness]) -> Self {
        let mut pairs = Self::default();
        for &harness in harnesses {
            let mut earlier = BTreeMap::<_, Vec<_>>::new();
            for second in rows.with_owners().filter(|(row, _)| row.reaches(harness)) {
                let namesakes = earlier.entry((second.0.kind, second.0.short_name())).or_default();
                if let Some(first) = namesakes.iter().find(|first| is_same_skill(**first, second)) {
                    pairs.add(*first, second, harness);
                }
                namesakes.push(second);
            }
        }
        pairs
    }

    fn add(&mut self, (first, of_first): Owned<'a>, (second, of_second): Owned<'a>, harness: Harness) {
        let owners = [of_first, of_second];
        let new = || Pair { owners, rows: BTreeMap::new(), harnesses: Vec::new() };
        let pair = self.0.entry(owners.map(Owner::id)).or_insert_with(new);
        pair.rows.insert(&second.name, [first, second]);
        if !pair.harnesses.contains(&harness) {
            pair.harnesses.push(harness);
        }
    }

    pub fn into_duplicates(self, scope: &Scope) -> Vec<Duplicate> {
        let duplicate = |pair: Pair<'_>| Duplicate {
            skills: pair.rows.values().map(|[row, _]| row.short_name().to_owned()).collect(),
            from: pair.owners.map(|owner| match owner {
                Owner::Native => "your own skills".into(),
                Owner::Pack(pack) => format!("pack {}", pack.id),
                Owner::Installed(plugin) => format!("the installed {}", plugin.name),
            }),
            command: pair.command(scope),
            harnesses: pair.harnesses,
        };
        self.0.into_values().map(duplicate).collect()
    }
}

fn is_same_skill((a, of_a): Owned<'_>, (b, of_b): Owned<'_>) -> bool {
    match (of_a, of_b) {
        (a, b) if a.id() == b.id() => false,
        (Owner::Pack(a), Owner::Pack(b))
            if a.url.as_ref().zip(b.url.as_ref()).is_some_and(|(a, b)| a.is_same_repository(b)) =>
        {
            true
        }
        _ => strsim::sorensen_dice(a.blurb.summary(), b.blurb.summary()) >= LEAST_SIMILARITY,
    }
}

impl Pair<'_> {
    /// It switches off the side that loses nothing by it, and of two such the one that is not pinned.
    fn command(&self, scope: &Scope) -> String {
        let is_covered = |all: usize| self.rows.len() >= all;
        let names = |side: usize| self.rows.values().map(|rows| rows[side].name.as_str()).collect();
        let of_pack = |side| match self.owners[side] {
            Owner::Pack(pack)
                if !pack.is_whole && is_covered(pack.enabled().count()) && pack.decision.enabled =>
            {
                IndexSet::from([&*pack.id])
            }
            _ => names(side),
        };
        let (side, targets): (usize, IndexSet<&str>) = match self.owners {
            [_, Owner::Installed(it)] if is_covered(it.skills.len()) && !it.has_code => {
                (1, [&*it.target].into())
            }
            [Owner::Installed(it), _] if is_covered(it.skills.len()) && !it.has_code => {
                (0, [&*it.target].into())
            }
            [Owner::Installed(_), Owner::Installed(it)] => (1, [&*it.target].into()),
            [Owner::Native, _] => (0, names(0)),
            [_, Owner::Installed(_)] => (0, of_pack(0)),
            _ => (1, of_pack(1)),
        };
        let level = self.rows.values().filter_map(|rows| rows[side].state.toggle.turned_on_at()).min();
        let flag = match (level, &scope.project) {
            (Some(Level::Worktree | Level::Issue), _) => " --worktree",
            (_, Some(_)) => "",
            (_, None) => " --global",
        };
        format!("pan off {}{flag}", targets.iter().map(|name| shell_word(name)).collect::<Vec<_>>().join(" "))
    }
}
