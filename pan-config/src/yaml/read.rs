//! From text to a [`Node`], within limits that no honest file comes near.

use std::borrow::Cow;
use std::collections::HashMap;

use saphyr_parser::{Event, Parser, ScalarStyle, ScanError, StrInput};

use super::node::{Invalid, Map, Node, Value};
use crate::text::without_bom;

const MAX_DEPTH: usize = 64;
/// Roughly the bytes of memory that a document may take, with its aliases expanded.
const MAX_WEIGHT: usize = 32 << 20;
const MAX_REREAD_BYTES: usize = 1 << 20;
const NODE_WEIGHT: usize = 128;

const FALSE_SPACE: &str = "a no-break space (U+00A0) stands where YAML needs an ordinary one";
const TOO_DEEP: &str = "nested more than 64 levels deep";
const TOO_HEAVY: &str = "too many values, counting those that aliases repeat";

/// Why a text was not read.
#[derive(Debug)]
pub struct Unreadable {
    pub invalid: Invalid,
    cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Cause {
    Syntax,
    Indentation,
    OverLimit,
}

impl Unreadable {
    /// Whether the document is too large or deep, as opposed to badly written.
    pub fn is_over_limit(&self) -> bool {
        self.cause == Cause::OverLimit
    }

    fn new(cause: Cause, line: usize, reason: impl Into<String>) -> Self {
        Self { invalid: Invalid { line, reason: reason.into() }, cause }
    }

    /// The parser tells its errors apart by their text alone.
    fn of_parser(error: &ScanError) -> Self {
        let line = error.marker().line();
        match error.info() {
            "invalid indentation" => Self::new(Cause::Indentation, line, error.info()),
            info if info.contains("recursion limit") => Self::new(Cause::OverLimit, line, TOO_DEEP),
            info => Self::new(Cause::Syntax, line, info),
        }
    }
}

pub fn parse(text: &str) -> Result<Node, Invalid> {
    try_parse(text).map_err(|unreadable| unreadable.invalid)
}

/// Like [`parse`], for a caller that has another way to read what is merely badly written.
pub fn try_parse(text: &str) -> Result<Node, Unreadable> {
    let mut text = Cow::Borrowed(text);
    // Strict YAML wants a closing `]` or `}` indented past its key. Overdeck and people do not.
    for _ in 0..MAX_REREAD_BYTES / (text.len() + 1) {
        match parse_strictly(&text) {
            Err(fault) if fault.cause == Cause::Indentation => {
                let start = text.split_inclusive('\n').take(fault.invalid.line - 1).map(str::len).sum();
                if !text[start..].trim_start_matches(' ').starts_with([']', '}']) {
                    return Err(fault);
                }
                text.to_mut().insert(start, ' ');
            }
            parsed => return parsed,
        }
    }
    parse_strictly(&text)
}

fn parse_strictly(text: &str) -> Result<Node, Unreadable> {
    // The parser would take it for the end of the text.
    if let Some(at) = text.find('\0') {
        return invalid(text[..at].split('\n').count(), "a NUL character");
    }
    read(text).map_err(|fault| {
        // The parser stumbles on that line or the next, over something that looks right.
        let mut nearby =
            text.lines().zip(1..).take(fault.invalid.line).skip(fault.invalid.line.saturating_sub(2));
        let cause = nearby.find(|(line, _)| has_false_space(line.trim_start_matches(' ')));
        cause
            .filter(|_| !fault.is_over_limit())
            .map_or(fault, |(_, line)| Unreadable::new(Cause::Syntax, line, FALSE_SPACE))
    })
}

/// Text copied from a web page often has no-break spaces, which YAML takes for letters.
fn has_false_space(text: &str) -> bool {
    !text.is_ascii() && (text.starts_with('\u{a0}') || text.contains(":\u{a0}"))
}

fn read(text: &str) -> Result<Node, Unreadable> {
    let mut reader =
        Reader { parser: Parser::new_from_str(without_bom(text)), anchors: HashMap::new(), weight: 0 };
    let mut root = Node::default();
    loop {
        match reader.next()? {
            (Event::StreamEnd, _) => return Ok(root),
            (Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd, _) => {}
            (event, line) => {
                let document = reader.node(event, line, 0)?;
                if root.is_empty() {
                    root = document;
                } else if !document.is_empty() {
                    return invalid(line, "a second document starts after `---`");
                }
            }
        }
    }
}

fn invalid<T>(line: usize, reason: impl Into<String>) -> Result<T, Unreadable> {
    Err(Unreadable::new(Cause::Syntax, line, reason))
}

fn over_limit<T>(line: usize, reason: &str) -> Result<T, Unreadable> {
    Err(Unreadable::new(Cause::OverLimit, line, reason))
}

struct Reader<'a> {
    parser: Parser<'a, StrInput<'a>>,
    /// Each anchored node with its weight.
    anchors: HashMap<usize, (Node, usize)>,
    weight: usize,
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> Result<(Event<'a>, usize), Unreadable> {
        match self.parser.next_event() {
            Some(Ok((event, span))) => Ok((event, span.start.line())),
            Some(Err(error)) => Err(Unreadable::of_parser(&error)),
            None => Ok((Event::StreamEnd, 0)),
        }
    }

    fn spend(&mut self, weight: usize, line: usize) -> Result<(), Unreadable> {
        self.weight += weight;
        if self.weight > MAX_WEIGHT {
            return over_limit(line, TOO_HEAVY);
        }
        Ok(())
    }

    fn node(&mut self, event: Event<'a>, line: usize, depth: usize) -> Result<Node, Unreadable> {
        if depth > MAX_DEPTH {
            return over_limit(line, TOO_DEEP);
        }
        let weight_before = self.weight;
        self.spend(NODE_WEIGHT, line)?;
        let (value, anchor) = match event {
            Event::Alias(anchor) => {
                let Some((node, weight)) = self.anchors.get(&anchor).cloned() else {
                    return invalid(line, "an alias refers to the value that holds it");
                };
                self.spend(weight, line)?;
                return if depth + height(&node) > MAX_DEPTH { over_limit(line, TOO_DEEP) } else { Ok(node) };
            }
            Event::Scalar(text, style, anchor, _) => {
                self.spend(text.len(), line)?;
                let value = match (style, &*text) {
                    (ScalarStyle::Plain, "" | "~" | "null" | "Null" | "NULL") => Value::Null,
                    (ScalarStyle::Plain, text) if has_false_space(text.split(' ').next().unwrap_or(text)) => {
                        return invalid(line, FALSE_SPACE);
                    }
                    (ScalarStyle::Plain, _) => Value::Plain(text.into_owned()),
                    _ => Value::Text(text.into_owned()),
                };
                (value, anchor)
            }
            Event::SequenceStart(anchor, _) => (Value::List(self.list(depth + 1)?), anchor),
            Event::MappingStart(anchor, _) => (Value::Map(Box::new(self.map(depth + 1)?)), anchor),
            _ => return invalid(line, "a value is missing"),
        };
        let node = Node { line, key_line: line, value };
        if anchor != 0 {
            let weight = self.weight - weight_before;
            self.spend(weight, line)?;
            self.anchors.insert(anchor, (node.clone(), weight));
        }
        Ok(node)
    }

    fn list(&mut self, depth: usize) -> Result<Vec<Node>, Unreadable> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd, _) => return Ok(items),
                (event, line) => items.push(self.node(event, line, depth)?),
            }
        }
    }

    fn map(&mut self, depth: usize) -> Result<Map, Unreadable> {
        let mut map = Map::default();
        let mut merges = Vec::new();
        loop {
            let (key, line) = match self.next()? {
                (Event::MappingEnd, _) => break,
                (event, line) => (self.node(event, line, depth)?.value, line),
            };
            let (event, _) = self.next()?;
            let value = Node { key_line: line, ..self.node(event, line, depth)? };
            match key {
                Value::Plain(key) if key == "<<" => merges.push(value),
                Value::Plain(key) | Value::Text(key) => match map.entry(key) {
                    indexmap::map::Entry::Vacant(entry) => drop(entry.insert(value)),
                    taken => return invalid(line, format!("the key `{}` appears twice", taken.key())),
                },
                _ => return invalid(line, "a key must be text"),
            }
        }
        for source in merges.iter().flat_map(Node::items) {
            if source.as_map().is_none() {
                return invalid(source.line, "`<<` can only merge maps");
            }
            for (key, value) in source.entries() {
                map.entry(key.to_owned()).or_insert_with(|| value.clone());
            }
        }
        Ok(map)
    }
}

fn height(node: &Node) -> usize {
    match &node.value {
        Value::List(items) => 1 + items.iter().map(height).max().unwrap_or(0),
        Value::Map(map) => 1 + map.values().map(height).max().unwrap_or(0),
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn invisible_faults_are_named() {
        let cases = [
            ("a:\n  b:\u{a0}true\n", "no-break"),
            ("a:\n  b:\u{a0}true\n  c: 1\n", "no-break"),
            ("a:\n\u{a0}\u{a0}b: true\n", "no-break"),
            ("a: 1\nb: 2\0\nc: 3\n", "NUL"),
        ];
        for (text, cause) in cases {
            let fault = parse(text).unwrap_err();
            assert!(fault.reason.contains(cause) && fault.line <= 2, "{text:?}: {fault}");
        }
        assert_eq!(parse("a: b\u{a0}c").unwrap().get("a").text(), Some("b\u{a0}c"));
    }

    #[test]
    fn scalars_keep_their_text() {
        let root = parse("\u{feff}ref: 1.10\r\n123: 0012e4\r\nx: Off\r\n").unwrap();
        assert_eq!(root.get("ref").text(), Some("1.10"));
        assert_eq!(root.get("123").text(), Some("0012e4"));
        assert_eq!(root.get("x").flag(), Some(false));
    }

    #[test]
    fn own_keys_beat_merged_ones_and_earlier_merges_beat_later() {
        let root = parse("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {<<: [*a, *b], x: 3}").unwrap();
        assert_eq!(*root.get("c"), parse("{x: 3, y: 1, z: 2}").unwrap());
    }

    #[test]
    fn faults_are_named_with_their_line() {
        let fault = |text: &str| parse(text).unwrap_err().to_string();
        assert_eq!(fault("a: 1\nb: 2\na: 3\n"), "line 3: the key `a` appears twice");
        assert_eq!(fault("a: 1\n---\nb: 2\n"), "line 3: a second document starts after `---`");
        assert_eq!(fault("a: &a [*a]\n"), "line 1: an alias refers to the value that holds it");
        let chain: String = (1..200).map(|n| format!("k{n}: &k{n} [*k{}]\n", n - 1)).collect();
        assert!(fault(&format!("k0: &k0 x\n{chain}")).ends_with("nested more than 64 levels deep"));
    }
}
