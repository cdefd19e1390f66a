//! Labelled rows that can be folded to fit a screen.

use std::fmt::Display;

use anstyle::Style;

use crate::terminal::{Cell, DIM, Terminal, YELLOW, value_width};
use crate::wrap;

/// The rows that ask for a decision, and stand out.
const TO_NOTICE: [&str; 8] =
    ["Take note", "Withheld", "Lapsed", "Updates", "Missing", "Overflow", "Twice", "Warnings"];

#[derive(Default)]
pub struct Sheet {
    rows: Vec<Row>,
}

struct Row {
    label: String,
    values: Vec<String>,
}

impl Sheet {
    pub fn field(&mut self, label: &str, value: impl Display) {
        self.fields(label, [value]);
    }

    /// A label with a line for each value, or nothing if there is none.
    pub fn fields(&mut self, label: &str, values: impl IntoIterator<Item = impl Display>) {
        let values: Vec<_> = values.into_iter().map(|value| Cell::plain(value).into_text()).collect();
        if !values.is_empty() {
            self.rows.push(Row { label: label.to_owned(), values });
        }
    }

    /// Keeps only the rows with these labels.
    pub fn retain(&mut self, labels: &[&str]) {
        self.rows.retain(|row| labels.contains(&row.label.as_str()));
    }

    pub fn append(&mut self, other: Self) {
        self.rows.extend(other.rows);
    }

    pub fn print(&self, out: &Terminal) {
        self.rows.iter().for_each(|row| row.print(out, row.values.iter().cloned()));
    }

    /// In at most `lines`. The rows in `dispensable` go first, in that order, and `hint` says how to see all.
    pub fn print_within(mut self, out: &Terminal, lines: usize, dispensable: &[&str], hint: &str) {
        let height = |value: &String| Cell::plain(value).height();
        if self.rows.iter().flat_map(|row| &row.values).map(height).sum::<usize>() <= lines {
            return self.print(out);
        }
        let lines = lines - 1;
        self.rows.retain(|row| row.values != ["none"]);
        for label in dispensable {
            // Two thirds for first lines leave room for a few second ones.
            if self.rows.len() > lines * 2 / 3 {
                self.rows.retain(|row| row.label != *label);
            }
        }
        self.rows.truncate(lines);
        let mut shares = vec![1; self.rows.len()];
        for _ in self.rows.len()..lines {
            let wanting = shares.iter_mut().zip(&self.rows).filter(|(share, row)| **share < row.values.len());
            let Some((share, _)) = wanting.min_by_key(|(share, _)| **share) else { break };
            *share += 1;
        }
        self.rows.iter().zip(shares).for_each(|(row, share)| row.print(out, row.in_lines(share)));
        out.styled(DIM, hint);
    }
}

impl Row {
    fn print(&self, out: &Terminal, values: impl IntoIterator<Item = String>) {
        let style = if TO_NOTICE.contains(&self.label.as_str()) { YELLOW } else { Style::new() };
        out.cells(&self.label, values.into_iter().map(|value| Cell::new(style, value)));
    }

    fn in_lines(&self, lines: usize) -> Vec<String> {
        let line = |(index, value): (usize, &String)| match self.values.len() - lines {
            // Where a pack comes from is what a person trusts.
            _ if self.label == "Source" => value.clone(),
            // Half of a command is worse than one more line.
            more if (more == 0 || index + 1 < lines) && wrap::has_command(value) => value.clone(),
            more if wrap::has_command(value) => format!("{value} (and {more} more)"),
            more @ 1.. if index + 1 == lines => {
                format!("{} (and {more} more)", shortened(value, value_width() - 17))
            }
            _ => shortened(value, value_width() - 1),
        };
        self.values.iter().take(lines).enumerate().map(line).collect()
    }
}

fn shortened(text: &str, columns: usize) -> String {
    Cell::plain(text).cut_to(columns).into_text()
}
