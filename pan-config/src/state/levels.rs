//! What is on, and which level decided.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display};

use anyhow::Result;
use serde::{Serialize, Serializer};

use super::{Level, Place};
use crate::names::{CORE_SKILLS, InstalledId, PluginId, SkillId, ToggleKey};
use crate::scope::Scope;
use crate::settings::{Flags, Overrides, Setting, Settings};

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
    /// On for the user to type, and not listed for the model.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub manual: bool,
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

    /// As one harness has them. The other methods, but for [`Self::wants`], heed only what holds for all.
    pub fn in_harness(&self, harness: &str) -> Cow<'_, Self> {
        if self.are_alike_in_all_harnesses() {
            return Cow::Borrowed(self);
        }

        let hidden = self.hidden_by_team.iter().map(|key| ToggleKey::parse(key));
        let hidden = hidden.filter(|key| key.harness.is_none_or(|its| its == harness));
        Cow::Owned(Self {
            launch: self.launch.in_harness(harness),
            group: self.group.as_ref().map(|group| group.in_harness(harness)),
            worktree: self.worktree.in_harness(harness),
            issue: self.issue.in_harness(harness),
            project: self.project.in_harness(harness),
            global: self.global.in_harness(harness),
            hidden_by_team: hidden.map(|key| key.name.to_owned()).collect(),
        })
    }

    pub fn are_alike_in_all_harnesses(&self) -> bool {
        self.harnesses().is_empty()
    }

    /// Each way in which a harness may have them.
    pub fn views(&self) -> impl Iterator<Item = Cow<'_, Self>> {
        let particular = self.harnesses().into_iter().map(|harness| self.in_harness(harness));
        [Cow::Borrowed(self)].into_iter().chain(particular)
    }

    /// Those that have a value of their own.
    fn harnesses(&self) -> BTreeSet<&str> {
        let keys = self.narrowest_first().into_iter().flat_map(|(_, values)| values.keys());
        keys.chain(&self.hidden_by_team).filter_map(|key| ToggleKey::parse(key).harness).collect()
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
            return Decision::new(true, Source::Core);
        }
        let stored = |(level, values): (Level, &Overrides)| {
            Some(Decision::new(*values.skills.get(name)?, Source::Own(level)))
        };
        self.narrowest_first().into_iter().find_map(stored).unwrap_or(Decision::new(true, Source::Default))
    }

    pub fn pack(&self, id: &str) -> Decision {
        let stored =
            |(level, values): (Level, &Overrides)| Decision::stored(&values.packs, id, Source::Own(level));
        self.about_packs().into_iter().find_map(stored).unwrap_or(Decision::OFF)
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
        Some(Decision::new(enabled, Source::Own(level)))
    }

    /// The keys of the installed plugins that any level has a value for.
    pub(crate) fn installed_keys(&self) -> BTreeSet<String> {
        let stored = self.narrowest_first().into_iter().flat_map(|(_, values)| values.installed());
        stored.map(|(key, _)| key).chain(self.hidden_by_team.iter().cloned()).collect()
    }

    pub fn plugin(&self, id: PluginId<'_>) -> Decision {
        self.of_pack(id.pack).plugin(id.plugin)
    }

    /// `skill` may be `plugin:name`.
    pub fn pack_skill(&self, pack: &str, skill: &str, opt_in: bool) -> Decision {
        self.of_pack(pack).skill(&Item { opt_in, ..Item::named(skill) })
    }

    /// The toggle of a hook event or a server. `None` leaves it to its plugin.
    ///
    /// No group and no toggle of a pack outranks it, since a repository can set those.
    pub fn part(&self, pack: &str, part: &Item<'_>) -> Option<Decision> {
        let keys: Vec<_> = part.spellings().map(|name| SkillId { pack, name: &name }.to_string()).collect();
        self.narrowest_first().into_iter().find_map(|(level, values)| {
            let mut stored = keys.iter().filter_map(|key| Some((key, *values.skills.get(key)?)));
            let (_, on) = stored.find(|(key, on)| level.may_switch(key, *on))?;
            Some(Decision::new(on, Source::Own(level)))
        })
    }

    pub(crate) fn of_pack(&self, id: &str) -> PackLevels<'_> {
        let (prefix, suffix) = (format!("{id}/"), format!("@{id}"));

        PackLevels(self.about_packs().map(|(level, Overrides { packs, skills })| {
            let of_skills =
                skills.range(prefix.clone()..).map(|(key, _)| key).take_while(|key| key.starts_with(&prefix));
            let of_skills =
                of_skills.filter(|key| ToggleKey::parse(key).is_plain() && !SkillId::is_part(key));
            let of_skills = of_skills.filter_map(|key| {
                Some((key.strip_prefix(&prefix)?, Decision::stored(skills, key, Source::Own(level))?))
            });
            let of_plugins = packs.keys().filter_map(|key| {
                Some((key.strip_suffix(&suffix)?, Decision::stored(packs, key, Source::Own(level))?))
            });

            PackLevel {
                level,
                pack: Decision::stored(packs, id, Source::Pack(level)),
                plugins: of_plugins.collect(),
                skills: of_skills.collect(),
            }
        }))
    }

    /// Whether anything of the pack could be on, in any harness. If not, its index need not be read.
    pub fn wants(&self, pack: &str) -> bool {
        self.views().any(|levels| levels.pack(pack).enabled || levels.of_pack(pack).has_any_on())
    }

    /// The native skills that are off, whether or not they are installed.
    pub fn hidden(&self) -> BTreeSet<String> {
        let is_hidden = |name: &&String| SkillId::is_native(name) && !self.native_skill(name).enabled;
        let named = self.narrowest_first().into_iter().flat_map(|(_, values)| values.skills.keys());
        named.filter(|name| ToggleKey::parse(name).is_plain()).filter(is_hidden).cloned().collect()
    }
}

/// A skill, command, agent, hook event or server of a pack, as toggles name it.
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
    pack: Option<Decision>,
    plugins: BTreeMap<&'a str, Decision>,
    skills: BTreeMap<&'a str, Decision>,
}

pub struct PackLevels<'a>([PackLevel<'a>; 6]);

impl PackLevels<'_> {
    /// The toggle of a pack or plugin can turn an opt-in skill off, but never on.
    pub fn skill(&self, item: &Item<'_>) -> Decision {
        let answer = self.0.iter().find_map(|PackLevel { level, pack, plugins, skills }| {
            if !skills.is_empty()
                && let Some(own) = item.spellings().find_map(|name| skills.get(&*name))
            {
                return Some(*own);
            }

            let of_plugin = item.plugin.and_then(|plugin| plugins.get(plugin));
            let of_plugin = of_plugin.map(|toggle| Decision { source: Source::Plugin(*level), ..*toggle });
            of_plugin.or(*pack).filter(|toggle| !(toggle.enabled && item.opt_in))
        });
        answer.unwrap_or(Decision::OFF)
    }

    pub fn plugin(&self, name: &str) -> Decision {
        let answer = self.0.iter().find_map(|level| level.plugins.get(name).copied().or(level.pack));
        answer.unwrap_or(Decision::OFF)
    }

    /// Of the plugins and skills that have toggles of their own.
    fn has_any_on(&self) -> bool {
        self.0.iter().any(|PackLevel { plugins, skills, .. }| {
            plugins.keys().any(|plugin| self.plugin(plugin).enabled)
                || skills.keys().any(|skill| self.skill(&Item { opt_in: true, ..Item::named(skill) }).enabled)
        })
    }
}

impl Decision {
    const OFF: Self = Self::new(false, Source::Default);

    pub const fn new(enabled: bool, source: Source) -> Self {
        Self { enabled, source, manual: false }
    }

    pub fn setting(self) -> Setting {
        match (self.enabled, self.manual) {
            (false, _) => Setting::Off,
            (true, false) => Setting::On,
            (true, true) => Setting::Manual,
        }
    }

    /// The level that turned it on, if one did.
    pub fn turned_on_at(self) -> Option<Level> {
        match self.source {
            Source::Own(level) | Source::Plugin(level) | Source::Pack(level) if self.enabled => Some(level),
            _ => None,
        }
    }

    fn stored(flags: &Flags, key: &str, source: Source) -> Option<Self> {
        let enabled = *flags.get(key)?;
        let manual = enabled && flags.get(&ToggleKey::mark_of(key)) == Some(&true);
        Some(Self { enabled, source, manual })
    }
}

/// `name (pack)` or `name (plugin)`, for a key of the toggles of packs. A pack's skill needs no label.
pub fn toggle_label(toggle: &str) -> String {
    if !SkillId::is_native(toggle) {
        return skill_label(toggle);
    }

    let key = ToggleKey::parse(toggle);
    let (name, kind) = match InstalledId::parse(key.name) {
        Some(InstalledId(name)) => (name, "installed plugin"),
        None if PluginId::parse(key.name).is_some() => (key.name, "plugin"),
        None => (key.name, "pack"),
    };
    key.in_words(format_args!("{name} ({kind})"))
}

pub fn skill_label(toggle: &str) -> String {
    let key = ToggleKey::parse(toggle);
    key.in_words(key.name)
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
        write!(f, "{} ({})", self.setting().word(), self.source)
    }
}
