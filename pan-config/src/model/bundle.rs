//! What a harness gets of a plugin that it cannot load as it is, besides the skills.

use camino::Utf8PathBuf;

use super::hooks::Hooks;
use super::servers::Servers;

pub struct Bundle<'a> {
    /// What the harness will call the plugin.
    pub name: &'a str,
    pub version: &'a str,
    /// Where its files will be.
    pub dir: &'a str,
    /// Where its launch files will be.
    pub launch_dir: Utf8PathBuf,
    /// The program that runs its code.
    pub bridge: Utf8PathBuf,
    /// Where it may keep data of its own.
    pub data_dir: &'a str,
    pub skills: Vec<&'a str>,
    pub commands: Vec<Prompt>,
    pub agents: Vec<Prompt>,
    /// Empty without consent, as the servers are.
    pub hooks: Hooks,
    pub servers: Servers,
}

/// The files that a harness makes of a bundle, each with its place and its text.
#[derive(Default)]
pub struct Translation {
    /// Among the plugin's own, where the agent can read them.
    pub files: Vec<(String, String)>,
    /// What a launch reads or hands to the harness. No directory that it opens holds these.
    pub launch_files: Vec<(String, String)>,
}

/// A command or an agent, without code, and with real paths.
pub struct Prompt {
    /// Without its plugin's.
    pub name: String,
    pub description: String,
    pub argument_hint: Option<String>,
    pub is_manual_only: bool,
    pub body: String,
}

impl Prompt {
    /// Its description, cut to what every harness takes, and never empty.
    pub fn summary(&self) -> String {
        let text = if self.description.trim().is_empty() { &self.name } else { &self.description };
        text.chars().take(1000).collect()
    }
}
