//! One screen on what moving a pin would change, with what runs first.

use anyhow::Result;
use indexmap::IndexSet;
use pan_config::acquire::{Proposal, Rename, Step};
use pan_config::error::one_line;
use pan_config::git::history::{self, History};
use pan_config::listing::version;
use pan_config::model::Survey;
use pan_config::names::Commit;
use pan_config::settings::PackEntry;
use pan_config::store::Contents;
use pan_config::store::changes::{self, Changes, FileChange};
use pan_config::store::edited::{Merge, Outcome};
use pan_config::store::packages::Packages;
use pan_config::text::counted;
use serde::Serialize;

use super::code::command_lines;
use super::{names_within, notes_of, short, within};
use crate::app::App;
use crate::terminal::{BOLD, Cell, DIM, GREEN, RED, Terminal, YELLOW, value_width};
use crate::wrap;

// With the rows that take one or two lines, these come to less than 60.
const LINES_OF_COMMITS: usize = 5;
const LINES_OF_COMMANDS: usize = 10;
const LINES_OF_DIFF: usize = 22;

/// A file's name, the start of a hunk, its context, and a change.
const LEAST_LINES_OF_A_FILE: usize = 7;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Difference {
    previous: Commit,
    /// `None` where it could not be told.
    history: Option<History>,
    changes: Changes,
    /// The plugins whose allowed code would be other code.
    changed_code: Vec<String>,
    commands_added: Vec<String>,
    commands_removed: Vec<String>,
    /// Those that the commands lead to come first.
    files: Vec<FileChange>,
    #[serde(skip)]
    code: CodeChange,
}

/// Files go by their places.
#[derive(Default)]
struct CodeChange {
    /// Those that had a consent first.
    plugins: IndexSet<String>,
    /// What the commands lead to, before or after.
    named: IndexSet<String>,
    /// What they lead to now, and did not.
    newly_named: Vec<String>,
    /// The rest of what a consent covers.
    others: IndexSet<String>,
}

impl Difference {
    /// `old` is what the pin has now.
    pub fn of(app: &App, proposal: &Proposal<'_>, current: &PackEntry, old: &Contents) -> Result<Self> {
        let new = proposal.cached()?.contents()?;
        let changed_code = proposal.changed_code()?;
        let code = CodeChange::between(old, &new, &changed_code)?;

        let lines_in = |survey: &Survey| -> IndexSet<_> {
            let plugins = code.plugins.iter().filter_map(|name| survey.plugin(name));
            plugins.flat_map(|plugin| command_lines(survey, plugin)).collect()
        };
        let (before, after) = (lines_in(&old.survey), lines_in(&new.survey));

        let mut files = changes::diff(old, &new, None)?;
        let rank = |file: &FileChange| {
            (code.named.get_index_of(&file.path).unwrap_or(usize::MAX), !code.others.contains(&file.path))
        };
        files.sort_by_key(rank);

        Ok(Self {
            previous: current.commit.clone(),
            history: history_of(app, proposal, current),
            changes: Changes::between(&old.survey, &new.survey),
            changed_code,
            commands_added: after.difference(&before).cloned().collect(),
            commands_removed: before.difference(&after).cloned().collect(),
            files,
            code,
        })
    }

    /// For the pager.
    pub fn whole_diff(&self) -> String {
        let removed = self.commands_removed.iter().map(|line| format!("-Runs: {line}\n"));
        let added = self.commands_added.iter().map(|line| format!("+Runs: {line}\n"));
        removed.chain(added).chain(self.files.iter().map(|file| file.text.clone())).collect()
    }

    pub fn print(
        &self,
        out: &Terminal,
        proposal: &Proposal<'_>,
        current: &PackEntry,
        old: &Survey,
    ) -> Result<()> {
        let Proposal { entry, survey, .. } = proposal;
        let (from, to) = (version(current, Some(old)), version(entry, Some(survey)));
        out.styled(BOLD, format_args!("{}: {from} → {to}", entry.id));
        if proposal.is_new_source() {
            out.cells(
                "New source",
                [Cell::new(
                    YELLOW,
                    format_args!(
                        "{}, in place of {}; your options and edits stay with that",
                        entry.url, current.url
                    ),
                )],
            );
        }
        self.print_history(out, proposal);

        let renames = proposal.renames()?;
        let renamed: Vec<_> = renames.iter().map(|Rename { from, to }| format!("{from} → {to}")).collect();
        out.fields("Renamed", names_within(1, &renamed));

        self.print_code(out, proposal)?;
        self.print_documents(out, survey);
        print_edits(out, proposal, current)?;
        let notes = notes_of(survey).difference(&notes_of(old)).map(|note| Cell::new(YELLOW, note)).collect();
        out.cells("Take note", within(3, notes));
        Ok(())
    }

    fn print_history(&self, out: &Terminal, proposal: &Proposal<'_>) {
        match &self.history {
            Some(History { releases, commits }) if !releases.is_empty() => {
                let releases = names_within(1, releases).unwrap_or_default();
                out.field("Releases", format_args!("{releases}, in {}", counted(commits.len(), "commit")));
            }
            Some(History { commits, .. }) => {
                let subjects = commits.iter().map(|subject| Cell::plain(subject).cut_to(value_width() - 1));
                out.cells("Commits", within(LINES_OF_COMMITS, subjects.collect()));
            }
            None if has_history(proposal) => {
                let why =
                    format!("unknown: the last {} could not be traced to the pinned one", history::DEPTH);
                out.cells("Commits", [Cell::new(YELLOW, why)]);
            }
            None => {}
        }
    }

    fn print_code(&self, out: &Terminal, proposal: &Proposal<'_>) -> Result<()> {
        if self.code.plugins.is_empty() {
            out.fields("Code", proposal.survey.has_code().then_some("unchanged"));
            return Ok(());
        }

        let added = self.commands_added.iter().map(|line| Cell::new(GREEN, format_args!("+ {line}")));
        let removed = self.commands_removed.iter().map(|line| Cell::new(RED, format_args!("- {line}")));
        let commands: Vec<_> = added.chain(removed).collect();
        out.fields("Runs", commands.is_empty().then_some("the same commands"));
        out.cells("Runs", within(LINES_OF_COMMANDS, commands));
        out.fields("Now uses", names_within(1, &self.code.newly_named));

        let mut packages = Vec::new();
        for of_plugin in Packages::all_of(&proposal.cached()?, &proposal.survey, &proposal.renewable()?)? {
            packages.extend((!of_plugin.is_agreed()?).then(|| Cell::plain(of_plugin.describe())));
        }
        out.cells("Packages", within(3, packages));

        let named: Vec<_> = self.files.iter().filter(|file| self.code.named.contains(&file.path)).collect();
        match named.len() {
            0 => out.field("Used files", "unchanged"),
            count => out.field("Used files", format_args!("{count} changed:")),
        }
        print_diffs(out, &named);

        let is_other = |path: &&String| self.code.others.contains(*path) && !self.code.named.contains(*path);
        let others = self.files.iter().map(|file| &file.path).filter(is_other);
        let others: Vec<_> = others.map(|path| short(&proposal.survey, path)).collect();
        if let Some(names) = names_within(1, &others) {
            out.field(
                "Other code",
                format_args!("{} changed, which they could load: {names}", counted(others.len(), "file")),
            );
        }
        Ok(())
    }

    fn print_documents(&self, out: &Terminal, survey: &Survey) {
        let Changes { added, removed, changed, .. } = &self.changes;
        let line = |(verb, names): (&str, &Vec<String>)| {
            let names: Vec<_> = names.iter().map(|name| short(survey, name)).collect();
            Some(format!("{verb} {}", names_within(1, &names)?))
        };
        out.fields(
            "Skills",
            [("added", added), ("removed", removed), ("changed", changed)].into_iter().filter_map(line),
        );
        let sum = |lines: fn(&FileChange) -> usize| self.files.iter().map(lines).sum::<usize>();
        let (added, removed) = (sum(|file| file.added), sum(|file| file.removed));
        out.field(
            "In all",
            format_args!("{}, +{added} -{removed}", counted(self.files.len(), "changed file")),
        );
    }
}

impl CodeChange {
    fn between(old: &Contents, new: &Contents, allowed: &[String]) -> Result<Self> {
        let digest =
            |contents: &Contents, name| contents.survey.plugin(name).and_then(|it| it.code_digest.clone());
        let all = new.survey.plugins.iter().chain(&old.survey.plugins).map(|plugin| &plugin.name);
        let changed = all.filter(|name| digest(old, name) != digest(new, name));
        let mut change =
            Self { plugins: allowed.iter().chain(changed).cloned().collect(), ..Self::default() };

        for name in &change.plugins {
            let reach =
                |contents: &Contents| contents.survey.plugin(name).map(|it| contents.reach(it)).transpose();
            let (before, after) = (reach(old)?.unwrap_or_default(), reach(new)?.unwrap_or_default());

            let newly_named =
                after.named.iter().filter(|file| before.named.iter().all(|it| it.place != file.place));
            change.newly_named.extend(newly_named.map(|file| file.source.clone()));
            change.named.extend(after.named.into_iter().chain(before.named).map(|file| file.place));
            change.others.extend(after.others.into_iter().chain(before.others).map(|file| file.place));
        }
        Ok(change)
    }
}

/// Those that no longer merge have stopped an update before it came here.
fn print_edits(out: &Terminal, proposal: &Proposal<'_>, current: &PackEntry) -> Result<()> {
    let id = &current.id;
    let line = |Merge { file, outcome }| match outcome {
        Outcome::Absorbed => Cell::plain(format_args!(
            "{file}: the author has taken it up; to drop it, run pan edit {id} --file {file} --reset"
        )),
        _ => Cell::plain(format_args!("{file}: carries over")),
    };
    out.cells("Your edits", within(4, proposal.merges()?.into_iter().map(line).collect()));

    Ok(())
}

/// A rollback works offline, and another repository's commits say nothing of this one's.
fn has_history(proposal: &Proposal<'_>) -> bool {
    let has_moved = proposal.current().is_some_and(|current| current.commit != proposal.entry.commit);
    has_moved && proposal.step == Step::Update && !proposal.is_new_source()
}

fn history_of(app: &App, proposal: &Proposal<'_>, current: &PackEntry) -> Option<History> {
    let Proposal { entry, .. } = proposal;
    let history = has_history(proposal)
        .then(|| history::between(&app.home, &entry.url, &current.commit, &entry.commit))?;
    history.unwrap_or_else(|error| {
        crate::terminal::warn(format_args!("cannot list the commits in between: {}", one_line(&error)));
        None
    })
}

/// Each file gets a share of the lines, so that a long diff hides no short one.
fn print_diffs(out: &Terminal, files: &[&FileChange]) {
    let diffs: Vec<Vec<_>> = files.iter().copied().map(lines_of).collect();
    let shown = &diffs[..diffs.len().min(LINES_OF_DIFF / LEAST_LINES_OF_A_FILE)];
    let lines_with = |share: usize| shown.iter().map(|diff| diff.len().min(share)).sum::<usize>();
    let share = (1..=LINES_OF_DIFF).rfind(|share| lines_with(*share) <= LINES_OF_DIFF).unwrap_or(1);

    for line in shown.iter().flat_map(|diff| diff.iter().take(share)) {
        out.diff(&Cell::plain(line.replace('\t', "    ")).cut_to(wrap::layout_columns() - 1).into_text());
    }
    let left = diffs.iter().map(Vec::len).sum::<usize>() - lines_with(share);
    if left > 0 {
        out.styled(DIM, format_args!("… and {} of this diff", counted(left, "more line")));
    }
}

/// With one header, and one line of context.
fn lines_of(file: &FileChange) -> Vec<&str> {
    let mut lines: Vec<_> = file.text.lines().collect();
    if let Some(header) = lines.iter().position(|line| line.starts_with("--- a/")) {
        lines.remove(header);
    }
    let is_change = |at: usize| lines.get(at).is_some_and(|line| line.starts_with(['+', '-']));
    let is_shown =
        |at: &usize| !lines[*at].starts_with(' ') || is_change(at + 1) || is_change(at.wrapping_sub(1));
    (0..lines.len()).filter(is_shown).map(|at| lines[at]).collect()
}
