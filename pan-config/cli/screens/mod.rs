//! What a person is shown before a question.

pub mod changes;
pub mod code;

use pan_config::model::Survey;
use pan_config::names::is_commit;
use pan_config::settings::PackEntry;

use crate::terminal::{Cell, DIM, value_width};

/// `6.0.1 (abc1234)`, or `main (abc1234)` for a pack that does not number its releases as one.
pub fn version(entry: &PackEntry, survey: Option<&Survey>) -> String {
    let declared = survey.and_then(Survey::version);
    match declared.or(Some(&entry.reference).filter(|reference| !is_commit(reference)).map(String::as_str)) {
        Some(name) => format!("{name} ({})", entry.commit.short()),
        None => entry.commit.short().to_owned(),
    }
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
