//! The launcher's command line. It is defined here so that `pan` can write its man page.

use std::ffi::OsString;

use camino::Utf8PathBuf;
use clap::{Parser, ValueHint};

use crate::harness::Harness;
use crate::names::{IssueId, PluginId, SkillId};

/// Start a coding agent with the skill packs and context that are on for this directory
///
/// Our options end at COMMAND; all that follows goes to the harness as typed. Through a symlink
/// named claude, codex, pi, opencode or copilot, there are no options of ours. PAN_LAUNCH=off starts the harness
/// with nothing added.
#[derive(Debug, Default, Parser)]
#[command(name = "pan-launch", version)]
pub struct Options {
    /// Use this project's toggles [default: the project around the working directory]
    #[arg(long, value_name = "KEY")]
    pub project: Option<String>,
    /// Use this issue's toggles [default: from the directory, the branch or OVERDECK_ISSUE_ID]
    #[arg(long, value_name = "ID")]
    pub issue: Option<IssueId>,
    /// Take exactly this group's packs, plugins and skills [or set PAN_GROUP]
    #[arg(long, value_name = "NAME")]
    pub group: Option<String>,
    /// Turn a trusted pack on or off for this launch
    #[arg(long, value_name = "ID[=off]", value_parser = toggle)]
    pub pack: Vec<(String, bool)>,
    /// Turn an installed plugin, or one plugin of a trusted pack, on or off for this launch
    #[arg(long, value_name = "PLUGIN@PACK[=off]", value_parser = plugin_toggle)]
    pub plugin: Vec<(String, bool)>,
    /// Turn a native skill, or a pack/skill, on or off for this launch
    #[arg(long, value_name = "NAME[=off]", value_parser = toggle)]
    pub skill: Vec<(String, bool)>,
    /// Mount a working directory as a pack for this launch, without its hooks and inline commands
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub dev_pack: Vec<Utf8PathBuf>,
    /// Read each --dev-pack as whole plugins, with their commands and agents
    #[arg(long, requires = "dev_pack")]
    pub whole: bool,
    /// How `pan try` hands over
    #[arg(long, hide = true)]
    pub trial: Option<String>,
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

fn toggle(text: &str) -> Result<(String, bool), String> {
    let (name, state) = text.split_once('=').unwrap_or((text, "on"));
    match state.to_ascii_lowercase().as_str() {
        state @ ("on" | "off") if !name.is_empty() => Ok((SkillId::as_stored(name), state == "on")),
        _ => Err("write NAME, NAME=on or NAME=off".into()),
    }
}

fn plugin_toggle(text: &str) -> Result<(String, bool), String> {
    let (name, on) = toggle(text)?;
    Ok((PluginId::check(&name)?, on))
}

fn agent_id(text: &str) -> Result<String, String> {
    let is_name = !matches!(text, "" | "." | "..")
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
    is_name
        .then(|| text.to_owned())
        .ok_or_else(|| "use letters, digits, dots, hyphens and underscores".into())
}
