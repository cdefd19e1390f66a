//! The launcher's flags that choose what is on.

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use clap::{Args, ValueHint};

use crate::names::{IssueId, PluginId, SkillId};
use crate::scope::{Named, Scope};
use crate::settings::{Setting, Settings};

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
    pub pack: Vec<(String, Setting)>,
    /// Turn an installed plugin, or one plugin of a trusted pack, on or off for this launch
    #[arg(long, value_name = "PLUGIN@PACK[=off]", value_parser = plugin_toggle)]
    pub plugin: Vec<(String, Setting)>,
    /// Turn a native skill, or a pack's skill, hook or server, on or off for this launch. =manual is as for pan on
    #[arg(long, value_name = "NAME[=off]", value_parser = skill_toggle)]
    pub skill: Vec<(String, Setting)>,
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

fn toggle(text: &str) -> Result<(String, Setting), String> {
    let (name, state) = text.split_once('=').unwrap_or((text, "on"));
    let states = [Setting::On, Setting::Off, Setting::Manual];
    match states.into_iter().find(|known| state.eq_ignore_ascii_case(known.word())) {
        Some(state) if !name.is_empty() => Ok((SkillId::as_stored(name), state)),
        _ => Err("write NAME, NAME=on or NAME=off, or NAME=manual".into()),
    }
}

fn skill_toggle(text: &str) -> Result<(String, Setting), String> {
    let (name, state) = toggle(text)?;
    if state == Setting::Manual && (SkillId::is_native(&name) || SkillId::is_part(&name)) {
        return Err("only a pack's skills and commands can be manual; write NAME or NAME=off".into());
    }
    Ok((name, state))
}

fn plugin_toggle(text: &str) -> Result<(String, Setting), String> {
    let (name, state) = toggle(text)?;
    Ok((PluginId::check(&name)?, state))
}
