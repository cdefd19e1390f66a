//! What a harness may tell the model about a skill, command or agent before it is used.

use serde::{Deserialize, Serialize};

use super::SkillFile;
use super::codex::CodexFile;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Blurb {
    pub description: String,
    /// If not, the first line of the text stands in for the description.
    pub is_own: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub when_to_use: Option<String>,
    /// Those that an agent is limited to.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tools: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_manual_only: bool,
    /// It has `paths`, and waits until one of those is touched.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_conditional: bool,
    /// Its `agents/openai.yaml` says what `is_manual_only` says.
    #[serde(default, skip_serializing_if = "is_default")]
    pub declines_implicit_use: bool,
}

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Blurb {
    /// That of a skill which the user has made manual.
    pub(crate) const MANUAL: &Self = &Self {
        description: String::new(),
        is_own: true,
        when_to_use: None,
        tools: None,
        is_manual_only: true,
        is_conditional: false,
        declines_implicit_use: true,
    };

    /// The first line of the description.
    pub fn summary(&self) -> &str {
        self.description.lines().next().unwrap_or_default()
    }

    pub(crate) fn of(file: &SkillFile, beside: &CodexFile) -> Self {
        let tools = file.fields.known.get("tools");
        let policy = beside.fields.known.get("policy");
        Self {
            description: file.description(),
            is_own: file.has_description(),
            when_to_use: file.text("when_to_use").map(Into::into),
            tools: tools.map(|tools| tools.text().map_or_else(|| tools.texts().join(", "), Into::into)),
            is_manual_only: file.is_manual_only(),
            is_conditional: file.fields.known.contains_key("paths"),
            declines_implicit_use: policy.and_then(|it| it.get("allow_implicit_invocation").flag())
                == Some(false),
        }
    }
}
