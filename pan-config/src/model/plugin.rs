//! One plugin of a pack.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::skill::Finding;
use crate::skill::keys::{self, Keys};
use crate::text::counted;

/// The kinds of thing that a plugin is made of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum PartKind {
    #[default]
    Skill,
    Command,
    Agent,
    Style,
    Hooks,
    McpServers,
    LspServers,
    Monitors,
    Programs,
    Workflows,
    Settings,
}

impl PartKind {
    /// Those that are one Markdown file each, and have toggles.
    pub(crate) const DOCUMENTS: [Self; 4] = [Self::Skill, Self::Command, Self::Agent, Self::Style];

    pub fn singular(self) -> &'static str {
        self.plural().trim_end_matches('s')
    }

    pub fn plural(self) -> &'static str {
        match self {
            Self::Skill => "skills",
            Self::Command => "commands",
            Self::Agent => "agents",
            Self::Style => "output styles",
            Self::Hooks => "hooks",
            Self::McpServers => "MCP servers",
            Self::LspServers => "LSP servers",
            Self::Monitors => "monitors",
            Self::Programs => "programs in bin/",
            Self::Workflows => "workflows",
            Self::Settings => "session settings",
        }
    }

    /// Whether a user can type it, and so whether it can be manual.
    pub fn can_be_typed(self) -> bool {
        matches!(self, Self::Skill | Self::Command)
    }

    /// Whether it is the files in a directory, and not what one file declares.
    pub(crate) fn is_made_of_files(self) -> bool {
        matches!(self, Self::Programs | Self::Workflows)
    }

    /// What the frontmatter of such a document may hold.
    pub(crate) fn keys(self) -> &'static Keys {
        match self {
            Self::Agent => &keys::AGENT,
            Self::Style => &keys::STYLE,
            _ => &keys::PLUGIN_SKILL,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Plugin {
    pub name: String,
    /// We made it, of the skills of a skills-only pack, and named it for the pack. It has those skills alone,
    /// side by side in `skills/`, and the pack's toggle stands for its own.
    pub is_gathered: bool,
    /// From the root of the repository.
    pub root: String,
    pub description: String,
    /// The inert keys of its manifest.
    pub manifest: Map<String, Value>,
    /// By manifest key: where its documents are, if not in the usual place alone.
    pub paths: BTreeMap<String, Vec<String>>,
    /// All that is not a document, as JSON of one shape per kind. It waits for consent.
    pub parts: BTreeMap<PartKind, Value>,
    /// By the name of a harness: the parts that it declares for that one alone, in its own format.
    pub own: BTreeMap<String, BTreeMap<PartKind, Value>>,
    /// All those parts, as a person is asked about them.
    pub code: Vec<Finding>,
    /// `None` if neither it nor any of its documents has code.
    #[serde(deserialize_with = "Option::deserialize")]
    pub code_digest: Option<CodeDigest>,
    pub notes: Vec<Finding>,
    /// Whether its hooks may read the transcript, going by its code's text.
    pub reads_transcript: bool,
    /// The keys of its manifest that no mount holds.
    pub unknown_keys: Vec<String>,
}

/// What a consent to one plugin names: its code, and every file that the code could reach.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CodeDigest {
    pub all: String,
    /// Less what it declares in a harness's own format, which formats 1 and 2 never showed.
    pub without_own: Option<String>,
}

impl Plugin {
    /// The part that `harness` gets in place of the one for Claude Code.
    pub(crate) fn own_part(&self, harness: &str, kind: PartKind) -> Option<&Value> {
        self.own.get(harness)?.get(&kind)
    }

    /// Its directory, where the files of all of a pack's plugins are seen together.
    pub(crate) fn place(&self) -> &str {
        if self.is_gathered { "" } else { &self.name }
    }
}

/// `3 skills, 1 agent`, for the kinds of these documents.
pub fn tally(kinds: impl Iterator<Item = PartKind>) -> Vec<String> {
    let mut counts = BTreeMap::<_, usize>::new();
    kinds.for_each(|kind| *counts.entry(kind).or_default() += 1);
    counts.into_iter().map(|(kind, count)| counted(count, kind.singular())).collect()
}
