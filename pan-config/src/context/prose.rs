//! What a Markdown text says, in a form that wrapping, bullets and line ends do not change.

use std::ops::Range;

use super::markdown::{Fences, after_item_marker, letters, unquoted};
use super::spacing::is_table_rule;

/// A text less its headings, comments, fence lines and table headers.
#[derive(Default)]
pub struct Prose<'a> {
    /// Its letters and digits. The spans below are of these.
    pub letters: String,
    pub lines: Vec<Line<'a>>,
    sentences: Vec<Range<usize>>,
}

pub struct Line<'a> {
    pub number: usize,
    pub text: &'a str,
    pub span: Range<usize>,
    pub is_code: bool,
}

impl<'a> Prose<'a> {
    pub fn of(text: &'a str) -> Self {
        let mut prose = Self::default();
        let (mut fences, mut in_comment) = (Fences::default(), false);
        let mut lines = text.lines().zip(1..).peekable();
        while let Some((line, number)) = lines.next() {
            let was_fenced = fences.is_open();
            if in_comment || (!was_fenced && line.trim_start().starts_with("<!--")) {
                in_comment = !line.contains("-->");
                prose.end_sentence();
                continue;
            }
            fences.pass(line);
            let is_code = fences.is_open();
            let next = lines.peek().map_or("", |(next, _)| next);
            if is_code != was_fenced || (!is_code && is_heading(line, next)) {
                prose.end_sentence();
            } else {
                prose.add(line, number, is_code);
            }
        }
        prose.end_sentence();
        prose
    }

    /// The lines, which a partial copy keeps, and the sentences, which a re-wrapped one does.
    pub fn passages(&self) -> impl Iterator<Item = (Range<usize>, &str)> {
        let spans = self.lines.iter().map(|line| &line.span).chain(&self.sentences);
        spans.map(|span| (span.clone(), &self.letters[span.clone()]))
    }

    fn add(&mut self, line: &'a str, number: usize, is_code: bool) {
        let item = after_item_marker(line);
        let text = item.unwrap_or(unquoted(line)).trim();
        if is_code || item.is_some() || text.is_empty() || text.starts_with('|') {
            self.end_sentence();
        }
        let start = self.letters.len();
        for word in text.split_inclusive([' ', '。']) {
            self.letters.extend(letters(word));
            if word.trim_end_matches([' ', '*', '_', ')', '"']).ends_with(['.', '!', '?', '。']) {
                self.end_sentence();
            }
        }
        if self.letters.len() > start {
            self.lines.push(Line { number, text, span: start..self.letters.len(), is_code });
        }
    }

    fn end_sentence(&mut self) {
        let start = self.sentences.last().map_or(0, |last| last.end);
        if self.letters.len() > start {
            self.sentences.push(start..self.letters.len());
        }
    }
}

/// Of a section or of a table.
fn is_heading(line: &str, next: &str) -> bool {
    let (line, next) = (line.trim(), next.trim());
    let has_hashes = line.starts_with('#') && line.trim_start_matches('#').starts_with([' ', '\t']);
    let is_underline = next.len() > 1 && ['=', '-'].iter().any(|mark| next.chars().all(|c| c == *mark));
    has_hashes || is_table_rule(next) || (is_underline && after_item_marker(line).is_none())
}
