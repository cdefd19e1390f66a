//! Managed mode: who owns what when Deft and Overdeck share a project.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};

use super::Detection;
use super::skill_map::{Class, SKILLS, VERIFIED_COMMIT, VERIFIED_DESCRIBE, VERIFIED_REPO};
use crate::home::Home;
use crate::settings::Project;
use crate::text::sha256;
use crate::yaml::Literal;

#[derive(Serialize)]
pub struct Row {
    concern: &'static str,
    deft: String,
    overdeck: &'static str,
    owner: &'static str,
    note: &'static str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    rows: Vec<Row>,
    skill_overlaps: Vec<Value>,
    /// Without paths or times, so that its digest changes only when the plan does.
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
        let text = format!("{heading}\n\n{}{table}\n{notes}", line("Concern", "Owner", "Deft", "Overdeck"));
        let conflicts = SKILLS.iter().filter(|skill| skill.class == Class::Conflicting);
        let skill_overlaps =
            conflicts.map(|skill| json!({"deft": skill.name, "overdeck": skill.note})).collect();
        Self { rows, skill_overlaps, digest: sha256(&text), text }
    }
}

fn rows(found: &Detection) -> Vec<Row> {
    let row = |concern, owner, deft: &str, overdeck, note| Row {
        concern,
        deft: deft.to_owned(),
        overdeck,
        owner,
        note,
    };
    let or_none =
        |text: Option<String>| text.filter(|text| !text.is_empty()).unwrap_or_else(|| "none found".into());
    let xbrief = or_none(found.xbrief_project_definition.then(|| "xbrief/".into()));
    let context =
        or_none(found.signals.managed_section.as_ref().map(|version| format!("AGENTS.md section {version}")));
    let agent_hooks = or_none(Some(found.agent_hook_files.join(", ")));
    let git_hooks = or_none(found.has_githooks_dir.then(|| ".githooks/".into()));
    let skills = crate::text::counted(found.pointer_skills.len(), "pointer skill");
    vec![
        row(
            "xbrief",
            "overdeck",
            &xbrief,
            ".pan/specs",
            "plans live in .pan/specs, and xbrief/ is only read.",
        ),
        row("context", "deft", &context, "its own region", "Deft's section of AGENTS.md is never edited."),
        row(
            "agent-hooks",
            "deft",
            &agent_hooks,
            "per launch only",
            "the hooks that Deft installed keep running.",
        ),
        row(
            "git-hooks",
            "deft",
            &git_hooks,
            "none",
            "core.hooksPath stays; the hooks may ignore the kill switch.",
        ),
        row(
            "worktrees",
            "overdeck",
            "swarm",
            "issue workspaces",
            "each issue gets its worktree from Overdeck.",
        ),
        row("gates", "overdeck", "task checks", "the pipeline", "Deft's enforcement defers to the host."),
        row(
            "task-state",
            "overdeck",
            "xbrief lifecycle",
            "issue records",
            "progress is recorded on the issue.",
        ),
        row(
            "review",
            "overdeck",
            "review-cycle",
            "pan-code-review",
            "one review runs, and it is Overdeck's.",
        ),
        row("release", "overdeck", "release", "merge", "Overdeck merges."),
        row(
            "skills",
            "shared-read-only",
            &skills,
            "the deft pack",
            "both sets load, and neither is rewritten.",
        ),
        row(
            "workspace-settings",
            "overdeck",
            ".claude/settings.json",
            "--settings",
            "launches add settings by flag.",
        ),
    ]
}

pub fn skill_map() -> Value {
    let mut counts = BTreeMap::new();
    SKILLS.iter().for_each(|skill| *counts.entry(skill.class.name()).or_insert(0) += 1);
    json!({
        "verifiedAt": {"repo": VERIFIED_REPO, "commit": VERIFIED_COMMIT, "describe": VERIFIED_DESCRIBE},
        "counts": counts,
        "mounted": SKILLS.iter().filter(|skill| skill.class.is_mounted()).map(|skill| skill.name).collect::<Vec<_>>(),
    })
}

/// Stores the user's approval of `report`, or with `None` withdraws it.
pub fn set_managed(home: &Home, project: &Project, report: Option<&Report>) -> Result<()> {
    project.update(home, |edit, entry| {
        let section = [entry, &["deft_integration"]].concat();
        let Some(report) = report else { return edit.put(&section, None) };
        let now = format!("{:.3}", jiff::Timestamp::now());
        let fields = [("mode", "managed"), ("plan_digest", &report.digest), ("enabled_at", &now)];
        fields.into_iter().try_for_each(|(key, value)| {
            edit.put(&[&section[..], &[key]].concat(), Some(Literal::Text(value)))
        })
    })
}
