//! Managed mode: who owns what when Deft and Overdeck share a project.

use anyhow::Result;
use serde::Serialize;

use super::detect::Detection;
use super::skill_map::{Class, SKILLS};
use crate::settings::{Project, Settings};
use crate::sys::env;
use crate::text::{counted, printable, sha256};
use crate::yaml::Literal;

#[derive(Serialize)]
struct Row {
    concern: &'static str,
    deft: String,
    overdeck: &'static str,
    owner: &'static str,
    note: &'static str,
}

/// A Deft skill, and what Overdeck has in its place.
#[derive(Serialize)]
struct Overlap {
    deft: &'static str,
    overdeck: &'static str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    rows: Vec<Row>,
    skill_overlaps: Vec<Overlap>,
    /// Exactly as it is shown. It has no paths or times, so its digest changes only with the plan.
    pub text: String,
    pub digest: String,
}

impl Report {
    pub fn of(detection: &Detection) -> Self {
        let rows = rows(detection);
        let heading = match detection.signals.engine() {
            _ if !detection.is_directive_project => "Not a Directive project.".into(),
            Some(version) => format!("Directive project, engine {version}."),
            None => "Directive project, engine version unknown.".into(),
        };
        let width = rows.iter().map(|row| row.deft.len()).max().unwrap_or_default();
        let line = |concern: &str, owner: &str, deft: &str, overdeck: &str| {
            format!("{concern:<19} {owner:<17} {deft:<width$}  {overdeck}\n")
        };
        let table: String =
            rows.iter().map(|row| line(row.concern, row.owner, &row.deft, row.overdeck)).collect();
        let notes: String = rows.iter().map(|row| format!("- {}: {}\n", row.concern, row.note)).collect();
        let columns = line("Concern", "Owner", "Deft", "Overdeck");
        let text = format!("{}\n\n{columns}{table}\n{notes}", printable(&heading));
        let conflicts = SKILLS.iter().filter(|skill| skill.class == Class::Conflicting);
        let skill_overlaps =
            conflicts.map(|skill| Overlap { deft: skill.name, overdeck: skill.note }).collect();
        Self { rows, skill_overlaps, digest: sha256(&text), text }
    }
}

#[rustfmt::skip]
fn rows(found: &Detection) -> Vec<Row> {
    let seen = |is_there: bool, what: &str| if is_there { what.to_owned() } else { "none found".into() };
    let section = found.signals.managed_section.as_deref();
    let xbrief = seen(found.xbrief_project_definition, "xbrief/");
    let context = seen(section.is_some(), &format!("AGENTS.md section {}", section.unwrap_or_default()));
    let agent_hooks = seen(!found.agent_hook_files.is_empty(), &found.agent_hook_files.join(", "));
    let git_hooks = seen(found.has_githooks_dir, ".githooks/");
    let skills = counted(found.pointer_skills.len(), "pointer skill");
    let rows: [(_, _, &str, _, _); 11] = [
        ("xbrief", "overdeck", &xbrief, ".pan/specs", "plans live in .pan/specs, and xbrief/ is only read."),
        ("context", "deft", &context, "its own region", "Deft's section of AGENTS.md is never edited."),
        ("agent-hooks", "deft", &agent_hooks, "per launch only", "the hooks that Deft installed keep running."),
        ("git-hooks", "deft", &git_hooks, "none", "core.hooksPath stays; the hooks may ignore the kill switch."),
        ("worktrees", "overdeck", "swarm", "issue workspaces", "each issue gets its worktree from Overdeck."),
        ("gates", "overdeck", "task checks", "the pipeline", "Deft's enforcement defers to the host."),
        ("task-state", "overdeck", "xbrief lifecycle", "issue records", "progress is recorded on the issue."),
        ("review", "overdeck", "review-cycle", "pan-code-review", "one review runs, and it is Overdeck's."),
        ("release", "overdeck", "release", "merge", "Overdeck merges."),
        ("skills", "shared-read-only", &skills, "the deft pack", "both sets load, and neither is rewritten."),
        ("workspace-settings", "overdeck", ".claude/settings.json", "--settings", "launches add settings by flag."),
    ];
    let row = |(concern, owner, deft, overdeck, note)| Row { concern, deft: printable(deft).into(), overdeck, owner, note };
    rows.map(row).into()
}

/// Stores the user's approval of `report`, or with `None` withdraws it.
pub fn set_managed(settings: &Settings, project: &Project, report: Option<&Report>) -> Result<()> {
    settings.edit_project(&project.key, |edit, entry| {
        let section = [entry, &["deft_integration"]].concat();
        let Some(report) = report else { return edit.put(&section, None) };
        let now = format!("{:.3}", jiff::Timestamp::try_from(env::now())?);
        let fields = [("mode", "managed"), ("plan_digest", &report.digest), ("enabled_at", &now)];
        fields.into_iter().try_for_each(|(key, value)| {
            edit.put(&[&section[..], &[key]].concat(), Some(Literal::Text(value)))
        })
    })
}
