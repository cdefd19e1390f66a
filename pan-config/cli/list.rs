//! `pan skills list`.

use std::collections::HashSet;

use anyhow::Result;
use clap::Args;
use pan_config::manage::listing::{Listing, PackRow, PluginRow, SkillRow};
use pan_config::model::{PartKind, tally};
use pan_config::names::IssueId;
use pan_config::scope::{Named, Scope};
use pan_config::state::Decision;
use pan_config::text::{counted, has_words};

use crate::app::App;
use crate::terminal::{self, BOLD, Cell, DIM};
use crate::{complete, pack};
use pan_config::manage::listing::InstalledRow;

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
        let named = Named { project: self.project, issue: self.issue };
        let scope = if is_named { app.named(&named)?.at_home() } else { app.here()? };
        let Listing { packs, mut native, installed, group, knows_usage, warnings } =
            Listing::of(&app.home, &scope)?;
        let is_wanted = |name: &str, description: &str, decision: Decision| {
            (decision.enabled || !self.on) && has_words(&[name, description], words)
        };
        let shows_plugin =
            |name: &str, description: &str, decision| !self.unused && is_wanted(name, description, decision);
        let shows_skill = |it: &SkillRow| {
            is_wanted(&it.name, &it.description, it.decision)
                && (!self.unused || knows_usage && it.is_unused())
        };
        let (is_filtered, mut has_folded) = (self.on || self.unused || !words.is_empty(), false);
        warnings.iter().for_each(terminal::warn);
        app.out.styled(DIM, format_args!("Levels: {}", levels_of(&scope, group.as_deref())));
        native.retain(shows_skill);
        if !native.is_empty() {
            app.out.say("");
            app.out.styled(BOLD, "Native skills");
            print_skills(app, native.iter(), knows_usage);
        }
        let mut listed: Vec<_> = native.iter().collect();
        for pack in &packs {
            let plugins: Vec<_> = pack
                .plugins
                .iter()
                .filter(|it| shows_plugin(&it.name, &it.description, it.decision))
                .collect();
            let skills: Vec<_> = pack.skills.iter().filter(|it| shows_skill(it)).collect();
            listed.extend(&skills);
            if is_filtered && plugins.is_empty() && skills.is_empty() {
                continue;
            }
            app.out.say("");
            app.out.styled(BOLD, format_args!("Pack {}", summary(pack)));
            pack.warnings.iter().for_each(|warning| terminal::warn(format_args!("{}: {warning}", pack.id)));
            // A plugin stands for its skills, unless some of them are on.
            let in_use: HashSet<_> = pack.enabled().map(|skill| &skill.plugin).collect();
            let is_open = |skill: &&SkillRow| self.all || is_filtered || in_use.contains(&skill.plugin);
            has_folded |= !skills.iter().all(is_open);
            if self.all
                || is_filtered
                || !in_use.is_empty()
                || plugins.iter().any(|plugin| plugin.decision.enabled)
            {
                print_plugins(app, &plugins);
            }
            print_skills(app, skills.into_iter().filter(is_open), knows_usage);
        }
        for plugin in &installed {
            let skills: Vec<_> = plugin.skills.iter().filter(|it| shows_skill(it)).collect();
            listed.extend(&skills);
            if !skills.is_empty() || shows_plugin(&plugin.name, &plugin.description, plugin.decision) {
                let is_open = self.all || is_filtered || plugin.decision.enabled;
                has_folded |= !is_open && !skills.is_empty();
                app.out.say("");
                app.out.styled(BOLD, format_args!("Installed {}", installed_summary(plugin)));
                print_skills(app, skills.into_iter().filter(|_| is_open), knows_usage);
            }
        }
        if self.unused && !knows_usage {
            app.out.say("No data: no harness here has a record of the skills that were used.");
        } else if packs.is_empty() {
            app.out.say(pack::NONE_YET);
        } else if is_filtered && listed.is_empty() {
            app.out.say("No skill, command or agent matches.");
        }
        if has_folded {
            app.out.styled(DIM, "What is off is folded. --all unfolds it, and search words look inside.");
        }
        app.out.json(&listed)
    }
}

fn levels_of(scope: &Scope, group: Option<&str>) -> String {
    let issue =
        scope.issue.as_ref().filter(|_| scope.issue_owner.is_some()).map(|issue| format!("issue {issue}"));
    let project = scope.project.as_ref().map(|project| format!("project {}", project.key));
    group
        .map(|name| format!("group {name}"))
        .into_iter()
        .chain(issue)
        .chain(project)
        .chain(["global".into()])
        .collect::<Vec<_>>()
        .join(", ")
}

/// `id @ v1 (abc1234): on (project), 3 of 4 skills on, about 120 tokens`.
pub fn summary(pack: &PackRow) -> String {
    let PackRow { id, reference, decision, tokens, .. } = pack;
    let (commit, enabled, all) = (pack.commit.short(), pack.enabled().count(), pack.skills.len());
    let cost = if enabled > 0 { format!(", about {tokens} tokens") } else { String::new() };
    let pin = pack.pinned_by.remark();
    if !pack.is_whole {
        return format!("{id} @ {reference} ({commit}): {decision}, {enabled} of {all} skills on{cost}{pin}");
    }
    let plugins = format!(
        "{} of {} on",
        pack.plugins.iter().filter(|plugin| plugin.decision.enabled).count(),
        counted(pack.plugins.len(), "plugin")
    );
    let counts = [vec![plugins], tally(pack.enabled().map(|skill| skill.kind))].concat().join(", ");
    format!("{id} @ {reference} ({commit}): {decision}, whole, {counts}{cost}{pin}")
}

/// `kit@market in Codex: on (default), 2 skills`.
pub fn installed_summary(plugin: &InstalledRow) -> String {
    let mut facts = vec![plugin.decision.to_string()];
    facts.extend(tally(plugin.skills.iter().map(|skill| skill.kind)));
    facts.extend(plugin.has_hooks.then(|| "hooks".into()));
    format!("{} in {}: {}", plugin.name, plugin.harness.facts().title, facts.join(", "))
}

fn print_plugins(app: &App, plugins: &[&PluginRow]) {
    let row = |plugin: &&PluginRow| row(&plugin.name, plugin.decision, plugin.description.clone());
    if !plugins.is_empty() {
        app.out.table(&["PLUGIN", "STATE", "SOURCE", "DESCRIPTION"], plugins.iter().map(row));
    }
}

fn row(name: &str, decision: Decision, description: String) -> Vec<Cell> {
    vec![
        Cell::plain(name),
        Cell::state(decision.enabled),
        Cell::plain(decision.source),
        Cell::new(DIM, description).cut_to(DESCRIPTION_WIDTH),
    ]
}

fn print_skills<'a>(app: &App, skills: impl Iterator<Item = &'a SkillRow>, knows_usage: bool) {
    let row = |skill: &SkillRow| {
        let kind = (skill.kind != PartKind::Skill).then(|| skill.kind.singular());
        let tags: String =
            kind.into_iter().chain(skill.opt_in.then_some("opt-in")).map(|tag| format!("[{tag}] ")).collect();
        let mut cells = row(&skill.name, skill.decision, tags + &skill.description);
        let day = skill.last_used.as_deref().and_then(|time| time.split('T').next());
        let never = if skill.kind == PartKind::Agent { "" } else { "never" };
        cells.splice(3..3, knows_usage.then(|| Cell::plain(day.unwrap_or(never))));
        cells
    };
    let rows: Vec<_> = skills.map(row).collect();
    if !rows.is_empty() {
        let mut headings = vec!["NAME", "STATE", "SOURCE", "DESCRIPTION"];
        headings.splice(3..3, knows_usage.then_some("LAST USED"));
        app.out.table(&headings, rows);
    }
}
