//! A document as a tree.

use anyhow::{Result, bail};
use indexmap::IndexMap;

pub type Map = IndexMap<String, Node, foldhash::fast::RandomState>;

/// A value with aliases and merges applied. Two nodes are equal if they mean the same.
#[derive(Clone, Debug, Default)]
pub struct Node {
    pub line: usize,
    /// In a map, the line of its key, which may be above its own.
    pub key_line: usize,
    pub value: Value,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    #[default]
    Null,
    /// Unquoted, so it may be meant as a boolean or a number.
    Plain(String),
    Text(String),
    List(Vec<Node>),
    Map(Box<Map>),
}

static NULL: Node = Node { line: 0, key_line: 0, value: Value::Null };

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        match (self.text(), other.text()) {
            (Some(ours), Some(theirs)) => ours == theirs,
            _ => self.value == other.value || (self.is_empty() && other.is_empty()),
        }
    }
}

impl From<Value> for Node {
    fn from(value: Value) -> Self {
        Self { line: 0, key_line: 0, value }
    }
}

impl From<Map> for Node {
    fn from(map: Map) -> Self {
        Value::Map(Box::new(map)).into()
    }
}

impl From<&str> for Node {
    fn from(text: &str) -> Self {
        Value::Text(text.to_owned()).into()
    }
}

impl From<bool> for Node {
    fn from(flag: bool) -> Self {
        Value::Plain(flag.to_string()).into()
    }
}

impl Node {
    /// The value at `key`; null if there is none.
    pub fn get(&self, key: &str) -> &Self {
        self.as_map().and_then(|map| map.get(key)).unwrap_or(&NULL)
    }

    pub(crate) fn at(&self, path: &[&str]) -> &Self {
        path.iter().fold(self, |node, key| node.get(key))
    }

    pub(crate) fn as_map(&self) -> Option<&Map> {
        if let Value::Map(map) = &self.value { Some(map) } else { None }
    }

    /// Null, or a map without entries.
    pub fn is_empty(&self) -> bool {
        self.value == Value::Null || self.as_map().is_some_and(Map::is_empty)
    }

    /// A scalar as typed: `1.10` stays `1.10`.
    pub fn text(&self) -> Option<&str> {
        if let Value::Plain(text) | Value::Text(text) = &self.value { Some(text) } else { None }
    }

    pub fn flag(&self) -> Option<bool> {
        let text = self.text()?;
        let among = |words: [&str; 3]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
        among(["true", "on", "yes"]).then_some(true).or(among(["false", "off", "no"]).then_some(false))
    }

    /// The items of a list. A lone value counts as a list of one.
    pub fn items(&self) -> &[Self] {
        match &self.value {
            Value::Null => &[],
            Value::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    pub(crate) fn texts(&self) -> Vec<String> {
        self.items().iter().filter_map(Self::text).map(str::to_owned).collect()
    }

    /// The map at `key`, which may be left out or empty, but may not be anything else.
    pub fn section(&self, key: &str) -> Result<&Self> {
        let section = self.get(key);
        if !matches!(section.value, Value::Null | Value::Map(_)) {
            bail!(Invalid {
                line: section.key_line,
                reason: format!("`{key}` must be a map of `name: value` entries")
            });
        }
        Ok(section)
    }

    pub fn entries(&self) -> impl Iterator<Item = (&str, &Self)> {
        self.as_map().into_iter().flatten().map(|(key, node)| (key.as_str(), node))
    }
}

/// What is wrong with a document, and where.
#[derive(Debug)]
pub struct Invalid {
    pub line: usize,
    pub reason: String,
}

impl std::fmt::Display for Invalid {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "line {}: {}", self.line, self.reason)
    }
}

impl std::error::Error for Invalid {}
