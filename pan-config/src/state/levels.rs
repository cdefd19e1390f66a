//! What is on, and which level decided.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display};

use anyhow::Result;
use serde::{Serialize, Serializer};

use super::{Level, Place};
use crate::names::{CORE_SKILLS, InstalledId, PluginId, SkillId};
use crate::scope::Scope;
use crate::settings::{Flags, Overrides, Settings};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Core,
    Default,
    /// A value for the very skill or pack that was asked about.
    Own(Level),
    /// The toggle of the skill's plugin.
    Plugin(Level),
    /// The toggle of the skill's or plugin's pack.
    Pack(Level),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Decision {
    pub enabled: bool,
    pub source: Source,
}

#[derive(Clone, Debug, Default)]
pub struct Levels {
    pub launch: Overrides,
    /// With a group, the wider levels have no say about packs.
    pub group: Option<Overrides>,
    pub worktree: Overrides,
    pub issue: Overrides,
    pub project: Overrides,
    pub global: Overrides,
    pub hidden_by_team: BTreeSet<String>,
}

static SILENT: Overrides = Overrides { packs: Flags::new(), skills: Flags::new() };

impl Levels {
    /// Those that are stored.
    pub fn at(settings: &Settings, scope: &Scope) -> Result<Self> {
        let mut levels = Self { global: settings.config()?.overrides.clone(), ..Self::default() };
        if let Some(checkout) = &scope.checkout {
            levels.worktree = settings.worktree(&checkout.root)?.toggles;
        }
        if let (Some(id), Some(owner)) = (&scope.issue, &scope.issue_owner) {
            levels.issue = settings.issue(owner, id)?;
        }
        if let Some(project) = &scope.project {
            levels.project = project.overrides.clone();
        }
        Ok(levels)
    }

    /// The values of `place`, which has to be one that these are of.
    pub(crate) fn of_place(&mut self, place: &Place) -> &mut Overrides {
        match place {
            Place::Worktree(_) => &mut self.worktree,
            Place::Issue { .. } => &mut self.issue,
            Place::Project(_) => &mut self.project,
            Place::Global => &mut self.global,
        }
    }

    fn narrowest_first(&self) -> [(Level, &Overrides); 6] {
        [
            (Level::Launch, &self.launch),
            (Level::Group, self.group.as_ref().unwrap_or(&SILENT)),
            (Level::Worktree, &self.worktree),
            (Level::Issue, &self.issue),
            (Level::Project, &self.project),
            (Level::Global, &self.global),
        ]
    }

    fn about_packs(&self) -> [(Level, &Overrides); 6] {
        let is_overruled = |level| self.group.is_some() && level > Level::Group;
        self.narrowest_first()
            .map(|(level, values)| (level, if is_overruled(level) { &SILENT } else { values }))
    }

    pub fn native_skill(&self, name: &str) -> Decision {
        if CORE_SKILLS.contains(&name) {
            return Decision { enabled: true, source: Source::Core };
        }
        Decision::first_of(self.narrowest_first(), |values| values.skills.get(name), true)
    }

    pub fn pack(&self, id: &str) -> Decision {
        Decision::first_of(self.about_packs(), |values| values.packs.get(id), false)
    }

    /// `None` leaves it to the harness's own settings. A file in a repository turns no installed plugin
    /// on, and hides none that has hooks, since those may be the user's guard.
    pub fn installed(&self, key: &str, has_hooks: bool) -> Option<Decision> {
        let name = InstalledId(key).to_string();
        let stored = self
            .narrowest_first()
            .into_iter()
            .filter_map(|(level, values)| Some((level, *values.packs.get(&name)?)));
        let of_team = self.hidden_by_team.contains(key).then_some((Level::Team, false));
        let counts = |&(level, on): &(Level, bool)| !level.is_in_repository() || !(on || has_hooks);
        let (level, enabled) = stored.chain(of_team).filter(counts).min()?;
        Some(Decision { enabled, source: Source::Own(level) })
    }

    /// The keys of the installed plugins that any level has a value for.
    pub(crate) fn installed_keys(&self) -> BTreeSet<&str> {
        let stored = self.narrowest_first().into_iter().flat_map(|(_, values)| values.installed());
        stored.map(|(key, _)| key).chain(self.hidden_by_team.iter().map(String::as_str)).collect()
    }

    pub fn plugin(&self, id: PluginId<'_>) -> Decision {
        self.of_pack(id.pack).plugin(id.plugin)
    }

    /// `skill` may be `plugin:name`.
    pub fn pack_skill(&self, pack: &str, skill: &str, opt_in: bool) -> Decision {
        self.of_pack(pack).skill(&Item { opt_in, ..Item::named(skill) })
    }

    pub(crate) fn of_pack(&self, id: &str) -> PackLevels<'_> {
        let (prefix, suffix) = (format!("{id}/"), format!("@{id}"));
        PackLevels(self.about_packs().map(|(level, values)| {
            let from_prefix = values.skills.range(prefix.clone()..);
            let skills = from_prefix.map_while(|(name, on)| Some((name.strip_prefix(&prefix)?, *on)));
            let plugins =
                values.packs.iter().filter_map(|(name, on)| Some((name.strip_suffix(&suffix)?, *on)));
            PackLevel {
                level,
                pack: values.packs.get(id).copied(),
                plugins: plugins.collect(),
                skills: skills.collect(),
            }
        }))
    }

    /// Whether anything of the pack could be on. If not, its index need not be read.
    pub fn wants(&self, pack: &str) -> bool {
        if self.pack(pack).enabled {
            return true;
        }
        let levels = self.of_pack(pack);
        levels.0.iter().any(|PackLevel { plugins, skills, .. }| {
            plugins.keys().any(|plugin| levels.plugin(plugin).enabled)
                || skills
                    .keys()
                    .any(|skill| levels.skill(&Item { opt_in: true, ..Item::named(skill) }).enabled)
        })
    }

    /// The native skills that are off, whether or not they are installed.
    pub fn hidden(&self) -> BTreeSet<String> {
        let is_hidden = |name: &&String| SkillId::is_native(name) && !self.native_skill(name).enabled;
        let named = self.narrowest_first().into_iter().flat_map(|(_, values)| values.skills.keys());
        named.filter(is_hidden).cloned().collect()
    }
}

/// A skill, command or agent of a pack, as toggles name it.
#[derive(Clone, Copy)]
pub struct Item<'a> {
    pub plugin: Option<&'a str>,
    pub name: &'a str,
    /// The name in its frontmatter, which it has in a skills-only pack.
    pub alias: Option<&'a str>,
    pub opt_in: bool,
}

impl<'a> Item<'a> {
    /// From `name` or `plugin:name`.
    pub fn named(name: &'a str) -> Self {
        let (plugin, name) = name.split_once(':').map_or((None, name), |(plugin, name)| (Some(plugin), name));
        Self { plugin, name, alias: None, opt_in: false }
    }

    /// What may follow `pack/` in a toggle for it, the most exact first.
    pub fn spellings(&self) -> impl Iterator<Item = Cow<'a, str>> {
        let names = [self.name].into_iter().chain(self.alias);
        let exact = names.clone().filter_map(|name| Some(format!("{}:{name}", self.plugin?).into()));
        exact.chain(names.map(Cow::Borrowed))
    }
}

/// What one level says about one pack.
struct PackLevel<'a> {
    level: Level,
    pack: Option<bool>,
    plugins: BTreeMap<&'a str, bool>,
    skills: BTreeMap<&'a str, bool>,
}

pub struct PackLevels<'a>([PackLevel<'a>; 6]);

impl PackLevels<'_> {
    /// The toggle of a pack or plugin can turn an opt-in skill off, but never on.
    pub fn skill(&self, item: &Item<'_>) -> Decision {
        let answer = self.0.iter().find_map(|PackLevel { level, pack, plugins, skills }| {
            if !skills.is_empty()
                && let Some(on) = item.spellings().find_map(|name| skills.get(&*name))
            {
                return Some((*on, Source::Own(*level)));
            }
            let of_plugin =
                item.plugin.and_then(|plugin| Some((*plugins.get(plugin)?, Source::Plugin(*level))));
            of_plugin.or(pack.map(|on| (on, Source::Pack(*level)))).filter(|(on, _)| !(*on && item.opt_in))
        });
        Decision::or_default(answer, false)
    }

    pub fn plugin(&self, name: &str) -> Decision {
        let answer = self.0.iter().find_map(|PackLevel { level, pack, plugins, .. }| {
            let own = plugins.get(name).map(|on| (*on, Source::Own(*level)));
            own.or(pack.map(|on| (on, Source::Pack(*level))))
        });
        Decision::or_default(answer, false)
    }
}

impl Decision {
    /// The level that turned it on, if one did.
    pub fn turned_on_at(self) -> Option<Level> {
        match self.source {
            Source::Own(level) | Source::Plugin(level) | Source::Pack(level) if self.enabled => Some(level),
            _ => None,
        }
    }

    fn first_of<'a>(
        levels: impl IntoIterator<Item = (Level, &'a Overrides)>,
        value: impl Fn(&'a Overrides) -> Option<&'a bool>,
        default: bool,
    ) -> Self {
        let stored = |(level, values)| Some((*value(values)?, Source::Own(level)));
        Self::or_default(levels.into_iter().find_map(stored), default)
    }

    fn or_default(answer: Option<(bool, Source)>, default: bool) -> Self {
        let (enabled, source) = answer.unwrap_or((default, Source::Default));
        Self { enabled, source }
    }
}

/// `name (pack)` or `name (plugin)`, for a key of the toggles of packs. A pack's skill needs no label.
pub fn toggle_label(name: &str) -> String {
    if !SkillId::is_native(name) {
        return name.to_owned();
    }
    if let Some(InstalledId(key)) = InstalledId::parse(name) {
        return format!("{key} (installed plugin)");
    }
    format!("{name} ({})", if PluginId::parse(name).is_some() { "plugin" } else { "pack" })
}

pub fn on_or_off(enabled: bool) -> &'static str {
    if enabled { "on" } else { "off" }
}

impl Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Core => f.write_str("core"),
            Self::Default => f.write_str("default"),
            Self::Own(level) => level.fmt(f),
            Self::Plugin(level) => write!(f, "{level}-plugin"),
            Self::Pack(level) => write!(f, "{level}-pack"),
        }
    }
}

impl Serialize for Source {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Display for Decision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", on_or_off(self.enabled), self.source)
    }
}
