//! `agents/openai.yaml`, where a skill tells Codex about itself.

use super::{Finding, folded};
use crate::yaml::{self, Map, Node, Value};

pub const FILE: &str = "agents/openai.yaml";

#[derive(Default)]
pub struct CodexFile {
    fields: Map,
    /// Codex's parser might read what ours cannot, so such a file is never passed on.
    pub unreadable: Option<String>,
}

impl CodexFile {
    pub fn parse(text: &str) -> Self {
        match yaml::parse(text) {
            Ok(root) => Self { fields: root.as_map().cloned().unwrap_or_default(), unreadable: None },
            Err(invalid) => Self { fields: Map::default(), unreadable: Some(invalid.to_string()) },
        }
    }

    /// The MCP servers that Codex would offer to install, or install unasked.
    pub fn code(&self) -> Vec<Finding> {
        let dependencies =
            self.fields.iter().filter(|(key, value)| is_dependencies(key) && !value.is_empty());
        dependencies.map(|(_, value)| Finding::new("MCP dependencies", yaml::flow(value))).collect()
    }

    pub fn withhold_code(&mut self) {
        self.fields.retain(|key, _| !is_dependencies(key));
    }

    /// Codex's way to say `disable-model-invocation`.
    pub fn make_manual_only(&mut self) {
        let policy = self.fields.entry("policy".into()).or_default();
        let mut settings = policy.as_map().cloned().unwrap_or_default();
        settings.insert("allow_implicit_invocation".into(), false.into());
        *policy = settings.into();
    }

    /// Empty if there is nothing to say.
    pub fn render(&self) -> String {
        self.fields
            .iter()
            .map(|(key, value)| format!("{}: {}\n", yaml::key(key), yaml::flow(value)))
            .collect()
    }
}

fn is_dependencies(key: &str) -> bool {
    folded(key) == "dependencies"
}

pub(super) fn accepts_metadata(metadata: &Node) -> bool {
    metadata.as_map().is_some()
        && !matches!(metadata.get("short-description").value, Value::List(_) | Value::Map(_))
}
