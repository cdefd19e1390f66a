//! Settings files, in the many styles in which people write them.

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::select;

/// The keys that edits go for. Few, so that an edit often meets an entry that is there.
pub const KEYS: &[&str] = &["skills", "packs", "tools/lint", "123", "no"];

/// Values of an entry in block style. `>` at the start of a line stands for one more indent.
#[rustfmt::skip]
const BLOCK_VALUES: &[&str] = &[
    "true", "off", "1.10", "", "~", "{}", "[]", "plain words", "https://host/a#b", "'it''s # text'", "\"a: \\\"b\\\"\"",
    "é 🦀", "[a, 'b', {c: d}]", "|\n>line one\n\n># text\n>  key: deeper", ">-\n>folded\n>text", "|+\n>kept",
    "\n>- a\n>- b", "\n- flush\n- list", "\n>- name: a\n>  path: b\n>- [c]", "\"two\n>lines\"", "\n>on its own line",
];
const FLOW_VALUES: &[&str] = &["true", "off", "1.10", "~", "{}", "[a, b]", "'it''s # text'", "\"a, b\""];

#[derive(Clone, Debug)]
enum Shape {
    /// As written in block style, and in flow style.
    Leaf(&'static str, &'static str),
    Map(Layout, Vec<Entry>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Layout {
    Block,
    Flow,
    /// Flow style with an entry on each line.
    Spread,
}

#[derive(Clone, Debug)]
struct Entry {
    key: &'static str,
    quote: &'static str,
    /// Blank lines, and comments with or without the entry's indent.
    above: &'static str,
    comment_beside: bool,
    value: Shape,
}

fn entries(values: impl Strategy<Value = Shape>, least: usize) -> impl Strategy<Value = Vec<Entry>> {
    let above = select(&["", "", "", "\n", ">#\n", "#\n", "\n>#\n>#\n"][..]);
    let style = (select(&["", "", "'", "\""][..]), above, proptest::bool::weighted(0.3), values);
    let entry =
        |(key, (quote, above, comment_beside, value))| Entry { key, quote, above, comment_beside, value };
    btree_map(select([KEYS, &["other", "x y"]].concat()), style, least..4)
        .prop_map(move |map| map.into_iter().map(entry).collect::<Vec<_>>())
        .prop_shuffle()
}

/// A document whose comments all read `# note N.`, each with its own number.
pub fn document() -> impl Strategy<Value = String> {
    let leaf = (select(BLOCK_VALUES), select(FLOW_VALUES)).prop_map(|(block, flow)| Shape::Leaf(block, flow));
    let shape = leaf.prop_recursive(3, 16, 3, |inner| {
        let layout = select(&[Layout::Block, Layout::Block, Layout::Block, Layout::Flow, Layout::Spread][..]);
        (layout, entries(inner, 1)).prop_map(|(layout, entries)| Shape::Map(layout, entries))
    });
    let head = select(&["", "", "---\n", "#\n\n", "#\n---\n"][..]);
    let tail = select(&["", "", "#\n", "\n"][..]);
    let quirks = vec(proptest::bool::weighted(0.2), 4);
    (entries(shape, 0), select(&[2, 4, 3][..]), head, tail, quirks).prop_map(
        |(entries, unit, head, tail, quirks)| {
            let [bom, crlf, unfinished, json] = quirks[..] else { unreachable!() };
            let mut writer = Writer { text: String::new(), unit, comments: 0 };
            writer.filler(head, 0);
            if json && unit == 2 {
                writer.flow(Layout::Spread, &entries, 0);
                writer.text += "\n";
            } else {
                writer.block(&entries, 0);
            }
            writer.filler(tail, 0);
            let text = if unfinished { writer.text.trim_end() } else { &writer.text };
            format!(
                "{}{}",
                if bom { "\u{feff}" } else { "" },
                text.replace('\n', if crlf { "\r\n" } else { "\n" })
            )
        },
    )
}

struct Writer {
    text: String,
    unit: usize,
    comments: usize,
}

impl Writer {
    fn indent(&self, depth: usize) -> String {
        " ".repeat(depth * self.unit)
    }

    /// Writes `pattern` with an indent for each `>`, and a fresh comment for each `#`.
    fn filler(&mut self, pattern: &str, depth: usize) {
        for c in pattern.chars() {
            self.comments += usize::from(c == '#');
            self.text += &match c {
                '>' => self.indent(depth),
                '#' => format!("# note {}.", self.comments),
                _ => c.to_string(),
            };
        }
    }

    fn key(&mut self, Entry { key, quote, .. }: &Entry) {
        self.text += &format!("{quote}{key}{quote}:");
    }

    fn end_line(&mut self, with_comment: bool) {
        self.filler(if with_comment { " #\n" } else { "\n" }, 0);
    }

    fn block(&mut self, entries: &[Entry], depth: usize) {
        for entry in entries {
            self.filler(&format!("{}>", entry.above), depth);
            self.key(entry);
            match &entry.value {
                Shape::Leaf(text, _) => {
                    let mut lines = text.split('\n');
                    self.text += format!(" {}", lines.next().unwrap()).trim_end();
                    self.end_line(entry.comment_beside && !text.starts_with("\"two"));
                    for line in lines {
                        let (depth, line) =
                            line.strip_prefix('>').map_or((depth, line), |it| (depth + 1, it));
                        self.text += &format!("{}\n", format!("{}{line}", self.indent(depth)).trim_end());
                    }
                }
                Shape::Map(Layout::Block, inner) => {
                    self.end_line(entry.comment_beside);
                    self.block(inner, depth + 1);
                }
                Shape::Map(layout, inner) => {
                    self.text += " ";
                    self.flow(*layout, inner, depth);
                    self.end_line(entry.comment_beside);
                }
            }
        }
    }

    fn flow(&mut self, layout: Layout, entries: &[Entry], depth: usize) {
        let is_spread = layout == Layout::Spread;
        self.text += if is_spread { "{\n" } else { "{" };
        for (index, entry) in entries.iter().enumerate() {
            if is_spread {
                self.filler(&format!("{}>", entry.above), depth + 1);
            }
            self.key(entry);
            self.text += " ";
            match &entry.value {
                Shape::Leaf(_, text) => self.text += text,
                Shape::Map(inner, entries) => {
                    self.flow(if is_spread { *inner } else { layout }, entries, depth + 1)
                }
            }
            if index + 1 < entries.len() {
                self.text += if is_spread { "," } else { ", " };
            }
            if is_spread {
                self.end_line(entry.comment_beside);
            }
        }
        self.filler(if is_spread { ">}" } else { "}" }, depth);
    }
}
