//! The launcher's command line. It is defined here so that `pan` can write its man page.

use std::ffi::OsString;

use camino::Utf8PathBuf;
use clap::{Parser, ValueHint};

use crate::harness::Harness;
use crate::workspace::LaunchFlags;

/// Start a coding agent with the skill packs and context that are on for this directory
///
/// Our options end at COMMAND; all that follows goes to the harness as typed. Through a symlink
/// named claude, codex, pi, opencode or copilot, there are no options of ours. PAN_LAUNCH=off starts the harness
/// with nothing added.
#[derive(Debug, Default, Parser)]
#[command(name = "pan-launch", version)]
pub struct Options {
    #[command(flatten)]
    pub flags: LaunchFlags,

    /// An orchestrator's name for this agent; Claude Code gets its packs through launch/ID/skill-packs
    #[arg(long, value_name = "ID", value_parser = agent_id)]
    pub agent: Option<String>,
    /// Install the packs in this private Codex home, and start Codex with it
    #[arg(long = "codex-home", value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub private_home: Option<Utf8PathBuf>,
    /// Which harness COMMAND is, where its name does not say
    #[arg(long, value_name = "NAME")]
    pub harness: Option<Harness>,
    /// Exit 125, and start nothing, if anything that should apply cannot [or set PAN_STRICT=1]
    #[arg(long)]
    pub strict: bool,
    /// Show the launch, and why each pack is on or off, without starting it
    #[arg(long)]
    pub dry_run: bool,
    /// Show the dry run as JSON
    #[arg(long, requires = "dry_run")]
    pub json: bool,
    /// The harness and its arguments
    #[arg(value_name = "COMMAND", required = true, trailing_var_arg = true, value_hint = ValueHint::CommandWithArguments)]
    pub command: Vec<OsString>,
}

fn agent_id(text: &str) -> Result<String, String> {
    let is_name = !matches!(text, "" | "." | "..")
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
    is_name
        .then(|| text.to_owned())
        .ok_or_else(|| "use letters, digits, dots, hyphens and underscores".into())
}
