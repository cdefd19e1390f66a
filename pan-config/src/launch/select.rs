//! From toggles to the parts of a mount.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use camino::Utf8Path;

use super::Choice;
use crate::error::{one_line, unknown};
use crate::harness::{Feature, Harness};
use crate::home::Home;
use crate::model::{Index, Journal, PackReport, Recipe, Skipped};
use crate::names::SkillId;
use crate::settings::{Adapter, PackEntry, ReadOptions};
use crate::state::{Decision, Level, Levels, Source, State};
use crate::store::assemble::Options;
use crate::store::{Cached, Contents};
use crate::sys::log::debug;
use crate::text::Digest;

pub struct Selected<'a> {
    pub recipe: Recipe,
    pub adapter: Adapter,
    /// `None` for a working directory.
    pub entry: Option<&'a PackEntry>,
    load: Box<dyn Fn() -> Result<Contents> + 'a>,
    contents: OnceCell<Contents>,
}

impl Selected<'_> {
    /// Its files, which only a launch that builds a unit reads.
    pub fn contents(&self) -> Result<&Contents> {
        if let Some(contents) = self.contents.get() {
            return Ok(contents);
        }
        let loaded = (self.load)()?;
        Ok(self.contents.get_or_init(|| loaded))
    }
}

/// The registered packs that are wanted and can be had. Some may have no skill on.
pub fn registered<'a>(
    home: &Home,
    state: &'a State,
    harness: Harness,
    journal: &mut Journal,
) -> Vec<Selected<'a>> {
    let State { registry, levels } = state;
    let named_skills = levels.launch.skills.keys().filter_map(|name| Some(SkillId::parse(name)?.pack));
    let named = levels.launch.packs.keys().map(String::as_str).chain(named_skills);
    let broken = registry.unusable().filter(|id| levels.wants(id));
    let needed: BTreeSet<_> = named.chain(broken).collect();
    journal.warnings.extend(needed.into_iter().filter_map(|id| Some(one_line(&registry.pack(id).err()?))));

    let mut selected = Vec::new();
    for entry in registry.iter() {
        let id = &entry.id;
        debug!("toggle: the pack {id} is {}", levels.pack(id));
        if !levels.wants(id) {
            continue;
        }
        let Ok(cached) = Cached::open(home, entry) else {
            journal.warn(format!("skill pack {id} not cached; run pan skills pack sync {id}"));
            continue;
        };
        match Choice::of(cached, levels).and_then(|choice| select(home, choice, levels, harness, journal)) {
            Ok(pack) => selected.push(pack),
            Err(error) => journal.warn(one_line(&error)),
        }
    }
    selected
}

fn select<'a>(
    home: &Home,
    choice: Choice<'a>,
    levels: &Levels,
    harness: Harness,
    journal: &mut Journal,
) -> Result<Selected<'a>> {
    let skills =
        choice.skills().filter(|(_, decision)| decision.enabled).map(|(name, _)| name.clone()).collect();
    let Choice { cached, index, .. } = choice;
    let (entry, id) = (cached.entry, &cached.entry.id);
    let mut prepared = None;
    if let Some(runtime) = cached.runtime() {
        runtime.require_prepared()?;
        journal.warnings.extend(runtime.require_browser().err().as_ref().map(one_line));
        prepared = Some((runtime.prepared_dir(), runtime.has_browser()));
    }
    for named in
        levels.launch.skills.keys().filter_map(|name| SkillId::parse(name)).filter(|it| id == it.pack)
    {
        if !index.skills.iter().any(|it| it == named.name) {
            let known = cached.offered(&index).map(|skill| format!("{id}/{skill}"));
            journal.warn(one_line(&unknown(
                "skill",
                &named.to_string(),
                known,
                "pan skills list shows the skills",
            )));
        } else if !entry.browser && index.needs_browser.iter().any(|it| it == named.name) {
            journal.warn(format!("{named} needs the browser runtime; run pan skills pack browser {id}"));
        }
    }
    let recipe = Recipe {
        pack: id.clone(),
        home: home.units(),
        qualified: !harness.takes(Feature::Namespaces),
        origin: cached.key.clone(),
        skills,
        allow_code: cached.allows_code(&index),
        fills_in_paths: index.has_placeholders && !harness.takes(Feature::Placeholders),
        prepared,
    };
    Ok(Selected {
        recipe,
        adapter: index.adapter,
        entry: Some(entry),
        contents: OnceCell::new(),
        load: Box::new(move || cached.mountable()),
    })
}

/// A working directory with all of its skills, but for those that this launch turns off.
pub fn working_directory<'a>(
    home: &Home,
    dir: &'a Utf8Path,
    levels: &Levels,
    harness: Harness,
    journal: &mut Journal,
) -> Result<Selected<'a>> {
    let load = move || Contents::of_directory(dir, &ReadOptions::default());
    let contents = load()?;
    let (id, survey) = (contents.id.clone(), &contents.survey);
    ensure!(!survey.skills.is_empty(), "it has no skills; pan skills pack check {dir} says why");
    if let Some(Skipped { path, reason, .. }) = survey.skipped.first() {
        journal.warn(format!("{path} of {id} is skipped: {reason}; pan skills pack check {dir} lists all"));
    }
    if survey.code_digest.is_some() {
        journal.warn(format!(
            "the hooks and commands of {id} are withheld; to try them, add the pack and allow its code"
        ));
    }
    let mut skills = Options::everything(survey).skills;
    skills.retain(|skill| levels.launch.skills.get(&format!("{id}/{skill}")) != Some(&false));
    let origin = Digest::default().add(crate::FORMAT).add(serde_json::to_vec(survey)?).full();
    let fills_in_paths = Index::from(survey).has_placeholders && !harness.takes(Feature::Placeholders);
    let (pack, home, qualified) = (id, home.units(), !harness.takes(Feature::Namespaces));
    let recipe =
        Recipe { pack, home, qualified, origin, skills, allow_code: false, fills_in_paths, prepared: None };
    Ok(Selected {
        recipe,
        adapter: survey.adapter,
        entry: None,
        contents: OnceCell::new(),
        load: Box::new(load),
    })
}

pub fn report(State { registry, levels }: &State, mounted: &[Selected<'_>]) -> Vec<PackReport> {
    let (registered, working): (Vec<_>, Vec<_>) = mounted.iter().partition(|pack| pack.entry.is_some());
    let registered = registry.iter().map(|entry| PackReport {
        id: entry.id.clone(),
        commit: Some(entry.commit.clone()),
        decision: levels.pack(&entry.id),
        skills: registered
            .iter()
            .find(|pack| pack.recipe.pack == entry.id)
            .map(|it| it.recipe.skills.clone())
            .unwrap_or_default(),
    });
    let working = working.iter().map(|pack| PackReport {
        id: pack.recipe.pack.clone(),
        commit: None,
        decision: Decision { enabled: true, source: Source::Own(Level::Launch) },
        skills: pack.recipe.skills.clone(),
    });
    registered.chain(working).collect()
}
