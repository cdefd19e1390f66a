//! Every pack and skill with its state, as lists and the dashboard show it.

mod installed;
mod native;
mod text;

use crate::model::Skill;
use crate::skill::Blurb;
pub use installed::InstalledRow;
use jiff::Timestamp;
use std::collections::{BTreeSet, HashMap, HashSet};
pub use text::skill_text;

use anyhow::Result;
use indexmap::IndexMap;
use serde::Serialize;

use super::verify;
use crate::error::one_line;
use crate::harness::Harness;
use crate::home::Home;
use crate::launch::Choice;
use crate::model::{Additions, Index, PartKind, Survey};
use crate::names::{Commit, PackId, PluginId, SourceUrl};
use crate::scope::Scope;
use crate::settings::{Adapter, Config, Flags, Overrides, PackEntry};
use crate::state::{Chooser, Decision, Item, Levels, Source, State};
use crate::store::group::Group;
use crate::store::{Cached, known};

/// What each level stores for one name.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Stored {
    pub global: Option<bool>,
    pub project: Option<bool>,
    pub issue: Option<bool>,
    pub worktree: Option<bool>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SkillRow {
    /// A native skill's directory name, `pack/skill`, or for a namesake `pack/plugin:skill`.
    pub name: String,
    pub kind: PartKind,
    pub plugin: Option<String>,
    /// As a launch reports it.
    #[serde(skip)]
    pub(super) key: String,
    /// As the model sees it.
    #[serde(skip)]
    pub(super) listed_as: String,
    #[serde(skip)]
    pub(super) blurb: Blurb,
    pub description: String,
    pub core: bool,
    pub project_skill: bool,
    #[serde(flatten)]
    pub stored: Stored,
    #[serde(flatten)]
    pub decision: Decision,
    pub pack: Option<PackId>,
    pub opt_in: bool,
    pub tokens: usize,
    /// The key of the installed plugin that it is from.
    pub installed: Option<String>,
    /// `None` also where no harness has a record.
    pub last_used: Option<String>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PackRow {
    pub id: PackId,
    pub url: SourceUrl,
    #[serde(rename = "ref")]
    pub reference: String,
    pub commit: Commit,
    pub pinned_by: Chooser,
    pub adapter: Option<Adapter>,
    #[serde(rename = "whole")]
    pub is_whole: bool,
    pub cached: bool,
    pub license: Option<String>,
    pub not_applied: Vec<String>,
    pub code: CodeState,
    /// The kinds of code that it has.
    #[serde(skip)]
    pub code_kinds: BTreeSet<String>,
    pub disclosure: Option<&'static str>,
    pub warnings: Vec<String>,
    #[serde(flatten)]
    pub stored: Stored,
    #[serde(flatten)]
    pub decision: Decision,
    /// What its enabled skills add to every conversation.
    pub tokens: usize,
    /// In a whole pack, its commands, agents and styles too.
    pub skills: Vec<SkillRow>,
    pub plugins: Vec<PluginRow>,
    /// By harness, what does not reach it of the plugins that are on.
    pub losses: IndexMap<&'static str, Vec<String>>,
}

#[derive(Debug, Serialize)]
pub struct PluginRow {
    /// `plugin@pack`.
    pub name: String,
    pub description: String,
    #[serde(flatten)]
    pub stored: Stored,
    #[serde(flatten)]
    pub decision: Decision,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum CodeState {
    None,
    Withheld,
    Allowed,
}

impl CodeState {
    pub fn of(cached: &Cached<'_>, index: &Index) -> Self {
        match index.code_digest {
            None => Self::None,
            Some(_) if cached.allows_code(index) => Self::Allowed,
            Some(_) => Self::Withheld,
        }
    }
}

#[derive(Debug, Serialize)]
pub struct Listing {
    pub packs: Vec<PackRow>,
    pub native: Vec<SkillRow>,
    pub installed: Vec<InstalledRow>,
    /// The group that stands in for the stored toggles of packs.
    pub group: Option<String>,
    /// Whether any harness has a record of which skills were used.
    #[serde(skip)]
    pub knows_usage: bool,
    /// About registry entries and groups that cannot be used.
    pub warnings: Vec<String>,
}

impl Listing {
    /// As a launch from this shell would have it.
    pub fn of(home: &Home, scope: &Scope) -> Result<Self> {
        Self::in_group(home, scope, Group::of_environment().as_deref())
    }

    pub fn in_group(home: &Home, scope: &Scope, group: Option<&str>) -> Result<Self> {
        let config = Config::load(home)?;
        let mut state = State::at(home, &config, scope)?;
        let about_group = group.and_then(|name| Group::enter(name, home, &config, scope, &mut state));
        let State { registry, levels } = state;
        let mut listing = Self {
            packs: registry
                .iter()
                .map(|entry| PackRow::of(home, entry, registry.chooser(&entry.id), &levels))
                .collect(),
            native: native::rows(home, scope, &levels),
            installed: Vec::new(),
            group: group.filter(|_| levels.group.is_some()).map(Into::into),
            knows_usage: false,
            warnings: registry
                .unusable()
                .filter_map(|id| Some(one_line(&registry.pack(id).err()?)))
                .chain(about_group)
                .collect(),
        };
        match installed::rows(home, scope, &levels) {
            Ok(rows) => listing.installed = rows,
            Err(error) => listing.warnings.push(one_line(&error)),
        }
        listing.note_usage(home);
        Ok(listing)
    }

    fn note_usage(&mut self, home: &Home) {
        for usage in Harness::all().filter_map(|harness| harness.usage(home, &harness.config_dir(home))) {
            self.knows_usage = true;
            let of_packs = self.packs.iter_mut().flat_map(|pack| &mut pack.skills);
            let of_installed = self.installed.iter_mut().flat_map(|plugin| &mut plugin.skills);
            for skill in self.native.iter_mut().chain(of_packs).chain(of_installed) {
                let time =
                    usage.get(&skill.listed_as).and_then(|time| Timestamp::from_second(time / 1000).ok());
                skill.last_used = skill.last_used.take().max(time.map(|time| time.to_string()));
            }
        }
    }

    /// Turns off the skills that the toggles want and this launch cannot have.
    pub fn narrow_to(&mut self, launch: &Additions) {
        for pack in &mut self.packs {
            let report = launch.packs.iter().find(|report| report.id == pack.id);
            let mounted: HashSet<_> = report.iter().flat_map(|report| &report.skills).collect();
            pack.skills.iter_mut().for_each(|skill| skill.decision.enabled &= mounted.contains(&skill.key));
            pack.tokens = pack.enabled().map(|skill| skill.tokens).sum();
            let is_mounted =
                |id: PluginId<'_>| report.is_some_and(|it| it.plugins.iter().any(|name| name == id.plugin));
            for plugin in pack.plugins.iter_mut().filter(|_| pack.is_whole) {
                plugin.decision.enabled &= PluginId::parse(&plugin.name).is_some_and(is_mounted);
            }
        }
    }
}

impl SkillRow {
    fn of(name: String, skill: Skill, decision: Decision) -> Self {
        Self {
            name,
            kind: skill.kind,
            plugin: skill.plugin,
            listed_as: skill.name.clone(),
            key: skill.name,
            blurb: skill.blurb,
            description: skill.description,
            core: decision.source == Source::Core,
            project_skill: false,
            stored: Stored::default(),
            decision,
            pack: None,
            opt_in: skill.opt_in,
            tokens: skill.tokens,
            installed: None,
            last_used: None,
        }
    }

    /// Without its pack's or plugin's.
    pub(super) fn short_name(&self) -> &str {
        self.listed_as.split_once(':').map_or(&self.listed_as, |(_, name)| name)
    }

    /// Whether it costs tokens here, and is of a kind whose use would have been recorded, and was not.
    pub fn is_unused(&self) -> bool {
        let is_recorded = matches!(self.kind, PartKind::Skill | PartKind::Command);
        is_recorded && self.decision.enabled && self.tokens > 0 && !self.core && self.last_used.is_none()
    }
}

impl PackRow {
    fn of(home: &Home, entry: &PackEntry, pinned_by: Chooser, levels: &Levels) -> Self {
        let id = &entry.id;
        let mut row = Self {
            id: id.clone(),
            url: entry.url.clone(),
            reference: entry.reference.clone(),
            commit: entry.commit.clone(),
            pinned_by,
            adapter: known::adapter_of(entry),
            is_whole: entry.read_options.whole,
            cached: false,
            license: None,
            not_applied: Vec::new(),
            code: CodeState::None,
            code_kinds: BTreeSet::new(),
            disclosure: known::options(id).disclosure,
            warnings: verify::check_ready(home, entry).err().iter().map(one_line).collect(),
            stored: stored(levels, &[id.to_string()], |values| &values.packs),
            decision: levels.pack(id),
            tokens: 0,
            skills: Vec::new(),
            plugins: Vec::new(),
            losses: IndexMap::new(),
        };
        if let Ok(choice) = Cached::open(home, entry).and_then(|cached| Choice::of(cached, levels))
            && let Ok(survey) = choice.cached.survey()
        {
            let objections = Harness::all().filter_map(|harness| harness.check_pack(home, id, &survey).err());
            row.warnings.extend(objections.map(|objection| objection.to_string()));
            row.fill(&choice, survey, levels);
        }
        row
    }

    fn fill(&mut self, choice: &Choice<'_>, survey: Survey, levels: &Levels) {
        let Choice { cached, index, .. } = choice;
        let decisions: HashMap<_, _> = choice.skills().collect();
        self.add_plugins(&survey, index, levels);
        self.code_kinds = survey.code().map(|(_, finding)| finding.kind.clone()).collect();
        let mut namesakes = HashMap::new();
        index.skills.iter().for_each(|name| *namesakes.entry(Item::named(name).name).or_insert(0) += 1);
        for skill in survey.skills {
            let Some(&decision) = decisions.get(&skill.name) else { continue };
            let is_unique =
                namesakes.get(skill.short_name()) == Some(&1) && !skill.short_name().contains(':');
            let name = format!("{}/{}", self.id, if is_unique { skill.short_name() } else { &skill.name });
            let spellings: Vec<_> =
                index.item(&skill.name).spellings().map(|name| format!("{}/{name}", self.id)).collect();
            let listed_as =
                if self.is_whole { skill.name.clone() } else { format!("{}:{}", self.id, skill.name) };
            self.skills.push(SkillRow {
                stored: stored(levels, &spellings, |values| &values.skills),
                pack: Some(self.id.clone()),
                listed_as,
                ..SkillRow::of(name, skill, decision)
            });
        }
        self.tokens = self.enabled().map(|skill| skill.tokens).sum();
        (self.cached, self.code, self.adapter) = (true, CodeState::of(cached, index), Some(survey.adapter));
        (self.license, self.not_applied) = (cached.license(), survey.not_applied);
    }

    fn add_plugins(&mut self, survey: &Survey, index: &Index, levels: &Levels) {
        let of_pack = levels.of_pack(&self.id);
        for plugin in index.plugin_names() {
            let name = PluginId { plugin, pack: &self.id }.to_string();
            let whole = survey.plugins.iter().find(|whole| whole.name == *plugin);
            self.plugins.push(PluginRow {
                description: whole.map(|whole| whole.description.clone()).unwrap_or_default(),
                stored: stored(levels, std::slice::from_ref(&name), |values| &values.packs),
                decision: of_pack.plugin(plugin),
                name,
            });
        }
        self.losses = Harness::losses_of(
            survey,
            survey.plugins.iter().filter(|plugin| of_pack.plugin(&plugin.name).enabled),
        );
    }

    pub fn enabled(&self) -> impl Iterator<Item = &SkillRow> {
        self.skills.iter().filter(|skill| skill.decision.enabled)
    }
}

/// At each level, the value under the first of `names` that has one.
fn stored(levels: &Levels, names: &[String], map: fn(&Overrides) -> &Flags) -> Stored {
    let at = |values| names.iter().find_map(|name| map(values).get(name).copied());
    Stored {
        global: at(&levels.global),
        project: at(&levels.project),
        issue: at(&levels.issue),
        worktree: at(&levels.worktree),
    }
}
