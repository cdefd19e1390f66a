//! Holding a map to the keys that it may have, for a file in which none may be passed over.

use super::node::{Invalid, Node, Value};
use crate::text::enumerated;

/// What a value has to be.
#[derive(Clone, Copy)]
pub enum Shape {
    Text,
    /// A list of texts, or a lone one.
    Texts,
    Flag,
    /// It may be left empty.
    Map,
}

impl Shape {
    pub fn check(self, key: &str, node: &Node) -> Result<(), Invalid> {
        let is_text = |node: &Node| node.text().is_some();
        let (fits, wanted) = match self {
            Self::Text => (is_text(node), "one value"),
            Self::Texts => (node.value != Value::Null && node.items().iter().all(is_text), "a list of names"),
            Self::Flag => (node.flag().is_some(), "`true` or `false`"),
            Self::Map => {
                (matches!(node.value, Value::Null | Value::Map(_)), "a map of `name: value` entries")
            }
        };
        if fits {
            return Ok(());
        }
        Err(Invalid { line: node.key_line, reason: format!("`{key}` must be {wanted}") })
    }
}

impl Node {
    /// Fails at the first key that is not `known`, or whose value has another shape.
    pub fn check_keys(&self, known: &[(&str, Shape)]) -> Result<(), Invalid> {
        for (key, node) in self.entries() {
            let Some((_, shape)) = known.iter().find(|(name, _)| *name == key) else {
                let names = enumerated(known.iter().map(|(name, _)| *name), "or");
                let reason = format!("`{key}` is not a key here; write {names}");
                return Err(Invalid { line: node.key_line, reason });
            };
            shape.check(key, node)?;
        }
        Ok(())
    }
}
