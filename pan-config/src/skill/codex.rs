//! `agents/openai.yaml`, where a skill tells Codex about itself.

use super::fields::Fields;
use super::keys;
use crate::yaml::{self, Map, Node, Value};

pub const FILE: &str = "agents/openai.yaml";

pub struct CodexFile {
    /// Its code is the MCP servers that Codex would offer to install, or install unasked.
    pub fields: Fields,
    /// Codex's parser might read what ours cannot, so such a file is never passed on.
    pub unreadable: Option<String>,
}

impl CodexFile {
    pub fn parse(text: &str) -> Self {
        let (map, unreadable) = match yaml::parse(text) {
            Ok(root) => (root.as_map().cloned().unwrap_or_default(), None),
            Err(invalid) => (Map::default(), Some(invalid.to_string())),
        };
        Self { fields: Fields::new(&keys::CODEX, map), unreadable }
    }

    /// Codex's way to say `disable-model-invocation`.
    pub(crate) fn make_manual_only(&mut self) {
        let policy = self.fields.known.entry("policy".into()).or_default();
        let mut settings = policy.as_map().cloned().unwrap_or_default();
        settings.insert("allow_implicit_invocation".into(), false.into());
        *policy = settings.into();
    }

    /// `None` if there is nothing to say.
    pub(crate) fn to_text(&self) -> Option<String> {
        let line = |(key, value): (&String, &Node)| format!("{}: {}\n", yaml::key(key), yaml::flow(value));
        (!self.fields.known.is_empty()).then(|| self.fields.known.iter().map(line).collect())
    }
}

pub(super) fn accepts_metadata(metadata: &Node) -> bool {
    metadata.as_map().is_some()
        && !matches!(metadata.get("short-description").value, Value::List(_) | Value::Map(_))
}
