//! Every pack and skill with its state, as lists and the dashboard show it.

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;

use super::{Decision, Levels, Source, native};
use crate::error::{one_line, unknown};
use crate::git::source::redact;
use crate::harness::Harness;
use crate::home::Home;
use crate::pack::render::Options;
use crate::pack::{Adapter, Cached, Index, Survey, known, verify};
use crate::scope::Scope;
use crate::settings::{Config, Flags, Overrides, PackEntry};
use crate::skill::{SKILL_FILE, SkillFile};
use crate::special::deft;
use crate::sys::files;

/// What each level stores for one name.
#[derive(Debug, Serialize)]
pub struct Stored {
    pub global: Option<bool>,
    pub project: Option<bool>,
    pub issue: Option<bool>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SkillRow {
    /// A native skill's directory name, or `pack/skill`.
    pub name: String,
    pub description: String,
    pub core: bool,
    pub project_skill: bool,
    #[serde(flatten)]
    pub stored: Stored,
    #[serde(flatten)]
    pub decision: Decision,
    pub pack: Option<String>,
    pub opt_in: bool,
    pub tokens: usize,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PackRow {
    pub id: String,
    /// Without credentials.
    pub url: String,
    #[serde(rename = "ref")]
    pub reference: String,
    pub commit: String,
    pub adapter: Option<Adapter>,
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
    pub skills: Vec<SkillRow>,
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
        let config = Config::load(home)?;
        let levels = Levels::load(&config, scope)?;
        Ok(Self {
            packs: config.packs.values().map(|entry| PackRow::of(home, entry, &levels)).collect(),
            native: native_rows(home, scope, &levels),
            warnings: config
                .malformed
                .keys()
                .filter_map(|id| Some(one_line(&config.pack(id).err()?)))
                .collect(),
        })
    }
}

impl PackRow {
    fn of(home: &Home, entry: &PackEntry, levels: &Levels) -> Self {
        let id = &entry.id;
        let mut row = Self {
            id: id.clone(),
            url: redact(&entry.url),
            reference: entry.reference.clone(),
            commit: entry.commit.clone(),
            adapter: entry.adapter(),
            cached: false,
            license: None,
            not_applied: Vec::new(),
            code: CodeState::None,
            disclosure: known::options(id).disclosure,
            warnings: verify::check_ready(home, entry).err().iter().map(one_line).collect(),
            stored: stored(levels, id, |values| &values.packs),
            decision: levels.pack(id),
            tokens: 0,
            skills: Vec::new(),
        };
        if let Ok(cached) = Cached::open(home, entry)
            && let Ok(survey) = cached.survey()
        {
            if installed_twin(home, &survey).is_some() {
                row.warnings.push(ALSO_INSTALLED.into());
            }
            row.fill(&cached, survey, levels);
        }
        row
    }

    fn fill(&mut self, cached: &Cached<'_>, survey: Survey, levels: &Levels) {
        let index = Index::from(&survey);
        let offered: std::collections::HashSet<_> = cached.offered(&index).collect();
        let of_pack = levels.of_pack(&self.id);
        for skill in survey.skills.into_iter().filter(|skill| offered.contains(&skill.name)) {
            let name = format!("{}/{}", self.id, skill.name);
            self.skills.push(SkillRow {
                stored: stored(levels, &name, |values| &values.skills),
                decision: of_pack.skill(&skill.name, skill.opt_in),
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
        (self.cached, self.code, self.adapter) = (true, CodeState::of(cached, &index), Some(survey.adapter));
        (self.license, self.not_applied) = (cached.license(), survey.not_applied);
    }

    pub fn enabled(&self) -> impl Iterator<Item = &SkillRow> {
        self.skills.iter().filter(|skill| skill.decision.enabled)
    }
}

pub const ALSO_INSTALLED: &str = "also installed as a Claude plugin — skills will appear twice";

/// The `name@marketplace` of a plugin that Claude Code has installed and on, and that is this pack.
pub fn installed_twin(home: &Home, survey: &Survey) -> Option<String> {
    let read = |name| {
        serde_json::from_str::<Value>(&files::peek(&Harness::Claude.config_dir(home).join(name))?).ok()
    };
    let installed = read("plugins/installed_plugins.json")?;
    let settings = read("settings.json").unwrap_or_default();
    let is_twin = |key: &&String| survey.plugin_names.iter().any(|name| key.split('@').next() == Some(name));
    installed["plugins"]
        .as_object()?
        .keys()
        .filter(is_twin)
        .find(|key| settings["enabledPlugins"][key] != false)
        .cloned()
}

fn stored(levels: &Levels, name: &str, map: fn(&Overrides) -> &Flags) -> Stored {
    let at = |values| map(values).get(name).copied();
    Stored { global: at(&levels.global), project: at(&levels.project), issue: at(&levels.issue) }
}

fn native_rows(home: &Home, scope: &Scope, levels: &Levels) -> Vec<SkillRow> {
    let killed = deft::launch::hidden_skills(scope, levels);
    let row = |(name, skill): (String, native::NativeSkill)| {
        let file = files::peek(&skill.file).and_then(|text| SkillFile::parse(&text).ok());
        let decision = match levels.pack(deft::PACK).source {
            Source::Own(level) if killed.contains(&name) => {
                Decision { enabled: false, source: Source::Pack(level) }
            }
            _ => levels.native_skill(&name),
        };
        SkillRow {
            description: file.as_ref().map(SkillFile::summary).unwrap_or_default(),
            core: decision.source == Source::Core,
            project_skill: skill.in_project,
            stored: stored(levels, &name, |values| &values.skills),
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
    let Some((id, skill)) = name.split_once('/') else {
        let catalog = native::catalog(home, scope);
        let text = catalog.get(name).and_then(|skill| files::peek(&skill.file));
        return text
            .ok_or_else(|| unknown("skill", name, catalog.keys(), "pan skills list shows the skills"));
    };
    let config = Config::load(home)?;
    let contents = Cached::open(home, config.pack(id)?)?.contents()?;
    let mut files = contents
        .render(&Options { skills: vec![skill.to_owned()], ..Options::everything(&contents.survey) })?
        .files;
    let known = contents.survey.skills.iter().map(|skill| format!("{id}/{}", skill.name));
    let text = files.remove(&format!("skills/{skill}/{SKILL_FILE}")).and_then(|file| file.text);
    text.ok_or_else(|| unknown("skill", name, known, "pan skills list shows the skills"))
}
