//! One spelling for each value, which strict and sloppy parsers read alike.

use super::node::{Node, Value};
use crate::text;

/// `node` on one line.
pub fn flow(node: &Node) -> String {
    let join = |parts: Vec<String>| parts.join(", ");
    match &node.value {
        Value::Null => "null".into(),
        Value::Plain(text) if is_literal(text) => text.clone(),
        Value::Plain(text) | Value::Text(text) => quoted(text),
        Value::List(items) => format!("[{}]", join(items.iter().map(flow).collect())),
        Value::Map(map) => {
            let entries = map.iter().map(|(name, value)| format!("{}: {}", key(name), flow(value)));
            format!("{{{}}}", join(entries.collect()))
        }
    }
}

/// `text` without quotes where no parser could take it for anything but text.
pub fn key(text: &str) -> String {
    let is_word = text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_/".contains(c))
        && !text.contains("---")
        && !["true", "false", "null", "on", "off", "yes", "no", "y", "n"].contains(&&*text.to_lowercase());
    if is_word { text.to_owned() } else { quoted(text) }
}

/// A boolean, or a number whose text survives being parsed.
fn is_literal(text: &str) -> bool {
    matches!(text, "true" | "false") || text.parse::<i32>().is_ok_and(|number| number.to_string() == text)
}

// Claude Code ends the frontmatter at the first `---`, even in the middle of a string.
fn quoted(text: &str) -> String {
    text::quoted(text).replace("---", "--\\u002d")
}
