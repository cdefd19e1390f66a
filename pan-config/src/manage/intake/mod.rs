//! All that reaches each harness in one place: what it costs, and what comes twice or is missed.

mod calls;
mod cost;
mod duplicates;

use std::collections::HashSet;

use anyhow::Result;
pub use calls::Call;
use camino::Utf8PathBuf;
pub use cost::{Cost, Overflow};
pub use duplicates::Duplicate;

use super::listing::{InstalledRow, Listing, PackRow, SkillRow};
use crate::harness::{Harness, native};
use crate::home::Home;
use crate::launch::{Decided, Launch, Options};
use crate::model::{Journal, Mount};
use crate::scope::Scope;
use crate::skill::SKILL_FILE;

pub struct Intake {
    /// In the order of [`Harness::ALL`].
    pub costs: Vec<Cost>,
    pub duplicates: Vec<Duplicate>,
    /// What the launches say about single plugins.
    pub notes: Vec<String>,
}

/// A skill, command or agent that one harness gets.
struct Arrival<'a> {
    row: &'a SkillRow,
    owner: Owner<'a>,
    file: Utf8PathBuf,
}

#[derive(Clone, Copy)]
enum Owner<'a> {
    Native,
    Pack(&'a PackRow),
    Installed(&'a InstalledRow),
}

impl Intake {
    pub fn of(home: &Home, scope: &Scope, listing: &Listing) -> Self {
        let (options, mut pairs) = (Options::default(), duplicates::Pairs::default());
        let (mut costs, mut notes) = (Vec::new(), Vec::new());
        let in_use: Vec<_> = Harness::in_use(home).collect();
        for harness in Harness::all() {
            let launch = Launch::preview(home, &options, harness, &scope.dir);
            let decided = launch.decide_in(Ok(scope.clone()), &mut Journal::dry());
            let arrivals = arrivals(&launch, &decided, listing);
            costs.push(Cost::of(&launch, &decided, &arrivals));
            if in_use.contains(&harness) {
                pairs.find_among(&arrivals, harness);
                notes.extend(decided.additions.notes);
            }
        }
        Self { costs, duplicates: pairs.into_duplicates(scope), notes }
    }

    pub fn at(home: &Home, scope: &Scope) -> Result<Self> {
        Ok(Self::of(home, scope, &Listing::of(home, scope)?))
    }
}

impl<'a> Owner<'a> {
    fn name(self) -> &'a str {
        match self {
            Self::Native => "native skills",
            Self::Pack(pack) => &pack.id,
            Self::Installed(plugin) => &plugin.name,
        }
    }

    fn kind(self) -> &'static str {
        match self {
            Self::Native => "native",
            Self::Pack(_) => "pack",
            Self::Installed(_) => "installed",
        }
    }

    fn id(self) -> (&'static str, &'a str) {
        (self.kind(), self.name())
    }
}

/// In the order in which a harness comes across them.
fn arrivals<'a>(launch: &Launch<'_>, decided: &Decided, listing: &'a Listing) -> Vec<Arrival<'a>> {
    let (additions, mut arrivals) = (&decided.additions, Vec::new());
    let mut seen = native::seen_by(launch.home, &additions.scope, launch.harness, &launch.config_dir);
    for row in listing.native.iter().filter(|row| !additions.hidden_skills.contains(&row.name)) {
        arrivals.extend(seen.remove(&row.name).map(|file| Arrival { row, owner: Owner::Native, file }));
    }
    let file_in =
        |plugin: Utf8PathBuf, row: &SkillRow| plugin.join("skills").join(row.short_name()).join(SKILL_FILE);
    for pack in &listing.packs {
        let report = additions.packs.iter().filter(|report| report.id == pack.id);
        let mounted: HashSet<_> = report.flat_map(|report| &report.skills).collect();
        for row in pack.skills.iter().filter(|row| mounted.contains(&row.key)) {
            let unit = row.listed_as.split(':').next().unwrap_or_default();
            let plugin = additions.mount.as_ref().map(|mount| Mount::plugin(mount, unit)).unwrap_or_default();
            arrivals.push(Arrival { row, owner: Owner::Pack(pack), file: file_in(plugin, row) });
        }
    }
    let is_there = |it: &&InstalledRow| {
        it.harness == launch.harness && it.decision.enabled && !additions.replaced.contains(&it.name)
    };
    for plugin in listing.installed.iter().filter(is_there) {
        let arrival =
            |row| Arrival { row, owner: Owner::Installed(plugin), file: file_in(plugin.dir.clone(), row) };
        arrivals.extend(plugin.skills.iter().map(arrival));
    }
    arrivals
}
