//! `pan skills list`.

use std::collections::HashSet;

use anyhow::Result;
use clap::Args;
use pan_config::harness::Harness;
use pan_config::listing::{InstalledRow, Listing, PackRow, PluginRow, Row, State};
use pan_config::model::{PartKind, tally};
use pan_config::names::IssueId;
use pan_config::scope::{Named, Scope};
use pan_config::text::{counted, has_words};

use crate::app::App;
use crate::terminal::{self, BOLD, Cell, DIM, YELLOW};
use crate::{advice, complete};

const DESCRIPTION_WIDTH: usize = 60;

#[derive(Args)]
#[group(skip)]
pub struct List {
    /// Show only what is on
    #[arg(long)]
    on: bool,
    /// Show only what costs tokens here and was never used, by the harnesses' own records
    #[arg(long)]
    unused: bool,
    /// Unfold the packs and plugins that are off
    #[arg(long, conflicts_with = "on")]
    all: bool,
    /// As this project has it; . is the one around the working directory
    #[arg(long, value_name = "KEY", add = complete::projects())]
    project: Option<String>,
    /// As this issue has it
    #[arg(long, value_name = "ID")]
    issue: Option<IssueId>,
    /// As it is outside every project
    #[arg(long, conflicts_with_all = ["project", "issue"])]
    global: bool,
}

impl List {
    pub fn run(self, app: &App, words: &[String]) -> Result<()> {
        let is_named = self.global || self.project.is_some() || self.issue.is_some();
        let named = Named { project: self.project.clone(), issue: self.issue.clone() };
        let workspace = app.workspace(if is_named { app.named(&named)?.at_home() } else { app.here()? })?;
        let listing = Listing::of(&workspace);
        let rows = &listing.rows;

        listing.warnings.iter().for_each(terminal::warn);
        app.out
            .styled(DIM, format_args!("Levels: {}", levels_of(&workspace.scope, listing.group.as_deref())));

        let mut printer =
            Printer { app, flags: &self, words, knows_usage: listing.knows_usage, has_folded: false };
        printer.native(&rows.native);
        rows.packs.iter().for_each(|pack| printer.pack(pack));
        rows.installed.iter().for_each(|plugin| printer.installed(plugin));

        let listed: Vec<_> = rows.iter().filter(|row| printer.shows(row)).collect();
        if self.unused && !listing.knows_usage {
            app.out.say("No data: no harness here has a record of the skills that were used.");
        } else if rows.packs.is_empty() {
            app.out.say(advice::NO_PACKS_YET);
        } else if printer.is_filtered() && listed.is_empty() {
            app.out.say("No skill, command or agent matches.");
        }
        if printer.has_folded {
            app.out.styled(DIM, "What is off is folded. --all unfolds it, and search words look inside.");
        }
        app.out.json(&listed)
    }
}

struct Printer<'a> {
    app: &'a App,
    flags: &'a List,
    words: &'a [String],
    knows_usage: bool,
    has_folded: bool,
}

impl Printer<'_> {
    fn is_filtered(&self) -> bool {
        self.flags.on || self.flags.unused || !self.words.is_empty()
    }

    fn folds(&self) -> bool {
        !self.flags.all && !self.is_filtered()
    }

    fn matches(&self, name: &str, description: &str, state: &State) -> bool {
        (state.is_on() || !self.flags.on) && has_words(&[name, description], self.words)
    }

    fn shows(&self, row: &Row) -> bool {
        self.matches(&row.name, row.blurb.summary(), &row.state)
            && (!self.flags.unused || self.knows_usage && row.is_unused())
    }

    fn shows_plugin(&self, name: &str, description: &str, state: &State) -> bool {
        !self.flags.unused && self.matches(name, description, state)
    }

    fn heading(&self, title: impl std::fmt::Display) {
        self.app.out.say("");
        self.app.out.styled(BOLD, title);
    }

    fn native(&self, rows: &[Row]) {
        let rows: Vec<_> = rows.iter().filter(|row| self.shows(row)).collect();
        if !rows.is_empty() {
            self.heading("Native skills");
            self.rows(&rows);
        }
    }

    fn pack(&mut self, pack: &PackRow) {
        let plugins: Vec<_> = pack
            .plugins
            .iter()
            .filter(|it| self.shows_plugin(&it.name, &it.description, &it.state))
            .collect();
        let mut rows: Vec<_> = pack.skills.iter().filter(|row| self.shows(row)).collect();
        if self.is_filtered() && plugins.is_empty() && rows.is_empty() {
            return;
        }

        self.heading(format_args!("Pack {}", summary(pack, None)));
        pack.warnings.iter().for_each(|warning| terminal::warn(format_args!("{}: {warning}", pack.id)));

        // A plugin stands for its skills, unless the toggles want some of them.
        let in_use: HashSet<_> =
            pack.skills.iter().filter(|row| row.state.is_wanted()).map(|row| &row.plugin).collect();
        if !self.folds() || !in_use.is_empty() || plugins.iter().any(|plugin| plugin.state.is_wanted()) {
            self.plugins(&plugins);
        }
        if self.folds() {
            rows.retain(|row| in_use.contains(&row.plugin));
            self.has_folded |= rows.len() < pack.skills.len();
        }
        self.rows(&rows);
    }

    fn installed(&mut self, plugin: &InstalledRow) {
        let rows: Vec<_> = plugin.skills.iter().filter(|row| self.shows(row)).collect();
        if rows.is_empty() && !self.shows_plugin(&plugin.name, &plugin.description, &plugin.state) {
            return;
        }

        self.heading(format_args!("Installed {}", installed_summary(plugin)));
        if self.folds() && !plugin.state.is_on() {
            self.has_folded |= !rows.is_empty();
        } else {
            self.rows(&rows);
        }
    }

    fn plugins(&self, plugins: &[&PluginRow]) {
        if !plugins.is_empty() {
            let lines = plugins.iter().map(|plugin| cells(&plugin.name, &plugin.state, &plugin.description));
            self.app.out.table(&["PLUGIN", "STATE", "SOURCE", "DESCRIPTION"], lines);
        }
    }

    fn rows(&self, rows: &[&Row]) {
        let line = |row: &&Row| {
            let kind = (row.kind != PartKind::Skill).then(|| row.kind.singular());
            let tags: String = kind
                .into_iter()
                .chain(row.opt_in.then_some("opt-in"))
                .map(|tag| format!("[{tag}] "))
                .collect();
            let mut cells = cells(&row.name, &row.state, &(tags + row.blurb.summary()));
            if self.knows_usage {
                let day = row.last_used.as_deref().and_then(|time| time.split('T').next());
                cells.insert(
                    3,
                    Cell::plain(day.unwrap_or(if row.kind == PartKind::Agent { "" } else { "never" })),
                );
            }
            cells
        };

        let mut headings = vec!["NAME", "STATE", "SOURCE", "DESCRIPTION"];
        if self.knows_usage {
            headings.insert(3, "LAST USED");
        }
        if !rows.is_empty() {
            self.app.out.table(&headings, rows.iter().map(line));
        }
    }
}

/// A reason matters more than the description, and takes its place.
fn cells(name: &str, state: &State, description: &str) -> Vec<Cell> {
    let last = match state.remark() {
        Some(reason) => Cell::new(YELLOW, reason),
        None => Cell::new(DIM, description).cut_to(DESCRIPTION_WIDTH),
    };
    vec![Cell::plain(name), Cell::decision(state.decision), Cell::plain(state.decision.source), last]
}

fn levels_of(scope: &Scope, group: Option<&str>) -> String {
    let mut levels = Vec::from_iter(group.map(|name| format!("group {name}")));
    levels.extend(
        scope.issue.as_ref().filter(|_| scope.issue_owner.is_some()).map(|issue| format!("issue {issue}")),
    );
    levels.extend(scope.project.as_ref().map(|project| format!("project {}", project.key)));
    levels.push("global".into());
    levels.join(", ")
}

/// `id @ v1 (abc1234): on (project), 3 of 4 skills on, about 120 tokens`.
///
/// Beside the figures of other harnesses, its own needs the name of the one that it is `counted_in`.
pub fn summary(pack: &PackRow, counted_in: Option<Harness>) -> String {
    let enabled = pack.enabled().count();
    let mut facts = vec![pack.state.to_string()];
    if pack.is_whole {
        facts.push("whole".into());
        facts.push(format!(
            "{} of {} on",
            pack.enabled_plugins().count(),
            counted(pack.plugins.len(), "plugin")
        ));
        facts.extend(tally(pack.enabled().map(|skill| skill.kind)));
    } else {
        facts.push(format!("{enabled} of {} skills on", pack.skills.len()));
    }
    if enabled > 0 {
        let harness = counted_in.map(|harness| format!(" in {harness}")).unwrap_or_default();
        facts.push(format!("about {} tokens{harness}", pack.tokens));
    }
    format!("{} @ {}: {}{}", pack.id, pack.pin(), facts.join(", "), pack.pin_remark())
}

/// `kit@market in Codex: on (default), 2 skills`.
pub fn installed_summary(plugin: &InstalledRow) -> String {
    let mut facts = vec![plugin.state.to_string()];
    facts.extend(tally(plugin.skills.iter().map(|skill| skill.kind)));
    facts.extend(plugin.has_hooks.then(|| "hooks".into()));
    format!("{} in {}: {}", plugin.name, plugin.harness.facts().title, facts.join(", "))
}
