//! Every pack and skill with its state, as lists and the dashboard show it.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, bail};
use indexmap::IndexMap;
use serde::Serialize;

use super::verify;
use crate::error::{one_line, problem, unknown};
use crate::harness::{Harness, native};
use crate::home::Home;
use crate::launch::Choice;
use crate::model::{Additions, Index, PartKind, Survey};
use crate::names::{Commit, PackId, PluginId, SkillId, SourceUrl};
use crate::scope::Scope;
use crate::settings::{Adapter, Config, Flags, Overrides, PackEntry};
use crate::skill::{SKILL_FILE, SkillFile};
use crate::special;
use crate::state::{Chooser, Decision, Item, Levels, Registry, Source, State};
use crate::store::assemble::Options;
use crate::store::{Cached, known};
use crate::sys::files;
use crate::text::enumerated;

/// What each level stores for one name.
#[derive(Debug, Serialize)]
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
    key: String,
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
    /// About registry entries that cannot be used.
    pub warnings: Vec<String>,
}

impl Listing {
    pub fn of(home: &Home, scope: &Scope) -> Result<Self> {
        let State { registry, levels } = State::at(home, &Config::load(home)?, scope)?;
        Ok(Self {
            packs: registry
                .iter()
                .map(|entry| PackRow::of(home, entry, registry.chooser(&entry.id), &levels))
                .collect(),
            native: native_rows(home, scope, &levels),
            warnings: registry
                .unusable()
                .filter_map(|id| Some(one_line(&registry.pack(id).err()?)))
                .collect(),
        })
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
        let mut namesakes = HashMap::new();
        index.skills.iter().for_each(|name| *namesakes.entry(Item::named(name).name).or_insert(0) += 1);
        for skill in survey.skills {
            let Some(&decision) = decisions.get(&skill.name) else { continue };
            let is_unique =
                namesakes.get(skill.short_name()) == Some(&1) && !skill.short_name().contains(':');
            let name = format!("{}/{}", self.id, if is_unique { skill.short_name() } else { &skill.name });
            let spellings: Vec<_> =
                index.item(&skill.name).spellings().map(|name| format!("{}/{name}", self.id)).collect();
            self.skills.push(SkillRow {
                stored: stored(levels, &spellings, |values| &values.skills),
                kind: skill.kind,
                plugin: skill.plugin,
                key: skill.name,
                decision,
                name,
                description: skill.description,
                core: false,
                project_skill: false,
                pack: Some(self.id.clone()),
                opt_in: skill.opt_in,
                tokens: skill.tokens,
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

fn native_rows(home: &Home, scope: &Scope, levels: &Levels) -> Vec<SkillRow> {
    let mut hidden_by_pack = HashMap::new();
    for integration in special::ALL {
        let pack = integration.facts().known.id;
        hidden_by_pack.extend(integration.hidden_skills(scope, levels).into_iter().map(|name| (name, pack)));
    }
    let row = |(name, skill): (String, native::NativeSkill)| {
        let file = files::peek(&skill.file).and_then(|text| SkillFile::parse(&text).ok());
        let decision = match hidden_by_pack.get(&name).map(|pack| levels.pack(pack).source) {
            Some(Source::Own(level)) => Decision { enabled: false, source: Source::Pack(level) },
            _ => levels.native_skill(&name),
        };
        SkillRow {
            description: file.as_ref().map(SkillFile::summary).unwrap_or_default(),
            core: decision.source == Source::Core,
            project_skill: skill.in_project,
            stored: stored(levels, std::slice::from_ref(&name), |values| &values.skills),
            kind: PartKind::Skill,
            plugin: None,
            key: String::new(),
            decision,
            pack: None,
            opt_in: false,
            tokens: file.map_or(0, |file| file.listing_tokens(&name)),
            name,
        }
    };
    native::catalog(home, scope).into_iter().map(row).collect()
}

/// A native skill's `SKILL.md`, or a pack skill's as it is mounted, with any code shown.
pub fn skill_text(home: &Home, scope: &Scope, name: &str) -> Result<String> {
    let Some(SkillId { pack: id, name: skill }) = SkillId::parse(name) else {
        let catalog = native::catalog(home, scope);
        let text = catalog.get(name).and_then(|skill| files::peek(&skill.file));
        return text
            .ok_or_else(|| unknown("skill", name, catalog.keys(), "pan skills list shows the skills"));
    };
    let registry = Registry::at(home, &Config::load(home)?, scope);
    let contents = Cached::open(home, registry.pack(id)?)?.contents()?;
    let (index, survey) = (Index::from(&contents.survey), &contents.survey);
    let found: Vec<_> = index.skills_called(skill).collect();
    let text = match found[..] {
        [] => None,
        [name] if survey.is_whole => {
            let documents = survey.skills.iter().filter(|document| document.name == *name);
            Some(
                documents
                    .map(|document| Ok(contents.read_document(document)?.to_own_text()))
                    .collect::<Result<_>>()?,
            )
        }
        [name] => {
            let mut files = contents
                .assemble(&Options { skills: vec![name.clone()], ..Options::everything(survey) })?
                .files;
            files.remove(&format!("skills/{name}/{SKILL_FILE}")).and_then(|file| file.text)
        }
        _ => {
            let names: Vec<_> = found.iter().map(|name| format!("{id}/{name}")).collect();
            let names = enumerated(names.iter().map(String::as_str), "or");
            bail!(problem(format_args!("several plugins have a {skill}"), format_args!("name one: {names}")))
        }
    };
    let known = survey.skills.iter().map(|skill| format!("{id}/{}", skill.name));
    text.ok_or_else(|| unknown("skill", name, known, "pan skills list shows the skills"))
}
