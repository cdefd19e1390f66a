//! The coding agents that we launch, and where each keeps its files.

use std::fmt::{self, Display};

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use crate::home::Home;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Harness {
    #[value(alias = "claude-code")]
    Claude,
    Codex,
    #[value(alias = "ohmypi")]
    Pi,
}

impl Harness {
    pub const ALL: [Self; 3] = [Self::Claude, Self::Codex, Self::Pi];

    /// The name of its program, and of its context blocks.
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Pi => "pi",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|harness| harness.name() == name)
    }

    /// Whether it puts a plugin's name before the names of that plugin's skills.
    pub fn has_namespaces(self) -> bool {
        self != Self::Pi
    }

    /// Its configuration directory when no variable moves it.
    pub fn default_dir(self, home: &Home) -> Utf8PathBuf {
        home.user().join(match self {
            Self::Claude => ".claude",
            Self::Codex => ".codex",
            Self::Pi => ".pi/agent",
        })
    }

    /// The variable that moves its configuration directory.
    pub fn config_variable(self) -> &'static str {
        match self {
            Self::Claude => "CLAUDE_CONFIG_DIR",
            Self::Codex => "CODEX_HOME",
            Self::Pi => "PI_CODING_AGENT_DIR",
        }
    }

    pub fn config_dir(self, home: &Home) -> Utf8PathBuf {
        let moved = std::env::var(self.config_variable())
            .ok()
            .and_then(|dir| camino::absolute_utf8(home.expand(&dir)).ok());
        moved.unwrap_or_else(|| self.default_dir(home))
    }
}

impl Display for Harness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
