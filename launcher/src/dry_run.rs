//! A plan, shown and not carried out.

use std::ffi::c_int;
use std::io::Write;

use pan_config::launch::Plan;
use pan_config::model::PackReport;
use pan_config::names::Commit;
use pan_config::state::Chooser;
use pan_config::text::{counted, estimate_tokens, printable, printable_json, shell_word};
use serde_json::json;

use crate::invocation::Invocation;
use crate::program::{Failure, Program};

pub fn print(invocation: &Invocation, program: &Result<Program, Failure>, plan: &Plan) -> c_int {
    let path = program.as_ref().map_or(invocation.command.as_os_str(), |program| program.path.as_os_str());
    let missing = program.as_ref().err().map(|failure| &failure.message);
    let report = Report {
        invocation,
        plan,
        program: path.to_string_lossy().into_owned(),
        args: plan.args.iter().map(|arg| arg.to_string_lossy().into_owned()).collect(),
        warnings: plan.journal.warnings.iter().chain(missing).collect(),
    };
    let text = if invocation.options.json { report.json() } else { report.text() };
    c_int::from(std::io::stdout().write_all(text.as_bytes()).is_err())
}

struct Report<'a> {
    invocation: &'a Invocation,
    plan: &'a Plan,
    program: String,
    args: Vec<String>,
    warnings: Vec<&'a String>,
}

impl Report<'_> {
    fn json(&self) -> String {
        let Plan { additions, journal, .. } = self.plan;
        let report = json!({
            "harness": self.invocation.options.harness,
            "program": self.program,
            "args": self.args,
            "env": self.plan.env,
            "passedThrough": self.plan.passed_through,
            "project": additions.scope.project.as_ref().map(|project| &project.key),
            "issue": additions.scope.issue,
            "packs": additions.packs,
            "mount": additions.mount.as_ref().map(|mount| &mount.dir),
            "hiddenSkills": additions.hidden_skills,
            "context": additions.context,
            "writes": journal.writes,
            "namesakes": additions.notes,
            "notices": journal.notices,
            "warnings": self.warnings,
        });
        printable_json(&format!("{report:#}\n")).into_owned()
    }

    fn text(&self) -> String {
        let Plan { additions, journal, .. } = self.plan;
        let mut text = String::new();
        let mut row = |label: &str, mut lines: Vec<String>| {
            lines.retain(|line| !line.is_empty());
            for (index, line) in lines.iter().enumerate() {
                text += &format!("{:<9}{}\n", if index == 0 { label } else { "" }, printable(line));
            }
        };
        if let Some(reason) = self.plan.passed_through {
            row("Adds", vec![format!("nothing: {reason}")]);
        } else {
            let scope = &additions.scope;
            row("Project", vec![scope.project.as_ref().map_or("none", |project| &project.key).into()]);
            row("Issue", vec![scope.issue.as_ref().map_or("none".into(), ToString::to_string)]);
            row("Packs", pack_lines(&additions.packs));
            row("Hidden", vec![Vec::from_iter(additions.hidden_skills.iter().cloned()).join(", ")]);
            let tokens = Some(estimate_tokens(&additions.context)).filter(|tokens| *tokens > 0);
            row("Context", tokens.map(|tokens| format!("about {tokens} tokens")).into_iter().collect());
        }
        row("Writes", journal.writes.iter().map(ToString::to_string).collect());
        let namesakes = additions.notes.iter().filter(|note| !self.warnings.contains(note));
        row("Notes", journal.notices.iter().chain(namesakes).cloned().collect());
        row("Warnings", self.warnings.iter().map(ToString::to_string).collect());

        let assignments = self.plan.env.iter().map(|(name, value)| format!("{name}={}", shell_word(value)));
        let words = [&self.program].into_iter().chain(&self.args).map(|word| shell_word(word).into_owned());
        format!("{text}\n{}\n", printable(&assignments.chain(words).collect::<Vec<_>>().join(" ")))
    }
}

fn pack_lines(packs: &[PackReport]) -> Vec<String> {
    let width = packs.iter().map(|pack| pack.id.len()).max().unwrap_or_default();
    let line = |pack: &PackReport| {
        let pin = pack.pinned_by.map(Chooser::remark).unwrap_or_default();
        let commit = pack.commit.as_ref().map_or("working", Commit::short);
        format!(
            "{:<width$}  {commit}  {}, {} mounted{pin}",
            pack.id,
            pack.decision,
            if pack.plugins.is_empty() {
                counted(pack.skills.len(), "skill")
            } else {
                counted(pack.plugins.len(), "plugin")
            }
        )
    };
    if packs.is_empty() { vec!["none".into()] } else { packs.iter().map(line).collect() }
}
