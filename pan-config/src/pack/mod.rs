//! Packs: from a source to a cached, surveyed and trusted commit.

mod cache;
pub mod changes;
pub mod consent;
pub(crate) mod discover;
mod inspect;
pub mod known;
mod layouts;
pub mod license;
pub mod lint;
mod omissions;
mod probes;
mod proposal;
pub mod render;
mod survey;
pub mod tree;
pub mod verify;

use serde::{Deserialize, Serialize};

pub use cache::{Cached, Index};
pub use proposal::{AddRequest, Proposal};
pub use survey::{Contents, Skill, Skipped, Survey};

/// How a repository's skills are found and prepared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Adapter {
    #[default]
    Plain,
    ClaudePlugin,
    DeftReadonly,
    GstackRuntime,
}

impl Adapter {
    pub fn name(self) -> &'static str {
        match self {
            Self::Plain => "plain",
            Self::ClaudePlugin => "claude-plugin",
            Self::DeftReadonly => "deft-readonly",
            Self::GstackRuntime => "gstack-runtime",
        }
    }

    /// Whether trusting a commit already means running its code.
    pub fn is_runtime(self) -> bool {
        self == Self::GstackRuntime
    }
}
