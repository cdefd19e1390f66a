//! What a person is shown before a question.

pub mod changes;
pub mod code;
pub mod summary;

use indexmap::IndexSet;
use pan_config::model::Survey;
use pan_config::settings::patch::Patch;
use pan_config::skill::Finding;

use crate::terminal::{Cell, DIM, Terminal, value_width};

/// What a person may not expect of a commit. Hidden characters come first, and a choice of model not at all.
fn notes_of(survey: &Survey) -> IndexSet<String> {
    let of_plugins = survey.plugins.iter().map(|plugin| (&*plugin.name, &plugin.notes));
    let of_documents = survey.skills.iter().map(|skill| (&*skill.name, &skill.notes));
    let all = of_plugins.chain(of_documents).chain([("linked files", &survey.linked_notes)]);
    let mut notes: Vec<_> =
        all.flat_map(|(owner, notes)| notes.iter().map(move |note| (owner, note))).collect();
    notes.retain(|(_, note)| note.kind != "model");
    notes.sort_by_key(|(_, note)| note.kind != "hidden Unicode");

    let skipped = survey.skipped.iter().filter(|skipped| skipped.source.is_none());
    let skipped = skipped.map(|skipped| format!("{} is left out: {}", skipped.path, skipped.reason));
    notes.into_iter().map(|(owner, note)| line(owner, note)).chain(skipped).collect()
}

/// Without the line that names its commit.
pub fn print_patch(out: &Terminal, patch: &Patch) {
    out.diff(patch.to_string().split_once('\n').unwrap_or_default().1);
}

pub fn line(owner: &str, Finding { kind, detail }: &Finding) -> String {
    format!("{owner}: {kind}: {detail}")
}

/// The name of a document or a file, without its plugin's where the pack has no other.
pub fn short<'a>(survey: &Survey, name: &'a str) -> &'a str {
    let [only] = &survey.plugins[..] else { return name };
    let rest = name.strip_prefix(&only.name).filter(|_| !only.is_gathered);
    rest.and_then(|rest| rest.strip_prefix([':', '/'])).unwrap_or(name)
}

/// As many of `values` as fit in `lines`, none of them cut, and a count of the rest.
fn within(lines: usize, values: Vec<Cell>) -> Vec<Cell> {
    if values.iter().map(Cell::height).sum::<usize>() <= lines {
        return values;
    }
    let (count, mut left) = (values.len(), lines - 1);
    let fits = |value: &Cell| left.checked_sub(value.height()).map(|rest| left = rest).is_some();
    let mut shown: Vec<_> = values.into_iter().filter(fits).collect();
    shown.push(Cell::new(DIM, format_args!("and {} more", count - shown.len())));
    shown
}

/// `a, b and 9 more`, in so many `lines` beside a label. `None` for no names.
pub fn names_within(lines: usize, names: &[impl AsRef<str>]) -> Option<String> {
    let with_first = |count: usize| {
        let shown = names[..count].iter().map(AsRef::as_ref).collect::<Vec<_>>().join(", ");
        if count == names.len() { shown } else { format!("{shown} and {} more", names.len() - count) }
    };
    let most = names.len().min(lines.saturating_mul(value_width()) / 3);
    let fitting = (1..=most).rev().map(with_first).find(|text| Cell::plain(text).height() <= lines);
    fitting.or_else(|| {
        (!names.is_empty()).then(|| Cell::plain(with_first(1)).cut_to(value_width() - 1).into_text())
    })
}
