//! What we need to know of Markdown: where code is fenced, and what a formatter leaves unchanged.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

/// `text` with `\n` for every kind of line end.
pub(super) fn with_newlines(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// Follows code fences line by line.
#[derive(Default)]
pub struct Fences<'a> {
    opening: Option<&'a str>,
}

impl<'a> Fences<'a> {
    pub fn is_open(&self) -> bool {
        self.opening.is_some()
    }

    /// The backticks or tildes that would close the open fence.
    pub fn closer(&self) -> Option<&'a str> {
        self.opening
    }

    pub fn pass(&mut self, line: &'a str) {
        // A fence may open on the first line of a list item.
        let line = if self.is_open() { line } else { after_item_marker(line).unwrap_or(line) };
        let Some((run, info)) = fence(line) else { return };
        match self.opening {
            None if !(run.starts_with('`') && info.contains('`')) => self.opening = Some(run),
            Some(opening) if run.starts_with(opening) && info.trim().is_empty() => self.opening = None,
            _ => {}
        }
    }
}

/// The run of backticks or tildes that makes `line` a fence, and what follows it.
fn fence(line: &str) -> Option<(&str, &str)> {
    let line = line.trim_start_matches(' ');
    let mark = line.chars().next().filter(|c| matches!(c, '`' | '~'))?;
    let (run, info) = line.split_at(line.len() - line.trim_start_matches(mark).len());
    (run.len() >= 3).then_some((run, info))
}

pub fn unquoted(line: &str) -> &str {
    line.trim_start_matches([' ', '\t', '>'])
}

/// If `line` starts a list item, its text.
pub fn after_item_marker(line: &str) -> Option<&str> {
    let line = unquoted(line);
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = if after_number.len() < line.len() {
        after_number.strip_prefix(['.', ')'])
    } else {
        line.strip_prefix(['-', '*', '+'])
    };
    rest?.strip_prefix([' ', '\t'])
}

/// Whether two texts differ in layout at most: bullets, emphasis marks, wrapping, padding.
pub fn says_the_same(one: &str, other: &str) -> bool {
    if one.trim_end() == other.trim_end() {
        return true;
    }
    // The parser drops some text, such as a table's surplus cells.
    letters(one).eq(letters(other)) && outline(&with_newlines(one)) == outline(&with_newlines(other))
}

/// Letters and digits, less the numbers of list items.
pub fn letters(text: &str) -> impl Iterator<Item = char> {
    let words = text.split_whitespace().filter(|word| !is_item_number(word));
    words.flat_map(str::chars).filter(|c| c.is_alphanumeric())
}

fn is_item_number(word: &str) -> bool {
    word.strip_suffix(['.', ')']).is_some_and(|number| number.parse::<u32>().is_ok())
}

/// The document's structure, with the text between its parts in one spelling.
fn outline(text: &str) -> Vec<Event<'_>> {
    let mut outline = Vec::new();
    let mut pending = String::new();
    let mut follows_paragraph = false;
    let options = Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | Options::ENABLE_STRIKETHROUGH;
    for event in Parser::new_ext(text, options) {
        let ends_paragraph = event == Event::End(TagEnd::Paragraph);
        match event {
            Event::Text(text) | Event::Html(text) => pending.push_str(&text),
            Event::SoftBreak => pending.push(' '),
            // A list is the same with or without blank lines, which wrap its items in paragraphs.
            Event::Start(Tag::Paragraph) if !follows_paragraph => {}
            Event::End(TagEnd::Paragraph) => {}
            other => {
                let text = match other {
                    Event::End(TagEnd::CodeBlock) => without_trailing_spaces(&pending),
                    Event::End(TagEnd::HtmlBlock) => without_trailing_spaces(pending.trim()),
                    _ => words(&pending),
                };
                outline.extend([Event::Text(text.into()), other]);
                pending.clear();
            }
        }
        follows_paragraph = ends_paragraph;
    }
    outline.push(Event::Text(words(&pending).into()));
    outline
}

fn words(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn without_trailing_spaces(text: &str) -> String {
    text.lines().map(str::trim_end).collect::<Vec<_>>().join("\n")
}
