//! Every row that a workspace has, with its toggle. What a harness makes of it comes later.

use std::collections::BTreeSet;

use anyhow::Result;
use foldhash::{HashMap, HashMapExt};
use indexmap::{IndexMap, IndexSet};

use super::{EditRow, InstalledRow, PackRow, PartRow, PluginRow, Row, Rows, State, Stored, version};
use crate::error::one_line;
use crate::harness::across::{self, NativeSkill};
use crate::harness::{Harness, Installed};
use crate::model::{PartKind, Skill, Survey};
use crate::names::path::join;
use crate::names::{InstalledId, PluginId};
use crate::settings::options::Declared;
use crate::settings::{Flags, Overrides};
use crate::skill::codex::{self, CodexFile};
use crate::skill::{Blurb, SkillFile};
use crate::state::{Decision, Item, Levels, Source};
use crate::store::consent::{CodeState, CodeStates};
use crate::store::glance::Glance;
use crate::store::{known, packages};
use crate::sys::disk;
use crate::workspace::{Choice, Decisions, Origin, Pack, Workspace};

impl Rows {
    /// What cannot be read is named in `warnings`.
    pub fn of(workspace: &Workspace<'_>, warnings: &mut IndexSet<String>) -> Self {
        let Workspace { settings, scope, levels, packs, .. } = workspace;
        let home = &settings.home;
        let mut rows =
            Self { packs: packs.iter().map(|pack| pack_row(workspace, pack)).collect(), ..Self::default() };

        let catalog = across::native_skills(home, scope).map_err(|error| warnings.insert(one_line(&error)));
        for (name, skill) in catalog.unwrap_or_default() {
            let read = read_native(&skill).map_err(|error| warnings.insert(one_line(&error)));
            rows.native.push(native_row(name, &skill, read.unwrap_or_default(), levels));
        }

        for harness in Harness::all() {
            match harness.installed(home, &harness.config_dir(home), scope, None) {
                Ok(plugins) => rows
                    .installed
                    .extend(plugins.into_iter().map(|it| installed_row(harness, it, levels, warnings))),
                Err(error) => drop(warnings.insert(one_line(&error))),
            }
        }
        rows
    }
}

/// Those of one pack. Few have toggles for single harnesses.
struct ByHarness<'a> {
    usual: Decisions<'a>,
    others: Vec<(Harness, Decisions<'a>)>,
}

impl<'a> ByHarness<'a> {
    fn of(pack: &'a Pack) -> Result<Self> {
        let mut others = Vec::new();
        if !pack.levels.are_alike_in_all_harnesses() {
            for harness in Harness::all().filter(|harness| *harness != Harness::DEFAULT) {
                others.push((harness, Decisions::of(pack, harness)?));
            }
        }
        Ok(Self { usual: Decisions::of(pack, Harness::DEFAULT)?, others })
    }

    fn get(&self, harness: Harness) -> &Decisions<'a> {
        self.others.iter().find(|(other, _)| *other == harness).map_or(&self.usual, |(_, its)| its)
    }
}

fn row(name: String, skill: Skill, state: State) -> Row {
    Row {
        listed_as: skill.listed_as(),
        alias: skill.alias,
        name,
        kind: skill.kind,
        plugin: skill.plugin,
        core: state.toggle.source == Source::Core,
        project_skill: false,
        stored: Stored::default(),
        state,
        pack: None,
        opt_in: skill.opt_in,
        edited: false,
        tokens: 0,
        installed: None,
        last_used: None,
        tokens_in_full: 0,
        key: skill.name,
        blurb: skill.blurb,
        files: Vec::new(),
    }
}

fn pack_row(workspace: &Workspace<'_>, pack: &Pack) -> PackRow {
    let entry = pack.entry();
    let pinned = entry.filter(|entry| !entry.is_link());
    let mut row = PackRow {
        id: pack.id.clone(),
        url: entry.map(|entry| entry.url.clone()),
        reference: pinned.map(|entry| entry.reference.clone()),
        commit: pinned.map(|entry| entry.commit.clone()),
        link: entry.filter(|entry| entry.is_link()).map(|entry| entry.url.clone()),
        edits: Vec::new(),
        pinned_by: if let Origin::Pinned(_, level) = pack.origin { Some(level) } else { None },
        adapter: entry.and_then(known::adapter_of),
        is_whole: entry.is_some_and(|entry| entry.read_options.whole),
        declares_options: false,
        version: entry.map_or("working".into(), |entry| version(entry, None)),
        cached: false,
        is_wanted: Harness::all().any(|harness| pack.is_wanted_in(harness)),
        license: None,
        not_applied: Vec::new(),
        code: CodeState::None,
        code_states: CodeStates::default(),
        lapsed: Vec::new(),
        update: None,
        code_kinds: BTreeSet::new(),
        disclosure: known::options(&pack.id).disclosure,
        warnings: Vec::new(),
        stored: stored(&pack.levels, &[pack.id.to_string()], |values| &values.packs),
        decision: pack.toggle_in(Harness::DEFAULT),
        state: State::of(|harness| pack.toggle_in(harness)),
        tokens: 0,
        skills: Vec::new(),
        plugins: Vec::new(),
        parts: Vec::new(),
        losses: IndexMap::new(),
    };
    if let Err(error) = add_contents(&mut row, workspace, pack) {
        row.warnings.insert(0, one_line(&error));
    }
    if let Origin::Pinned(entry, _) = &pack.origin {
        match workspace.settings.known_update(entry) {
            Ok(update) => row.update = update,
            Err(error) => row.warnings.push(one_line(&error)),
        }
    }
    row
}

fn add_contents(row: &mut PackRow, workspace: &Workspace<'_>, pack: &Pack) -> Result<()> {
    let home = &workspace.settings.home;
    let (choice, survey) = (pack.choice()?, pack.survey()?);
    let objections = Harness::all().filter_map(|harness| harness.check_pack(home, &pack.id, &survey).err());
    row.warnings.extend(objections.map(|objection| objection.to_string()));

    row.cached = true;
    if let Some(entry) = pack.entry() {
        row.version = version(entry, Some(&survey));
    }
    row.adapter = Some(survey.adapter);
    row.is_whole = survey.is_whole();
    row.declares_options = survey.plugins.iter().any(|plugin| !Declared::all(&plugin.manifest).is_empty());
    row.not_applied = survey.not_applied.clone();
    // A record of trust that cannot be read is named once, by the listing.
    row.code_states = workspace.code_of(pack).unwrap_or_else(|_| choice.code.clone());
    row.code = row.code_states.of_pack();
    row.lapsed = row.code_states.with(CodeState::Lapsed);
    row.code_kinds = survey.code().map(|(_, finding)| finding.kind.clone()).collect();
    let decisions = ByHarness::of(pack)?;
    for harness in Harness::all() {
        let its = decisions.get(harness);
        let losses = harness.losses(&survey, survey.authored().filter(|it| its.plugins[&*it.name].enabled));
        row.losses.extend((!losses.is_empty()).then_some((harness.name(), losses)));
    }
    row.plugins = plugin_rows(pack, choice, &decisions, &survey, &row.code_states);
    row.parts = part_rows(pack, choice, &decisions, &survey);
    for name in choice.code.with(CodeState::Allowed).iter().filter(|name| !choice.code.allows_own(name)) {
        row.warnings.push(format!(
            "{name} declares code for other harnesses, which your consent did not show; run pan allow {name}@{}",
            pack.id
        ));
    }
    if let Some(cached) = pack.cached()? {
        row.warnings.extend(packages::lacks(&cached)?);
        let edits = cached.merges.iter().zip(&cached.entry.edits);
        row.edits =
            edits.map(|(merge, edit)| EditRow { merge: merge.clone(), level: edit.level.clone() }).collect();
    }
    row.skills = document_rows(pack, choice, &decisions, survey, &row.edits);

    pack.cached()?.map_or(Ok(()), |cached| cached.check_runtime())
}

fn plugin_rows(
    pack: &Pack,
    choice: &Choice,
    decisions: &ByHarness<'_>,
    survey: &Survey,
    code: &CodeStates,
) -> Vec<PluginRow> {
    let descriptions: HashMap<_, _> = survey.authored().map(|it| (&it.name, &*it.description)).collect();
    let row = |plugin: &String| {
        let name = PluginId { plugin, pack: &pack.id }.to_string();
        PluginRow {
            key: plugin.clone(),
            description: descriptions.get(plugin).copied().unwrap_or_default().to_owned(),
            stored: stored(&pack.levels, std::slice::from_ref(&name), |values| &values.packs),
            state: State::of(|harness| decisions.get(harness).plugins[plugin.as_str()]),
            code: code.get(plugin),
            is_mounted: false,
            name,
        }
    };
    choice.index.plugin_names().into_iter().map(row).collect()
}

fn part_rows(pack: &Pack, choice: &Choice, decisions: &ByHarness<'_>, survey: &Survey) -> Vec<PartRow> {
    let mut rows = Vec::new();
    for indexed in &choice.index.plugins {
        let Some(plugin) = survey.plugin(&indexed.name) else { continue };
        for part in &indexed.part_names {
            let is_unique = choice.index.parts().filter(|other| other.name == part).count() == 1;
            let state = State::of(|harness| decisions.get(harness).parts[&(&*indexed.name, part.as_str())]);
            rows.push(PartRow::new(&pack.id, plugin, part, is_unique, state));
        }
    }
    rows
}

fn document_rows(
    pack: &Pack,
    choice: &Choice,
    decisions: &ByHarness<'_>,
    survey: Survey,
    edits: &[EditRow],
) -> Vec<Row> {
    let id = &pack.id;
    let mut namesakes = HashMap::new();
    for name in &choice.index.skills {
        *namesakes.entry(Item::named(name).name).or_insert(0) += 1;
    }

    let mut rows = Vec::with_capacity(choice.documents.len());
    for skill in survey.skills {
        let Ok(position) = choice.documents.binary_search(&skill.name) else { continue };
        let state = State::of(|harness| {
            let (_, toggle) = decisions.get(harness).documents[position];
            Decision { manual: toggle.manual && skill.kind.can_be_typed(), ..toggle }
        });
        let is_unique = namesakes.get(skill.short_name()) == Some(&1) && !skill.short_name().contains(':');
        let name = join(id, if is_unique { skill.short_name() } else { &skill.name });
        rows.push(Row {
            pack: Some(id.clone()),
            edited: edits.iter().any(|EditRow { merge, .. }| merge.file == skill.file && !merge.has_failed()),
            ..row(name, skill, state)
        });
    }

    let Levels { global, project, issue, worktree, .. } = &*pack.levels;
    if [global, project, issue, worktree].iter().any(|values| !values.skills.is_empty()) {
        for row in &mut rows {
            row.stored = stored(&pack.levels, &row.spellings(), |values| &values.skills);
        }
    }
    rows
}

fn native_row(name: String, found: &NativeSkill, skill: Skill, levels: &Levels) -> Row {
    let state = State::of(|harness| levels.in_harness(harness.name()).native_skill(&name));
    Row {
        project_skill: found.in_project,
        stored: stored(levels, std::slice::from_ref(&name), |values| &values.skills),
        ..row(name.clone(), Skill { name: name.clone(), ..skill }, state)
    }
}

fn read_native(skill: &NativeSkill) -> Result<Skill> {
    // Frontmatter past our limits is the harness's business, and leaves the row without a description.
    let Ok(file) = SkillFile::parse(&disk::read_lossy(&skill.file)?.unwrap_or_default()) else {
        return Ok(Skill::default());
    };
    let beside = disk::read_lossy(&skill.file.with_file_name(codex::FILE))?.unwrap_or_default();
    Ok(Skill { blurb: Blurb::of(&file, &CodexFile::parse(&beside)), ..Skill::default() })
}

fn installed_row(
    harness: Harness,
    plugin: Installed,
    levels: &Levels,
    warnings: &mut IndexSet<String>,
) -> InstalledRow {
    let glance =
        Glance::at(&plugin).map_err(|error| warnings.insert(format!("{}: {}", plugin.key, one_line(&error))));
    let Glance { description, mut documents } = glance.unwrap_or_default();
    documents.retain(|document| plugin.has_prompts || document.kind == PartKind::Skill);

    let by_harness = State::of(|_| Decision::new(plugin.is_on, Source::Default));
    let skill_row = |skill: Skill| Row {
        installed: Some(plugin.key.clone()),
        ..row(skill.name.clone(), skill, by_harness.clone())
    };
    let target = InstalledId(&plugin.key).to_string();
    InstalledRow {
        stored: stored(levels, std::slice::from_ref(&target), |values| &values.packs),
        skills: documents.into_iter().map(skill_row).collect(),
        state: by_harness,
        has_hooks: plugin.has_hooks,
        has_code: plugin.has_code,
        dir: plugin.dir.unwrap_or_default(),
        name: plugin.key,
        target,
        harness,
        description,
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
