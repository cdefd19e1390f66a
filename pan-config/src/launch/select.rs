//! From toggles to the parts of a mount.

use anyhow::{Result, ensure};
use camino::Utf8Path;
use serde::Serialize;

use super::Journal;
use crate::error::{one_line, unknown};
use crate::harness::Harness;
use crate::home::Home;
use crate::mount::Part;
use crate::pack::render::Options;
use crate::pack::{Adapter, Cached, Contents, Index, Skipped};
use crate::settings::{Config, PackEntry, Reading};
use crate::special::gstack::Runtime;
use crate::text::Digest;
use crate::toggles::{Decision, Level, Levels, Source};

/// Why a pack is or is not in a launch.
#[derive(Debug, Serialize)]
pub struct PackReport {
    pub id: String,
    pub commit: Option<String>,
    /// Its toggle. Single skills may be on while that is off.
    #[serde(flatten)]
    pub decision: Decision,
    /// The skills that are mounted.
    pub skills: Vec<String>,
}

pub struct Selected<'a> {
    pub part: Part,
    pub adapter: Adapter,
    /// `None` for a working directory.
    pub entry: Option<&'a PackEntry>,
    pub load: Box<dyn Fn() -> Result<Contents> + 'a>,
}

/// The registered packs that are wanted and can be had. Some may have no skill on.
pub fn registered<'a>(
    home: &Home,
    config: &'a Config,
    levels: &Levels,
    harness: Harness,
    journal: &mut Journal,
) -> Vec<Selected<'a>> {
    let named_skills = levels.launch.skills.keys().filter_map(|name| Some(name.split_once('/')?.0));
    let named = levels.launch.packs.keys().map(String::as_str).chain(named_skills);
    let broken = config.malformed.keys().map(String::as_str).filter(|id| levels.wants(id));
    let unusable: std::collections::BTreeSet<_> =
        named.chain(broken).filter(|id| !config.packs.contains_key(*id)).collect();
    journal.warnings.extend(unusable.into_iter().filter_map(|id| Some(one_line(&config.pack(id).err()?))));

    let mut selected = Vec::new();
    for entry in config.packs.values().filter(|entry| levels.wants(&entry.id)) {
        let id = &entry.id;
        match Cached::open(home, entry).map(|cached| select(cached, levels, harness, journal)) {
            Ok(Ok(pack)) => selected.push(pack),
            Ok(Err(error)) => journal.warn(one_line(&error)),
            Err(_) => journal.warn(format!("skill pack {id} not cached; run pan skills pack sync {id}")),
        }
    }
    selected
}

fn select<'a>(
    cached: Cached<'a>,
    levels: &Levels,
    harness: Harness,
    journal: &mut Journal,
) -> Result<Selected<'a>> {
    let (entry, index) = (cached.entry, cached.index()?);
    let id = &entry.id;
    let mut render = None;
    if index.adapter.is_runtime() {
        let runtime = Runtime::of(&cached);
        runtime.require_render()?;
        journal.warnings.extend(runtime.require_browser().err().as_ref().map(one_line));
        render = Some((runtime.render_dir(), runtime.has_browser()));
    }
    for name in levels.launch.skills.keys() {
        let Some((_, skill)) = name.split_once('/').filter(|(pack, _)| pack == id) else { continue };
        if !index.skills.iter().any(|it| it == skill) {
            let known = cached.offered(&index).map(|skill| format!("{id}/{skill}"));
            journal.warn(one_line(&unknown("skill", name, known, "pan skills list shows the skills")));
        } else if !entry.browser && index.needs_browser.iter().any(|it| it == skill) {
            journal.warn(format!("{name} needs the browser runtime; run pan skills pack browser {id}"));
        }
    }
    let levels = levels.of_pack(id);
    let is_on = |skill: &&String| levels.skill(skill, index.opt_in.contains(skill)).enabled;
    let skills = cached.offered(&index).filter(is_on).cloned().collect();
    let part = Part {
        id: id.clone(),
        origin: cached.key.clone(),
        skills,
        allow_code: cached.allows_code(&index),
        fills_in_paths: index.has_placeholders && harness != Harness::Claude,
        render,
    };
    Ok(Selected {
        part,
        adapter: index.adapter,
        entry: Some(entry),
        load: Box::new(move || cached.mountable()),
    })
}

/// A working directory with all of its skills, but for those that this launch turns off.
pub fn working_directory<'a>(
    dir: &'a Utf8Path,
    levels: &Levels,
    harness: Harness,
    journal: &mut Journal,
) -> Result<Selected<'a>> {
    let load = move || Contents::of_directory(dir, &Reading::default());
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
    let fills_in_paths = Index::from(survey).has_placeholders && harness != Harness::Claude;
    let part = Part { id, origin, skills, allow_code: false, fills_in_paths, render: None };
    Ok(Selected { part, adapter: survey.adapter, entry: None, load: Box::new(load) })
}

pub fn report(config: &Config, levels: &Levels, mounted: &[Selected<'_>]) -> Vec<PackReport> {
    let (registered, working): (Vec<_>, Vec<_>) = mounted.iter().partition(|pack| pack.entry.is_some());
    let registered = config.packs.values().map(|entry| PackReport {
        id: entry.id.clone(),
        commit: Some(entry.commit.clone()),
        decision: levels.pack(&entry.id),
        skills: registered
            .iter()
            .find(|pack| pack.part.id == entry.id)
            .map(|it| it.part.skills.clone())
            .unwrap_or_default(),
    });
    let working = working.iter().map(|pack| PackReport {
        id: pack.part.id.clone(),
        commit: None,
        decision: Decision { enabled: true, source: Source::Own(Level::Launch) },
        skills: pack.part.skills.clone(),
    });
    registered.chain(working).collect()
}
