//! What general code may ask of a harness.

use crate::skill::{Finding, SkillFile};
use std::ffi::OsString;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use super::cost::{Bill, Entry, Site, Usage};
use super::instructions::{ContextFiles, Loaded, Reader, Roots};
use super::native::SkillSearch;
use super::{Draft, Installation, Installed};
use crate::home::Home;
use crate::model::{Bundle, Mount, PartKind, Plugin, Survey, Translation, Unit};
use crate::scope::Scope;

pub struct Facts {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    /// What its makers call it.
    pub title: &'static str,
    pub npm_package: &'static str,
    /// If not, it gets a shim, an alias and rows in reports only on a machine that has it.
    pub is_assumed: bool,
    /// Words by which the `--help` of an unrelated program with the same name gives that away.
    pub namesake: &'static [&'static str],
    /// Its configuration directory, from the user's home, and the variable that moves that.
    pub default_dir: &'static str,
    pub config_variable: &'static str,
    pub takes: &'static [Feature],
    /// Whether its agent can write to a directory that is open for reading, whatever rule we add.
    pub writes_where_it_reads: bool,
    /// The parts of a plugin that never reach it.
    pub lacks: &'static [PartKind],
    /// The words of its `--help` that [`Driver::apply`] depends on.
    pub flags: &'static [&'static str],
    pub skills: SkillSearch,
    pub context: ContextFiles,
}

/// Something that only some harnesses can be given.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Feature {
    /// It loads a whole plugin as it is. Others get one through [`Driver::translate`].
    Plugins,
    /// It puts a plugin's name before the names of that plugin's skills.
    Namespaces,
    /// It fills in `${CLAUDE_PLUGIN_ROOT}` and the like in a skill.
    Placeholders,
    /// Hooks that come from no plugin, and variables for the commands that it runs.
    LaunchHooks,
    DenyRules,
    /// A configuration directory for one agent, which holds that agent's packs.
    PrivateHome,
    /// Skills that went through [`Driver::adapt`], in units of its own.
    AdaptedSkills,
}

pub trait Driver: Sync {
    fn facts(&self) -> &'static Facts;

    /// If not, as for `login`, the arguments are passed on untouched.
    fn starts_agent(&self, args: &[OsString]) -> bool;

    /// The directory that the arguments send the agent to.
    fn directory_in<'a>(&self, _args: &'a [OsString]) -> Option<&'a str> {
        None
    }

    /// The configuration directory that the arguments choose.
    fn config_dir_in<'a>(&self, _args: &'a [OsString]) -> Option<&'a str> {
        None
    }

    /// Its configuration directory when its own variable does not move that.
    fn default_dir(&self, home: &Home) -> Utf8PathBuf {
        home.user().join(self.facts().default_dir)
    }

    /// Whether a launch can hide a skill that is in the project, and not only the user's own.
    fn hides_project_skills(&self) -> bool {
        true
    }

    /// A skill's final text, in which it runs no code but the `allowed`. The guard checks it afterwards.
    fn adapt(&self, name: &str, skill: SkillFile, _allowed: &[Finding]) -> Result<Adapted> {
        Ok(Adapted::plain(name, &skill))
    }

    /// Turns a launch's additions into arguments and variables.
    fn apply(&self, draft: &mut Draft<'_>);

    /// What listing `entries` adds to every request, under the user's own settings.
    fn bill(&self, site: &Site<'_>, entries: &[Entry<'_>]) -> Result<Bill>;

    /// Its own record of which skills were used. `None` if it keeps none that we can read.
    fn usage(&self, _home: &Home, _config_dir: &Utf8Path) -> Option<Usage> {
        None
    }

    /// The files that bring it what a plugin has besides skills.
    fn translate(&self, _bundle: &Bundle<'_>) -> Translation {
        Translation::default()
    }

    /// The single hooks and servers that [`Self::translate`] leaves out.
    fn untranslated(&self, _plugin: &Plugin) -> Vec<String> {
        Vec::new()
    }

    /// The user's own plugins that could be on here: those with these names, or all.
    fn installed(
        &self,
        _home: &Home,
        _config_dir: &Utf8Path,
        _scope: &Scope,
        _names: Option<&[&str]>,
    ) -> Result<Vec<Installed>> {
        Ok(Vec::new())
    }

    /// Where each of the user's own plugins came from, whichever project it is for.
    fn installations(&self, _config_dir: &Utf8Path) -> Result<Vec<Installation>> {
        Ok(Vec::new())
    }

    /// The instructions file that it loads from its configuration directory.
    fn global_file(&self, _home: &Home, config_dir: &Utf8Path) -> Option<Loaded> {
        self.facts().context.global.iter().find_map(|name| Loaded::at(config_dir.join(name)))
    }

    /// The instructions files that it loads from the working directory and those above it.
    fn project_files(&self, reader: &Reader<'_>) -> Vec<Loaded>;

    /// `loaded`, and the files under `roots` that those import.
    fn with_imports(&self, _home: &Home, _roots: &Roots, loaded: Vec<Loaded>) -> Vec<Loaded> {
        loaded
    }

    /// Fails if something in its own set-up is at odds with this pack.
    fn check_pack(&self, _home: &Home, _id: &str, _survey: &Survey) -> Result<()> {
        Ok(())
    }

    /// What launches have left in its homes.
    fn traces(&self, _home: &Home) -> Traces {
        Traces::default()
    }

    /// Makes [`Self::traces`] look at the private home `dir`.
    fn record_private_home(&self, _home: &Home, _dir: &Utf8Path) -> Result<()> {
        Ok(())
    }

    /// Where the private home `dir` would keep its copy of a mount's unit.
    fn copy_in(&self, _dir: &Utf8Path, _mount: &Mount, _unit: &Unit) -> Option<Utf8PathBuf> {
        None
    }

    /// Takes the plugin with this name, or with `None` all of them, out of the private home `dir`.
    fn take_out_of(&self, _dir: &Utf8Path, _name: Option<&str>) -> Result<()> {
        Ok(())
    }
}

pub struct Adapted {
    pub text: String,
    /// The place of an empty launch file, by which launches know something about this skill.
    pub mark: Option<String>,
}

impl Adapted {
    pub(crate) fn plain(name: &str, skill: &SkillFile) -> Self {
        Self { text: skill.to_text(name), mark: None }
    }
}

#[derive(Default)]
pub struct Traces {
    pub links: Vec<MountLink>,
    /// The private homes that hold packs.
    pub private_homes: Vec<Utf8PathBuf>,
    /// The files that may have a region from a launch.
    pub instruction_files: Vec<Utf8PathBuf>,
    /// Where an interrupted launch may have left a temporary file.
    pub directories: Vec<Utf8PathBuf>,
    /// Records of homes that are gone, each with its kind for `gc`'s report.
    pub dead_records: Vec<(&'static str, Utf8PathBuf)>,
}

pub struct MountLink {
    /// For `gc`'s report.
    pub kind: &'static str,
    pub link: Utf8PathBuf,
    pub mount: Utf8PathBuf,
}
