//! The top-level entries of a pack's YAML, sorted by what they can do.

use super::Finding;
use super::keys::{Keys, Role};
use crate::yaml::{self, Map, Node, Value};

pub(crate) const MERGE_KEY: &str = "<<";

pub struct Fields {
    pub(super) keys: &'static Keys,
    /// Those with a known key and a value.
    pub known: Map,
    /// The keys of the others, which no mount holds.
    pub unknown: Vec<String>,
}

impl Fields {
    pub fn new(keys: &'static Keys, mut map: Map) -> Self {
        let mut unknown = Vec::new();
        if !merge_quoted(&mut map) {
            unknown.push(MERGE_KEY.to_owned());
        }
        map.retain(|key, value| {
            let is_known = keys.role(key) != Role::Unknown;
            if !is_known {
                unknown.push(key.clone());
            }
            is_known && !value.is_empty()
        });
        Self { keys, known: map, unknown }
    }

    pub fn code(&self) -> Vec<Finding> {
        let finding = |(key, value): (&String, &Node)| match self.keys.role(key) {
            Role::Code(label) => Some(Finding::new(label, yaml::flow(value))),
            _ => None,
        };
        self.known.iter().filter_map(finding).collect()
    }

    pub(crate) fn withhold_code(&mut self) {
        self.known.retain(|key, _| self.keys.role(key) == Role::Inert);
    }

    /// Changes each piece of text in the code. Being done to values, that cannot make YAML syntax.
    pub(crate) fn rewrite_code(&mut self, change: &mut impl FnMut(&str) -> String) {
        for (key, value) in &mut self.known {
            if self.keys.role(key) != Role::Inert {
                rewrite(value, change);
            }
        }
    }
}

fn rewrite(node: &mut Node, change: &mut impl FnMut(&str) -> String) {
    match &mut node.value {
        Value::Null => {}
        Value::Plain(text) | Value::Text(text) => *text = change(text),
        Value::List(items) => items.iter_mut().for_each(|item| rewrite(item, change)),
        Value::Map(map) => map.values_mut().for_each(|value| rewrite(value, change)),
    }
}

/// Applies each `<<` that YAML takes for plain text, since Claude Code merges those too.
/// Returns whether the outermost one, if any, held only maps.
fn merge_quoted(map: &mut Map) -> bool {
    map.values_mut().for_each(merge_inside);
    let Some(sources) = map.shift_remove(MERGE_KEY) else { return true };
    for (key, value) in sources.items().iter().flat_map(Node::entries) {
        map.entry(key.to_owned()).or_insert_with(|| value.clone());
    }
    sources.items().iter().all(|source| source.as_map().is_some())
}

fn merge_inside(node: &mut Node) {
    match &mut node.value {
        Value::List(items) => items.iter_mut().for_each(merge_inside),
        Value::Map(map) => drop(merge_quoted(map)),
        _ => {}
    }
}
