//! What a harness is called, where it keeps things, and what it can be given.

use std::collections::BTreeSet;

use super::instructions::ContextFiles;
use super::native::SkillSearch;
use crate::model::PartKind;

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
    /// Whether a launch can hide a skill that is in the project, and not only the user's own.
    pub hides_project_skills: bool,
    /// The parts of a plugin that others get in translation, and it does not.
    pub lacks: &'static [PartKind],
    /// The words of its `--help` that a launch depends on.
    pub flags: &'static [&'static str],
    pub skills: SkillSearch,
    pub context: ContextFiles,
    pub settings: SettingsFiles,
}

impl Facts {
    /// What holds for most. Each harness states its names, its places, and where it differs.
    pub(super) const USUAL: Self = Self {
        name: "",
        aliases: &[],
        title: "",
        npm_package: "",
        is_assumed: true,
        namesake: &[],
        default_dir: "",
        config_variable: "",
        takes: &[],
        writes_where_it_reads: false,
        hides_project_skills: true,
        lacks: &[],
        flags: &[],
        skills: USUAL_SEARCH,
        context: ContextFiles::USUAL,
        settings: SettingsFiles { in_config: &["settings.json"], in_project: &[] },
    };

    /// The kinds of part that never reach it, in their usual order.
    pub(super) fn lacking_parts(&self) -> BTreeSet<PartKind> {
        let untranslatable = if self.takes.contains(&Feature::Plugins) { &[] } else { UNTRANSLATABLE };
        self.lacks.iter().chain(untranslatable).copied().collect()
    }
}

pub(super) const USUAL_SEARCH: SkillSearch = SkillSearch {
    in_config: &["skills"],
    in_home: &[".agents/skills"],
    in_project: &[],
    above: &[],
    depth: usize::MAX,
    looks_inside_skills: false,
    passes_over: |name| name.starts_with('.') || name == "node_modules",
};

/// Only a harness that loads plugins as they are gets these.
const UNTRANSLATABLE: &[PartKind] = &[
    PartKind::Style,
    PartKind::LspServers,
    PartKind::Monitors,
    PartKind::Programs,
    PartKind::Workflows,
    PartKind::Settings,
];

/// Something that only some harnesses can be given.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Feature {
    /// It loads a whole plugin as it is. Others get a translation.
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
    /// Skills that were rewritten for it, in units of its own.
    AdaptedSkills,
}

/// Its JSON files that can make it run something.
pub struct SettingsFiles {
    /// From its configuration directory.
    pub in_config: &'static [&'static str],
    pub in_project: &'static [&'static str],
}
