//! Every pack and skill with its state, as lists and the dashboard show it.

use std::collections::HashMap;

use anyhow::Result;
use serde::Serialize;

use super::verify;
use crate::error::{one_line, unknown};
use crate::harness::{Harness, native};
use crate::home::Home;
use crate::launch::Choice;
use crate::model::{Additions, Index, Survey};
use crate::names::{Commit, PackId, SkillId, SourceUrl};
use crate::scope::Scope;
use crate::settings::{Adapter, Config, Flags, Overrides, PackEntry};
use crate::skill::{SKILL_FILE, SkillFile};
use crate::special;
use crate::state::{Decision, Levels, Registry, Source, State};
use crate::store::assemble::Options;
use crate::store::{Cached, known};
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
        let State { registry, levels } = State::at(&Config::load(home)?, scope)?;
        Ok(Self {
            packs: registry.iter().map(|entry| PackRow::of(home, entry, &levels)).collect(),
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
            if report.is_none_or(|report| report.skills.is_empty()) {
                pack.skills.iter_mut().for_each(|skill| skill.decision.enabled = false);
                pack.tokens = 0;
            }
        }
    }
}

impl PackRow {
    fn of(home: &Home, entry: &PackEntry, levels: &Levels) -> Self {
        let id = &entry.id;
        let mut row = Self {
            id: id.clone(),
            url: entry.url.clone(),
            reference: entry.reference.clone(),
            commit: entry.commit.clone(),
            adapter: known::adapter_of(entry),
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
        if let Ok(choice) = Cached::open(home, entry).and_then(|cached| Choice::of(cached, levels))
            && let Ok(survey) = choice.cached.survey()
        {
            let objections = Harness::all().filter_map(|harness| harness.check_pack(home, &survey).err());
            row.warnings.extend(objections.map(|objection| objection.to_string()));
            row.fill(&choice, survey, levels);
        }
        row
    }

    fn fill(&mut self, choice: &Choice<'_>, survey: Survey, levels: &Levels) {
        let Choice { cached, index, .. } = choice;
        let decisions: HashMap<_, _> = choice.skills().collect();
        for skill in survey.skills {
            let Some(&decision) = decisions.get(&skill.name) else { continue };
            let name = format!("{}/{}", self.id, skill.name);
            self.skills.push(SkillRow {
                stored: stored(levels, &name, |values| &values.skills),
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

    pub fn enabled(&self) -> impl Iterator<Item = &SkillRow> {
        self.skills.iter().filter(|skill| skill.decision.enabled)
    }
}

fn stored(levels: &Levels, name: &str, map: fn(&Overrides) -> &Flags) -> Stored {
    let at = |values| map(values).get(name).copied();
    Stored { global: at(&levels.global), project: at(&levels.project), issue: at(&levels.issue) }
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
    let Some(SkillId { pack: id, name: skill }) = SkillId::parse(name) else {
        let catalog = native::catalog(home, scope);
        let text = catalog.get(name).and_then(|skill| files::peek(&skill.file));
        return text
            .ok_or_else(|| unknown("skill", name, catalog.keys(), "pan skills list shows the skills"));
    };
    let registry = Registry::at(&Config::load(home)?, scope);
    let contents = Cached::open(home, registry.pack(id)?)?.contents()?;
    let mut files = contents
        .assemble(&Options { skills: vec![skill.to_owned()], ..Options::everything(&contents.survey) })?
        .files;
    let known = contents.survey.skills.iter().map(|skill| format!("{id}/{}", skill.name));
    let text = files.remove(&format!("skills/{skill}/{SKILL_FILE}")).and_then(|file| file.text);
    text.ok_or_else(|| unknown("skill", name, known, "pan skills list shows the skills"))
}
