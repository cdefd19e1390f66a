//! The blank lines of a rendered layer, where tags and other harnesses' blocks have left gaps.

use super::markdown::{Fences, after_item_marker, unquoted};

struct Line<'a> {
    text: &'a str,
    has_tag: bool,
}

impl Line<'_> {
    fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }
}

/// What the lines so far have left open.
#[derive(Default)]
struct Surroundings<'a> {
    fences: Fences<'a>,
    in_table: bool,
    in_list: bool,
    in_indented_code: bool,
}

impl<'a> Surroundings<'a> {
    fn pass(&mut self, line: &'a str, follows_gap: bool) {
        let was_fenced = self.fences.is_open();
        self.fences.pass(line);
        if was_fenced {
            return;
        }
        let continues_table = self.in_table && !follows_gap && line.contains('|');
        self.in_table = continues_table || unquoted(line).starts_with('|') || is_table_rule(line);
        let is_lazy_continuation = !follows_gap && !line.starts_with('#');
        let continues_list = self.in_list && (line.starts_with([' ', '\t']) || is_lazy_continuation);
        self.in_list = continues_list || after_item_marker(line).is_some();
        self.in_indented_code = !self.in_list && is_indented_code(line);
    }

    /// The lines to keep of the blank ones in `gap`, between the lines so far and `line`.
    fn kept_of(&self, gap: &[Line<'a>], line: &str, next: Option<&Line>) -> Vec<&'a str> {
        // A tag's own line is not one that the author left blank.
        let authored: Vec<_> = gap.iter().filter(|it| !it.has_tag).map(|it| it.text).collect();
        if self.fences.is_open() || (self.in_indented_code && is_indented_code(line)) {
            return authored;
        }
        let starts_table = next.is_some_and(|next| is_table_rule(next.text));
        let is_next_row = self.in_table && line.contains('|') && !starts_table;
        let is_next_item = self.in_list && after_item_marker(line).is_some();
        if authored.is_empty() && (is_next_row || is_next_item) { Vec::new() } else { vec![""] }
    }
}

/// Joins `pieces`, which had tags between them. Code keeps its blank lines, tables and lists stay
/// whole, and any other gap becomes one blank line.
pub fn join(pieces: &[impl AsRef<str>]) -> String {
    let mut text = String::new();
    let mut tags = Vec::new();
    for piece in pieces {
        text.push_str(piece.as_ref());
        tags.push(text.len());
    }
    let lines = lines_of(text.trim_end(), &tags);

    let mut kept = Vec::new();
    let mut surroundings = Surroundings::default();
    let mut gap_start = 0;
    for (index, line) in lines.iter().enumerate().filter(|(_, line)| !line.is_blank()) {
        let gap = &lines[gap_start..index];
        if !gap.is_empty() && !kept.is_empty() {
            kept.extend(surroundings.kept_of(gap, line.text, lines.get(index + 1)));
        }
        surroundings.pass(line.text, kept.last() == Some(&""));
        kept.push(line.text);
        gap_start = index + 1;
    }
    kept.join("\n")
}

/// `tags` are offsets into `text`, in order.
fn lines_of<'a>(text: &'a str, mut tags: &[usize]) -> Vec<Line<'a>> {
    let mut lines = Vec::new();
    let mut start = 0;
    for line in text.split('\n') {
        let end = start + line.len();
        let on_line = tags.iter().take_while(|tag| **tag <= end).count();
        lines.push(Line { text: line, has_tag: on_line > 0 });
        tags = &tags[on_line..];
        start = end + 1;
    }
    lines
}

/// The row of dashes under a table's header.
pub fn is_table_rule(line: &str) -> bool {
    unquoted(line).chars().all(|c| "|-: \t".contains(c)) && line.contains('|') && line.contains('-')
}

fn is_indented_code(line: &str) -> bool {
    line.starts_with("    ") || line.starts_with('\t')
}
