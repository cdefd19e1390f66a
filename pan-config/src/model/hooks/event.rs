//! The events of Claude Code that some other harness has too.

use std::fmt::{self, Debug, Display};
use std::time::Duration;

use serde::de::IntoDeserializer;
use serde::de::value::{Error, StrDeserializer};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Event {
    SessionStart,
    SessionEnd,
    UserPromptSubmit,
    PreToolUse,
    PermissionRequest,
    PostToolUse,
    PostToolUseFailure,
    PreCompact,
    PostCompact,
    SubagentStart,
    SubagentStop,
    Stop,
}

impl Event {
    pub fn named(name: &str) -> Option<Self> {
        let name: StrDeserializer<'_, Error> = name.into_deserializer();
        Self::deserialize(name).ok()
    }

    /// Whether its hooks decide if a prompt or a call goes ahead.
    pub fn is_guard(self) -> bool {
        matches!(self, Self::UserPromptSubmit | Self::PreToolUse | Self::PermissionRequest)
    }

    /// Whether a hook that blocks it sends the agent back to work.
    pub fn is_stop(self) -> bool {
        matches!(self, Self::Stop | Self::SubagentStop)
    }

    pub fn is_after_tool(self) -> bool {
        matches!(self, Self::PostToolUse | Self::PostToolUseFailure)
    }

    pub fn is_about_tool(self) -> bool {
        self.is_after_tool() || matches!(self, Self::PreToolUse | Self::PermissionRequest)
    }

    /// The field of its input that a matcher is held against. Without one, matchers are ignored.
    pub fn matched_field(self) -> Option<&'static str> {
        match self {
            Self::SessionStart => Some("source"),
            Self::SessionEnd => Some("reason"),
            Self::PreToolUse | Self::PermissionRequest | Self::PostToolUse | Self::PostToolUseFailure => {
                Some("tool_name")
            }
            Self::PreCompact | Self::PostCompact => Some("trigger"),
            Self::SubagentStart | Self::SubagentStop => Some("agent_type"),
            Self::UserPromptSubmit | Self::Stop => None,
        }
    }

    /// For a hook that names none.
    pub fn timeout(self) -> Duration {
        match self {
            Self::SessionEnd => Duration::from_millis(1500),
            Self::UserPromptSubmit => Duration::from_secs(30),
            _ => Duration::from_secs(600),
        }
    }
}

impl Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Debug::fmt(self, f)
    }
}
