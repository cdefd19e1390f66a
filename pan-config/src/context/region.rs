//! The managed region of a `CLAUDE.md` or `AGENTS.md`. Every byte outside it is the user's.
//!
//! A marker counts if it starts a line outside any code fence. Where markers do not form exactly
//! one pair, we cannot tell whose text lies between them, and refuse.

use std::ops::Range;

use camino::Utf8Path;

use super::markdown::{self, Fences, with_newlines};
use crate::error::problem;
use crate::sys::disk;
use crate::text::without_bom;
use crate::yaml::Invalid;

pub const BEGIN: &str =
    "<!-- BEGIN OVERDECK CONTEXT — managed by `pan sync`; edit the layer source, not this region -->";
pub const END: &str = "<!-- END OVERDECK CONTEXT -->";
/// Enough to know the begin marker after an editor has changed its dash.
const BEGIN_PREFIX: &str = "<!-- BEGIN OVERDECK CONTEXT";

const LINE_ENDS: [char; 2] = ['\r', '\n'];

/// The markers of a block that sync takes out.
pub type Foreign = (&'static str, &'static str);
pub const BEADS: Foreign = ("<!-- BEGIN BEADS INTEGRATION", "<!-- END BEADS INTEGRATION -->");
/// Overdeck's region under its former name.
pub const PANOPTICON: Foreign = ("<!-- BEGIN PANOPTICON CONTEXT", "<!-- END PANOPTICON CONTEXT -->");

#[derive(Clone, Copy)]
struct Line<'a> {
    number: usize,
    start: usize,
    /// Without its line end.
    text: &'a str,
}

impl Line<'_> {
    fn end(&self) -> usize {
        self.start + self.text.len()
    }

    fn is_begin(&self) -> bool {
        self.text.starts_with(BEGIN_PREFIX)
            && self.text.trim_end().ends_with("-->")
            && !self.text.contains(END)
    }

    fn is_end(&self) -> bool {
        self.text.trim_end() == END
    }
}

/// The lines outside closed code fences, and the opening line of a fence that never closes.
fn unfenced(text: &str) -> (Vec<Line<'_>>, Option<Line<'_>>) {
    let mut start = text.len() - without_bom(text).len();
    let mut lines = Vec::new();
    let mut fences = Fences::default();
    let mut lines_before_fence = 0;
    let mut number = 1;
    for whole in without_bom(text).split_inclusive(LINE_ENDS) {
        let line = Line { number, start, text: whole.trim_end_matches(LINE_ENDS) };
        start += whole.len();
        number += usize::from(!(whole.ends_with('\r') && text[start..].starts_with('\n')));
        lines.push(line);
        let was_open = fences.is_open();
        fences.pass(line.text);
        match (was_open, fences.is_open()) {
            (false, true) => lines_before_fence = lines.len() - 1,
            (true, false) => lines.truncate(lines_before_fence),
            _ => {}
        }
    }
    let unclosed = fences.is_open().then(|| lines[lines_before_fence]);
    (lines, unclosed)
}

/// From the start of the begin marker to the end of the end marker.
fn find(text: &str) -> Result<Option<Range<usize>>, Invalid> {
    let (lines, _) = unfenced(text);
    let markers: Vec<_> = lines.into_iter().filter(|line| line.is_begin() || line.is_end()).collect();
    let (line, reason) = match markers[..] {
        [] => return Ok(None),
        [begin, end] if begin.is_begin() && end.is_end() => {
            return Ok(Some(begin.start..end.start + END.len()));
        }
        [end, ..] if end.is_end() => (end, "this end marker has no begin marker above it"),
        [begin, end, extra, ..] if begin.is_begin() && end.is_end() => {
            (extra, "this marker is outside the region above it")
        }
        [begin, ..] => (begin, "this begin marker has no end marker"),
    };
    Err(Invalid { line: line.number, reason: reason.into() })
}

/// The text between the markers.
pub fn content(text: &str) -> Result<Option<&str>, Invalid> {
    let inner = |span: Range<usize>| {
        let marked = &text[span.start..span.end - END.len()];
        marked.split_once(LINE_ENDS).map_or("", |(_, rest)| rest.trim_start_matches(LINE_ENDS))
    };
    Ok(find(text)?.map(inner))
}

/// Whether a region's `current` text is `content`, however a formatter or an earlier release laid it out.
pub(super) fn is_in_step(current: &str, content: &str) -> bool {
    markdown::says_the_same(current, &harmless(content))
}

/// Whether a region's `current` text ends in the blank line that [`with`] leaves.
pub(super) fn is_padded(current: &str) -> bool {
    current.ends_with("\n\n") || current.ends_with("\n\r\n")
}

/// The text in which to look for a region. Only a regular file has any.
pub(super) fn text_at(path: &Utf8Path) -> anyhow::Result<String> {
    if !disk::is_file(path)? {
        return Ok(String::new());
    }
    Ok(disk::read_lossy(path)?.unwrap_or_default())
}

/// Whether the file at `path` has a region.
pub(super) fn is_in(path: &Utf8Path) -> anyhow::Result<bool> {
    Ok(matches!(content(&text_at(path)?), Ok(Some(_))))
}

/// The error for a file whose markers are wrong.
pub(super) fn refusal(path: &Utf8Path, invalid: &Invalid) -> anyhow::Error {
    problem(format_args!("{path}:{}: {}", invalid.line, invalid.reason), "correct or delete that line")
}

/// `text` with `content` as its region, which is appended if there is none.
pub fn with(text: &str, content: &str) -> Result<String, Invalid> {
    let span = find(text)?;
    // A region keeps its line ends, and a new one takes those of the file's first line.
    let eol = line_end_in(span.clone().map_or(text, |span| &text[span]));
    // Formatters want a blank line between a comment and the text beside it.
    let padding = if content.is_empty() { "" } else { "\n" };
    let region = format!("{BEGIN}\n{padding}{}{padding}{END}", harmless(content)).replace('\n', eol);
    let (above, below) = match span {
        Some(span) => (text[..span.start].to_owned(), &text[span.end..]),
        None if without_bom(text).is_empty() => (text.to_owned(), eol),
        None if text.ends_with('\n') => (format!("{text}{eol}"), eol),
        // The file had no final line end, so it gets none: `without` can then undo this exactly.
        None => (format!("{text}{eol}{eol}"), ""),
    };
    let updated = format!("{above}{region}{below}");
    if find(&updated).ok().flatten() == Some(above.len()..above.len() + region.len()) {
        return Ok(updated);
    }
    let line = unfenced(&above).1.map_or(1, |fence| fence.number);
    Err(Invalid { line, reason: "this code fence is never closed, and would swallow the region".into() })
}

fn line_end_in(text: &str) -> &'static str {
    if text.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r')) { "\r\n" } else { "\n" }
}

/// `content` as whole lines that hold no marker and leave no fence open.
fn harmless(content: &str) -> String {
    let indent = |line: &str| {
        let is_marker = line.starts_with("<!-- BEGIN ") || line.starts_with("<!-- END ");
        format!("{}{line}\n", if is_marker { " " } else { "" })
    };
    let lines: String = with_newlines(content).lines().map(indent).collect();
    let mut fences = Fences::default();
    lines.lines().for_each(|line| fences.pass(line));
    match fences.closer() {
        Some(closer) => format!("{lines}{closer}\n"),
        None => lines,
    }
}

/// `text` without its region, and without the blank line that came with it.
pub fn without(text: &str) -> Result<String, Invalid> {
    let Some(span) = find(text)? else { return Ok(text.to_owned()) };
    fn chop(text: &str, eol: &str) -> String {
        text.strip_suffix(eol).unwrap_or(text).to_owned()
    }
    let eol = line_end_in(&text[span.clone()]);
    let (above, below) = (&text[..span.start], &text[span.end..]);
    let has_gap = chop(above, eol).ends_with('\n');
    Ok(match below.strip_prefix(eol) {
        Some("") if has_gap => chop(above, eol),
        Some(below) => format!("{above}{below}"),
        None if has_gap && below.is_empty() => chop(&chop(above, eol), eol),
        None => format!("{above}{below}"),
    })
}

/// The user's own lines, each where it is in `text`: those of a region, under either name, are empty.
pub(super) fn blanked(text: &str) -> Result<String, Invalid> {
    let mut spans = closed_blocks(text, PANOPTICON);
    spans.extend(find(text)?);
    spans.sort_by_key(|span| span.start);
    let (mut kept, mut copied) = (String::new(), 0);
    for span in spans {
        // A block within the region has gone with it.
        let Some(before) = text.get(copied..span.start) else { continue };
        kept.push_str(before);
        copied = span.end;
        kept.extend(text[span].matches('\n'));
    }
    Ok(kept + &text[copied..])
}

/// `text` without each closed block of that kind, and how many there were.
pub fn strip(text: &str, kind: Foreign) -> (String, usize) {
    let blocks = closed_blocks(text, kind);
    let (mut kept, mut copied) = (String::new(), 0);
    for block in &blocks {
        kept.push_str(&text[copied..block.start]);
        let blank = text[block.end..].split_inclusive('\n').take_while(|line| line.trim().is_empty());
        copied = block.end + blank.map(str::len).sum::<usize>();
    }
    (kept + &text[copied..], blocks.len())
}

fn closed_blocks(text: &str, (begin, end): Foreign) -> Vec<Range<usize>> {
    let (mut blocks, mut open) = (Vec::new(), None);
    for line in unfenced(text).0 {
        if line.text.starts_with(begin) {
            // An earlier one that is still open was never closed, and stays.
            open = Some(line.start);
        } else if line.is_begin() || line.is_end() {
            open = None;
        } else if let Some(start) = open.take_if(|_| line.text.trim_end() == end) {
            blocks.push(start..line.end());
        }
    }
    blocks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markers_that_do_not_pair_up_are_refused_by_line() {
        for (text, line) in [
            (format!("a\n{BEGIN}\nnotes\n"), 2),
            (format!("notes\n{END}\n"), 2),
            (format!("{BEGIN}\nx\n{END}\nnotes\n{END}\n"), 5),
            (format!("{BEGIN}\nnotes\n{BEGIN}\nx\n{END}\n"), 1),
        ] {
            assert_eq!(with(&text, "new").unwrap_err().line, line, "{text}");
        }
    }

    #[test]
    fn quoted_markers_are_only_text() {
        let quoting = format!("```\n{BEGIN}\nx\n{END}\n```\n");
        let layer = format!("{END}\n{BEGIN}\n```\nunclosed");
        let once = with(&quoting, &layer).unwrap();
        assert_eq!(once, format!("{quoting}\n{BEGIN}\n\n {END}\n {BEGIN}\n```\nunclosed\n```\n\n{END}\n"));
        assert_eq!(with(&once, &layer).unwrap(), once);
    }

    #[test]
    fn only_closed_beads_blocks_go() {
        let (begin, end) = BEADS;
        let text = format!("{begin} -->\nmine\n{begin} profile:full -->\nx\n{end}\n\n    code\n");
        assert_eq!(strip(&text, BEADS), (format!("{begin} -->\nmine\n    code\n"), 1));
    }
}
