//! The launcher's flags that choose what is on.

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use clap::{Args, ValueHint};

use crate::names::{IssueId, PluginId, SkillId};
use crate::scope::{Named, Scope};
use crate::settings::Settings;

#[derive(Debug, Default, Args)]
pub struct LaunchFlags {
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
}

impl LaunchFlags {
    pub(crate) fn scope(&self, settings: &Settings, dir: &Utf8Path) -> Result<Scope> {
        Scope::at(
            dir,
            &*settings.projects()?,
            &Named { project: self.project.clone(), issue: self.issue.clone() },
        )
    }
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
