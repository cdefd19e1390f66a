//! From toggles to the parts of a mount.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use camino::Utf8Path;

use super::Choice;
use super::parts::{self, Part};
use crate::error::{one_line, unknown};
use crate::harness::Harness;
use crate::home::Home;
use crate::model::{Index, Journal, PackReport, Recipe, Skipped};
use crate::names::{InstalledId, PackId, PluginId, SkillId};
use crate::settings::{Adapter, PackEntry, ReadOptions};
use crate::state::{Decision, Item, Level, Levels, Source, State, Trial};
use crate::store::{Cached, Contents, catalog};
use crate::sys::log::debug;
use crate::text::Digest;

pub struct Selected<'a> {
    pub id: PackId,
    pub parts: Vec<Part>,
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

/// The registered packs that are wanted, can be had, and have no `working` directory in their place.
/// Some may have nothing on.
pub fn registered<'a>(
    home: &Home,
    state: &'a State,
    working: &[Selected<'_>],
    harness: Harness,
    journal: &mut Journal,
) -> Vec<Selected<'a>> {
    let State { registry, levels } = state;
    let named_skills = levels.launch.skills.keys().filter_map(|name| Some(SkillId::parse(name)?.pack));
    let named = levels.launch.packs.keys().filter(|name| InstalledId::parse(name).is_none());
    let named = named.map(|name| PluginId::pack_of(name)).chain(named_skills);
    let broken = registry.unusable().filter(|id| levels.wants(id));
    let is_not_working = |id: &&str| working.iter().all(|pack| pack.id != **id);
    let needed: BTreeSet<_> = named.chain(broken).filter(is_not_working).collect();
    journal.warnings.extend(needed.into_iter().filter_map(|id| Some(one_line(&registry.pack(id).err()?))));

    let mut selected = Vec::new();
    for entry in registry.iter() {
        let id = &entry.id;
        debug!("toggle: the pack {id} is {}", levels.pack(id));
        if !levels.wants(id) || !is_not_working(&&**id) {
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
    let Choice { cached, index, .. } = &choice;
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
        if index.skills_called(named.name).next().is_none() {
            let known = cached.offered(index).map(|skill| format!("{id}/{skill}"));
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
    for named in
        levels.launch.packs.keys().filter_map(|name| PluginId::parse(name)).filter(|it| id == it.pack)
    {
        journal.warnings.extend(catalog::check_plugin_in(index, named).err().as_ref().map(one_line));
    }
    let base = Recipe {
        allow_code: cached.allows_code(index),
        prepared,
        ..Recipe::empty(home, id.clone(), cached.key.clone())
    };
    let of_pack = levels.of_pack(id);
    Ok(Selected {
        id: id.clone(),
        parts: parts::of_pack(base, index, choice.skills(), |plugin| of_pack.plugin(plugin), harness),
        adapter: index.adapter,
        entry: Some(entry),
        contents: OnceCell::new(),
        load: Box::new(move || choice.cached.mountable()),
    })
}

/// A pack of `pan try`, which is on whatever the stored toggles say.
pub fn tried<'a>(
    home: &Home,
    trial: &Trial,
    entry: &'a PackEntry,
    harness: Harness,
    journal: &mut Journal,
) -> Result<Selected<'a>> {
    let mut levels = Levels::default();
    levels.launch.packs.insert(entry.id.to_string(), true);
    select(home, Choice::of(Cached::open(&trial.home, entry)?, &levels)?, &levels, harness, journal)
}

/// A working directory with all of its skills, but for those that this launch turns off.
pub fn working_directory<'a>(
    home: &Home,
    dir: &'a Utf8Path,
    whole: bool,
    levels: &Levels,
    harness: Harness,
    journal: &mut Journal,
) -> Result<Selected<'a>> {
    let load = move || Contents::of_directory(dir, &ReadOptions { whole, ..ReadOptions::default() });
    let contents = load()?;
    let (id, survey) = (contents.id.clone(), &contents.survey);
    ensure!(!survey.is_empty(), "it has no skills; pan skills pack check {dir} says why");
    if let Some(Skipped { path, reason, .. }) = survey.skipped.first() {
        journal.warn(format!("{path} of {id} is skipped: {reason}; pan skills pack check {dir} lists all"));
    }
    if survey.code_digest.is_some() {
        journal.warn(format!(
            "the hooks and commands of {id} are withheld; to try them, add the pack and allow its code"
        ));
    }
    let mut levels = Levels { launch: levels.launch.clone(), ..Levels::default() };
    levels.launch.packs.insert(id.to_string(), true);
    let (index, of_pack) = (Index::from(survey), levels.of_pack(&id));
    let skills =
        index.skills.iter().map(|name| (name, of_pack.skill(&Item { opt_in: false, ..index.item(name) })));
    let origin = Digest::default().add(crate::FORMAT).add(serde_json::to_vec(survey)?).full();
    let base = Recipe::empty(home, id.clone(), origin);
    let parts = parts::of_pack(base, &index, skills, |plugin| of_pack.plugin(plugin), harness);
    Ok(Selected {
        id,
        parts,
        adapter: survey.adapter,
        entry: None,
        contents: OnceCell::new(),
        load: Box::new(load),
    })
}

pub fn report(State { registry, levels }: &State, mounted: &[Selected<'_>]) -> Vec<PackReport> {
    let report = |id: &PackId, entry: Option<&PackEntry>, decision, pack: Option<&Selected<'_>>| {
        let recipes = || pack.into_iter().flat_map(|pack| &pack.parts).map(|part| &part.recipe);
        let skills = recipes().flat_map(|recipe| recipe.skills.clone()).collect();
        let plugins = recipes().filter_map(|recipe| Some(recipe.plugin.as_ref()?.name.clone())).collect();
        PackReport {
            pinned_by: None,
            id: id.clone(),
            commit: entry.map(|entry| entry.commit.clone()),
            decision,
            skills,
            plugins,
        }
    };
    let is_from =
        |pack: &Selected<'_>, entry: &PackEntry| pack.entry.is_some_and(|its| std::ptr::eq(its, entry));
    let registered = registry.iter().map(|entry| {
        let pack = mounted.iter().find(|pack| is_from(pack, entry));
        PackReport {
            pinned_by: Some(registry.chooser(&entry.id)),
            ..report(&entry.id, Some(entry), levels.pack(&entry.id), pack)
        }
    });
    let for_this_launch = Decision { enabled: true, source: Source::Own(Level::Launch) };
    let others =
        mounted.iter().filter(|pack| registry.get(&pack.id).is_none_or(|entry| !is_from(pack, entry)));
    registered.chain(others.map(|pack| report(&pack.id, pack.entry, for_this_launch, Some(pack)))).collect()
}
