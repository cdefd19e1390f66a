//! A plan, shown and not carried out.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::c_int;
use std::io::Write;

use camino::Utf8PathBuf;
use pan_config::harness::Harness;
use pan_config::launch::Plan;
use pan_config::listing::{PackRow, PartRow, Row};
use pan_config::names::{Commit, IssueId, PackId};
use pan_config::state::{Decision, Level};
use pan_config::text::{counted, estimate_tokens, printable, printable_json, shell_word};
use serde::Serialize;

use crate::invocation::Invocation;
use crate::program::{Failure, Program};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Report<'a> {
    harness: Option<Harness>,
    program: String,
    args: Vec<String>,
    env: &'a BTreeMap<String, String>,
    passed_through: Option<&'static str>,
    project: Option<&'a str>,
    issue: Option<&'a IssueId>,
    packs: Vec<PackReport<'a>>,
    /// Those that the agent gets, as `pan skills list` has them.
    rows: Vec<&'a Row>,
    /// The hook events and servers that it gets.
    parts: Vec<&'a PartRow>,
    mount: Option<&'a Utf8PathBuf>,
    hidden_skills: &'a BTreeSet<String>,
    /// What is manual, differs by harness, or is a part that is off.
    switches: Vec<String>,
    context: &'a str,
    writes: &'a [Utf8PathBuf],
    namesakes: &'a [String],
    notices: &'a [String],
    warnings: Vec<&'a String>,
}

/// Why a pack is or is not in the launch.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PackReport<'a> {
    id: &'a PackId,
    commit: Option<&'a Commit>,
    #[serde(serialize_with = "Level::serialize_pin")]
    pinned_by: Option<Level>,
    /// Its toggle. Single skills may be on while that is off.
    #[serde(flatten)]
    decision: Decision,
    skills: BTreeSet<&'a str>,
    /// Those that are mounted, if it is a whole pack.
    plugins: Vec<&'a str>,
    #[serde(skip)]
    only_in: Option<String>,
}

pub fn print(invocation: &Invocation, program: &Result<Program, Failure>, plan: &Plan) -> c_int {
    let Plan { additions, journal, listing, .. } = plan;
    let path = program.as_ref().map_or(invocation.command.as_os_str(), |program| program.path.as_os_str());
    let missing = program.as_ref().err().map(|failure| &failure.message);
    let report = Report {
        harness: invocation.options.harness,
        program: path.to_string_lossy().into_owned(),
        args: plan.args.iter().map(|arg| arg.to_string_lossy().into_owned()).collect(),
        env: &plan.env,
        passed_through: plan.passed_through,
        project: additions.scope.project.as_ref().map(|project| &*project.key),
        issue: additions.scope.issue.as_ref(),
        packs: listing.iter().flat_map(|listing| &listing.rows.packs).map(PackReport::of).collect(),
        rows: listing.iter().flat_map(|it| it.rows.iter().filter(|row| row.reaches(it.harness))).collect(),
        parts: listing
            .iter()
            .flat_map(|it| &it.rows.packs)
            .flat_map(|pack| &pack.parts)
            .filter(|it| it.state.is_on())
            .collect(),
        mount: additions.mount.as_ref().map(|mount| &mount.dir),
        hidden_skills: &additions.hidden_skills,
        switches: listing.iter().flat_map(|listing| listing.rows.switches()).collect(),
        context: &additions.context,
        writes: &journal.writes,
        namesakes: &additions.notes,
        notices: &journal.notices,
        warnings: journal.warnings.iter().chain(missing).collect(),
    };

    let text = if invocation.options.json { report.json() } else { Ok(report.text()) };
    c_int::from(text.and_then(|text| std::io::stdout().write_all(text.as_bytes())).is_err())
}

impl Report<'_> {
    fn json(&self) -> std::io::Result<String> {
        Ok(format!("{}\n", printable_json(&serde_json::to_string_pretty(self)?)))
    }

    fn text(&self) -> String {
        let mut text = String::new();
        let mut row = |label: &str, mut lines: Vec<String>| {
            lines.retain(|line| !line.is_empty());
            for (index, line) in lines.iter().enumerate() {
                text += &format!("{:<9}{}\n", if index == 0 { label } else { "" }, printable(line));
            }
        };

        if let Some(reason) = self.passed_through {
            row("Adds", vec![format!("nothing: {reason}")]);
        } else {
            row("Project", vec![self.project.unwrap_or("none").into()]);
            row("Issue", vec![self.issue.map_or("none".into(), ToString::to_string)]);
            row("Packs", self.pack_lines());
            row("Switches", self.switches.clone());
            row("Hidden", vec![Vec::from_iter(self.hidden_skills.iter().cloned()).join(", ")]);
            let tokens = Some(estimate_tokens(self.context)).filter(|tokens| *tokens > 0);
            row("Context", tokens.map(|tokens| format!("about {tokens} tokens")).into_iter().collect());
        }
        row("Writes", self.writes.iter().map(ToString::to_string).collect());
        let namesakes = self.namesakes.iter().filter(|note| !self.warnings.contains(note));
        row("Notes", self.notices.iter().chain(namesakes).cloned().collect());
        row("Warnings", self.warnings.iter().map(ToString::to_string).collect());

        let assignments = self.env.iter().map(|(name, value)| format!("{name}={}", shell_word(value)));
        let words = [&self.program].into_iter().chain(&self.args).map(|word| shell_word(word).into_owned());
        format!("{text}\n{}\n", printable(&assignments.chain(words).collect::<Vec<_>>().join(" ")))
    }

    fn pack_lines(&self) -> Vec<String> {
        let width = self.packs.iter().map(|pack| pack.id.len()).max().unwrap_or_default();
        let line =
            |PackReport { id, commit, pinned_by, decision, skills, plugins, only_in }: &PackReport<'_>| {
                let commit = commit.map_or("working", Commit::short);
                let mounted = if plugins.is_empty() {
                    counted(skills.len(), "skill")
                } else {
                    counted(plugins.len(), "plugin")
                };
                let pin = pinned_by.map(Level::pin_remark).unwrap_or_default();
                let only_in = only_in.as_ref().map(|harnesses| format!(", {harnesses}")).unwrap_or_default();
                format!("{id:<width$}  {commit}  {decision}, {mounted} mounted{only_in}{pin}")
            };
        if self.packs.is_empty() { vec!["none".into()] } else { self.packs.iter().map(line).collect() }
    }
}

impl<'a> PackReport<'a> {
    fn of(pack: &'a PackRow) -> Self {
        let mounted = pack.plugins.iter().filter(|plugin| pack.is_whole && plugin.is_mounted);
        Self {
            id: &pack.id,
            commit: pack.commit.as_ref(),
            pinned_by: pack.pinned_by,
            decision: pack.decision,
            only_in: pack.only_in(),
            skills: pack.enabled().map(|skill| &*skill.key).collect(),
            plugins: mounted.map(|plugin| &*plugin.key).collect(),
        }
    }
}
