//! Exporting and importing the team file. Without an import it enables and trusts nothing.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use camino::Utf8Path;
use serde::Serialize;

use super::team_edits::Offered;
use crate::error::is_io;
use crate::model::Indexed;
use crate::names::{InstalledId, PluginId, SkillId};
use crate::scope::Scope;
use crate::settings::team::VERSIONS;
use crate::settings::{Flags, Move, Overrides, PackEntry, Project, Settings, TeamFile};
use crate::state::{Level, Levels, Registry, on_or_off, skill_label, toggle_label};
use crate::store::consent::{CodeState, CodeStates};
use crate::store::{Cached, group};
use crate::sys::files;
use crate::yaml::{Edit, Literal};

const STARTER: &str = "# This project's skill packs. `pan import` previews them and asks before using any.\n\
    version: 1\n";

/// How the team file stands to this machine, going by which has moved since they last agreed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Standing {
    InStep,
    NeedsImport,
    NeedsExport,
}

/// How a pack in the file compares with this machine's registry.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum PackMatch {
    Same,
    Missing,
    OtherSource,
    OtherCommit,
    OtherSelection,
}

#[derive(Debug, Serialize)]
pub struct ToggleChange {
    /// `pack`, `plugin` or `skill`.
    pub kind: &'static str,
    pub name: String,
    pub here: Option<bool>,
    pub file: Option<bool>,
    /// The value here is the user's own, so an import keeps it.
    pub personal: bool,
}

impl TeamFile {
    /// The project's own toggles, the groups and hidden plugins of `kept`, and the registered packs that they are about.
    pub fn of(settings: &Settings, registry: &Registry, project: &Project, kept: Self) -> Result<Self> {
        let Self { mut hidden_plugins, groups, mut code, .. } = kept;
        for (key, on) in project.overrides.installed() {
            hidden_plugins.remove(&key);
            hidden_plugins.extend((!on).then_some(key));
        }
        let is_in_a_group = |id: &str| groups.values().flatten().any(|member| group::is_about(member, id));
        // Nobody else has this person's linked folders.
        let is_pinned = |id: &str| registry.get(id).is_some_and(|entry| !entry.is_link());
        let mut toggles = project.overrides.clone();
        toggles.packs.retain(|id, _| is_pinned(PluginId::pack_of(id)));
        toggles.skills.retain(|name, _| SkillId::parse(name).is_none_or(|id| is_pinned(id.pack)));
        toggles.skills.retain(|name, on| !(*on && SkillId::is_part(name)));
        let levels = Levels { project: toggles.clone(), ..Default::default() };
        // A pack that was only ever off here is not worth a teammate's trust.
        let is_shared = |id: &str| {
            levels.wants(id)
                || is_in_a_group(id)
                || (toggles.packs.contains_key(id) && project.shared.packs.get(id) == Some(&true))
        };
        let shared: Vec<_> =
            registry.iter().filter(|entry| !entry.is_link() && is_shared(&entry.id)).collect();

        code.retain(|id, _| shared.iter().any(|entry| entry.id == **id));
        for entry in &shared {
            match code_to_share(settings, entry, &levels, is_in_a_group(&entry.id)) {
                Ok(plugins) if plugins.is_empty() => drop(code.remove(&*entry.id)),
                Ok(plugins) => drop(code.insert(entry.id.to_string(), plugins)),
                Err(error) if is_io(&error) => return Err(error),
                // Without its cache, the file goes on saying what it said.
                Err(_) => {}
            }
        }
        let packs = shared.into_iter().map(PackEntry::as_pin).collect();
        Ok(Self { packs, code, edits: BTreeMap::new(), toggles, hidden_plugins, groups, has_declined: false })
    }

    /// The patches that it names under `root`, and this person has not trusted as they are.
    pub fn patches_to_trust(&self, settings: &Settings, root: &Utf8Path) -> Result<Vec<String>> {
        let all: Vec<_> =
            self.packs.iter().map(|pin| Offered::all(settings, root, self, pin)).collect::<Result<_>>()?;
        Ok(all.into_iter().flatten().map(|offered| offered.name).collect())
    }

    /// The plugins of the trusted `entry` whose code the team runs, and this person has not allowed.
    pub fn code_to_allow(&self, settings: &Settings, entry: &PackEntry) -> Result<Vec<String>> {
        let Some(plugins) = self.code.get(&*entry.id) else { return Ok(Vec::new()) };
        match CodeStates::of(settings, entry) {
            Ok(code) => Ok(code.withheld_among(plugins)),
            Err(error) if is_io(&error) => Err(error),
            // Without its cache, none of its code runs.
            Err(_) => Ok(plugins.clone()),
        }
    }

    /// What replacing `old` with this would change, a line each.
    pub fn changes_from(&self, old: &Self) -> Vec<String> {
        let pin = |file: &Self, id: &str| {
            let Some(entry) = file.packs.iter().find(|entry| entry.id == *id) else {
                return String::new();
            };
            let has_more_elsewhere =
                self.packs.iter().chain(&old.packs).any(|it| it.id == *id && it.read_options.whole);
            let skills_only =
                if has_more_elsewhere && !entry.read_options.whole { ", skills only" } else { "" };
            format!("commit {} of {}{skills_only}", entry.commit.short(), entry.reference)
        };
        let ids: BTreeSet<_> = self.packs.iter().chain(&old.packs).map(|entry| &*entry.id).collect();
        let mut rows: Vec<_> =
            ids.into_iter().map(|id| (id.to_owned(), pin(old, id), pin(self, id))).collect();
        for id in self.code.keys().chain(old.code.keys()).collect::<BTreeSet<_>>() {
            let plugins = |file: &Self| file.code.get(id).map_or(String::new(), |plugins| plugins.join(", "));
            rows.push((
                format!("{id} (plugins whose code teammates are asked to allow)"),
                plugins(old),
                plugins(self),
            ));
        }

        let (was, now) = (&old.toggles, &self.toggles);
        let [of_pack, of_skill]: [fn(&str) -> String; 2] = [toggle_label, skill_label];
        for (label, was, now) in [(of_pack, &was.packs, &now.packs), (of_skill, &was.skills, &now.skills)] {
            let state = |values: &Flags, name| values.get(name).map_or("", |on| on_or_off(*on)).to_owned();
            let names: BTreeSet<_> = was.keys().chain(now.keys()).collect();
            rows.extend(names.into_iter().map(|name| (label(name), state(was, name), state(now, name))));
        }
        for key in self.hidden_plugins.union(&old.hidden_plugins) {
            let state = |file: &Self| if file.hidden_plugins.contains(key) { "off" } else { "" }.to_owned();
            rows.push((toggle_label(&InstalledId(key).to_string()), state(old), state(self)));
        }
        for name in self.groups.keys().chain(old.groups.keys()).collect::<BTreeSet<_>>() {
            let members = |file: &Self| file.groups.get(name).map_or(String::new(), |it| it.join(" "));
            rows.push((format!("{name} (group)"), members(old), members(self)));
        }
        let line = |(name, was, now): (String, String, String)| match (was.is_empty(), now.is_empty()) {
            (true, _) => format!("+ {name}: {now}"),
            (_, true) => format!("- {name}: {was}"),
            _ => format!("  {name}: {was} → {now}"),
        };
        rows.into_iter().filter(|(_, was, now)| was != now).map(line).collect()
    }

    fn version(&self) -> u8 {
        if !self.code.is_empty() || !self.edits.is_empty() || self.has_finer_switches() {
            return VERSIONS[2];
        }
        let has_plugins = self.packs.iter().any(|entry| entry.read_options.whole)
            || self.toggles.packs.keys().any(|name| PluginId::parse(name).is_some());
        VERSIONS[usize::from(has_plugins || !self.hidden_plugins.is_empty() || !self.groups.is_empty())]
    }

    /// Brings the file under `root` up to date, keeping its comments.
    pub fn export(&self, settings: &Settings, project: &Project, root: &Utf8Path) -> Result<()> {
        settings.edit_team_file(root, STARTER, |edit| {
            let old = Self::read(edit.root())?;
            if edit.root().get("version").text().unwrap_or("1") != self.version().to_string() {
                edit.put(&["version"], Some(Literal::Number(self.version())))?;
            }
            for gone in old.packs.iter().filter(|old| self.packs.iter().all(|entry| entry.id != old.id)) {
                edit.put(&["packs", &gone.id], None)?;
            }
            for entry in &self.packs {
                entry.write(edit, &["packs"])?;
                edit.put(
                    &["packs", &entry.id, "code"],
                    self.code.get(&*entry.id).map(|plugins| Literal::List(plugins)),
                )?;
                edit.put(
                    &["packs", &entry.id, "edits"],
                    self.edits.get(&*entry.id).map(|names| Literal::List(names)),
                )?;
            }
            for key in self.hidden_plugins.symmetric_difference(&old.hidden_plugins) {
                let value = self.hidden_plugins.contains(key).then_some(Literal::Flag(false));
                edit.put(&["toggles", "packs", &InstalledId(key).to_string()], value)?;
            }
            for name in self.groups.keys().chain(old.groups.keys()) {
                edit.put(&["groups", name], self.groups.get(name).map(|members| Literal::List(members)))?;
            }
            replace(edit, &["toggles"], &old.toggles, &self.toggles)
        })?;

        self.apply(settings, project, root, &[])
    }

    /// Keeps launches under `root` quiet about the file, until it changes.
    pub fn dismiss(settings: &Settings, root: &Utf8Path) -> Result<()> {
        let fingerprint = settings.team_fingerprint(root)?;
        settings.edit_worktree(&files::real_path(root), |worktree| worktree.dismissed = Some(fingerprint))
    }

    pub fn compare(entry: &PackEntry, registry: &Registry) -> PackMatch {
        match registry.get(&entry.id) {
            None => PackMatch::Missing,
            Some(here) if !here.url.is_same_repository(&entry.url) => PackMatch::OtherSource,
            Some(here) if here.commit != entry.commit => PackMatch::OtherCommit,
            Some(here) if here.read_options != entry.read_options => PackMatch::OtherSelection,
            Some(_) => PackMatch::Same,
        }
    }

    /// A three-way comparison: a value is personal if it differs from what the file said last time.
    /// Of this person's linked folders, the file says nothing.
    pub fn toggle_changes(&self, registry: &Registry, project: Option<&Project>) -> Vec<ToggleChange> {
        let none = Overrides::default();
        let (here, last) = project.map_or((&none, &none), |project| (&project.overrides, &project.shared));
        let compare = |kind, file: &Flags, here: &Flags, last: &Flags| -> Vec<_> {
            let change = |name: &String| {
                let [file, here, last] = [file, here, last].map(|values| values.get(name).copied());
                // The file cannot hold that a hook or server is on, and turns none on by dropping its line.
                let is_part = SkillId::is_part(name);
                let is_in_step = file == here || (is_part && file.is_none() && here == Some(true));
                (!is_in_step).then(|| ToggleChange {
                    kind: if kind == "pack" && PluginId::parse(name).is_some() { "plugin" } else { kind },
                    name: name.clone(),
                    here,
                    file,
                    personal: here != last || (is_part && here.is_some()),
                })
            };
            file.keys().chain(here.keys()).collect::<BTreeSet<_>>().into_iter().filter_map(change).collect()
        };
        let mut changes = compare("pack", &self.toggles.packs, &here.packs, &last.packs);
        changes.retain(|change| !InstalledId::is_in(&change.name));
        changes.extend(compare("skill", &self.toggles.skills, &here.skills, &last.skills));
        changes.retain(|change| {
            let of_skill = SkillId::parse(&change.name).map(|id| id.pack);
            let pack = if change.kind == "skill" { of_skill } else { Some(PluginId::pack_of(&change.name)) };
            !pack.and_then(|id| registry.get(id)).is_some_and(PackEntry::is_link)
        });
        changes
    }

    /// Personal toggles play no part: they are meant to differ.
    pub fn standing(&self, settings: &Settings, registry: &Registry, scope: &Scope) -> Result<Standing> {
        let project = scope.project.as_ref();
        // An import says what is wrong with a patch that cannot be read.
        let has_all_patches =
            self.patches_to_trust(settings, &scope.team_root()).is_ok_and(|it| it.is_empty());
        if !has_all_patches || self.toggle_changes(registry, project).iter().any(|change| !change.personal) {
            return Ok(Standing::NeedsImport);
        }

        if !self.parts_in_groups().is_empty() && !self.was_seen_by(project) {
            return Ok(Standing::NeedsImport);
        }
        // Someone who has been asked, and said no, is in step.
        for entry in registry.iter().filter(|_| !self.was_seen_by(project)) {
            if !self.code_to_allow(settings, entry)?.is_empty() {
                return Ok(Standing::NeedsImport);
            }
        }

        let mut standing = Standing::InStep;
        for entry in self.packs.iter().filter(|entry| Self::compare(entry, registry) != PackMatch::Same) {
            // A release of format 1 moved the global pin, and kept no record of the one before.
            let was_left = self.was_seen_by(project)
                && registry.has(&entry.id)
                && !Registry::trust(settings, &entry.id)?.withdrawn.contains(&entry.commit);
            if registry.pinned_at(&entry.id) != Level::Worktree && !was_left {
                return Ok(Standing::NeedsImport);
            }
            standing = Standing::NeedsExport;
        }
        Ok(standing)
    }

    /// Leaves out the toggles of a pack that the user did not trust, as if the file had not changed.
    pub fn decline(&mut self, id: &str, project: Option<&Project>) {
        let last = project.map(|project| project.shared.clone()).unwrap_or_default();
        let is_its = |name: &str| SkillId::is_in(name, id);
        self.has_declined = true;
        self.toggles.packs.retain(|name, _| PluginId::pack_of(name) != id);
        self.toggles.packs.extend(last.packs.into_iter().filter(|(name, _)| PluginId::pack_of(name) == id));
        self.toggles.skills.retain(|name, _| !is_its(name));
        self.toggles.skills.extend(last.skills.into_iter().filter(|(name, _)| is_its(name)));
    }

    /// Makes the changes that are not personal, and remembers the file's toggles for next time.
    /// From now on the file under `root` chooses the commits there.
    pub fn apply(
        &self,
        settings: &Settings,
        project: &Project,
        root: &Utf8Path,
        changes: &[ToggleChange],
    ) -> Result<()> {
        // Its pins stay trusted, even if another program moves the global one.
        let registry = Registry::global(settings)?;
        for global in self.packs.iter().filter_map(|entry| registry.get(&entry.id)) {
            settings.edit_trust(global, |_| {})?;
        }
        settings.edit_project(&project.key, |edit, entry| {
            for (map, of_skills) in [("skill_pack_overrides", false), ("skill_overrides", true)] {
                let its =
                    changes.iter().filter(|change| !change.personal && (change.kind == "skill") == of_skills);
                edit.put_flags(
                    &[entry, &[map]].concat(),
                    its.map(|change| (change.name.as_str(), change.file)),
                )?;
            }
            if !self.has_declined || !project.follows_team_file() {
                let digest = if self.has_declined { "partial".into() } else { self.digest() };
                edit.put(&[entry, &["team_digest"]].concat(), Some(Literal::Text(&digest)))?;
            }
            replace(edit, &[entry, &["team_toggles"]].concat(), &project.shared, &self.toggles)
        })?;
        let is_settled = |moved: &Move| self.packs.iter().any(|pin| pin.id == moved.from.id);
        settings.edit_worktree(&files::real_path(root), |worktree| {
            worktree.moves.retain(|moved| !is_settled(moved))
        })
    }
}

/// The plugins of `entry` that the project's `levels` want, and whose code the user runs, or ran until it changed.
fn code_to_share(
    settings: &Settings,
    entry: &PackEntry,
    levels: &Levels,
    wants_all: bool,
) -> Result<Vec<String>> {
    let index = Cached::open(&settings.home, entry)?.index()?;
    let code = CodeStates::of(settings, entry)?;
    let is_wanted_by = |levels: &Levels, plugin: &Indexed| {
        let levels = levels.of_pack(&entry.id);
        let mut documents = index.skills.iter().filter(|name| name.starts_with(&plugin.prefix()));
        levels.plugin(&plugin.name).enabled || documents.any(|name| levels.skill(&index.item(name)).enabled)
    };
    let is_wanted = |plugin| wants_all || levels.views().any(|levels| is_wanted_by(&levels, plugin));
    let runs = |plugin: &&Indexed| matches!(code.get(&plugin.name), CodeState::Allowed | CodeState::Lapsed);
    let shared = index.plugins.iter().filter(runs).filter(|it| !index.adapter.is_runtime() && is_wanted(it));
    Ok(shared.map(|plugin| plugin.name.clone()).collect())
}

fn replace(edit: &mut Edit, at: &[&str], old: &Overrides, new: &Overrides) -> Result<()> {
    for (map, old, new) in [("packs", &old.packs, &new.packs), ("skills", &old.skills, &new.skills)] {
        let values = new.keys().chain(old.keys()).map(|name| (name.as_str(), new.get(name).copied()));
        edit.put_flags(&[at, &[map]].concat(), values)?;
    }
    Ok(())
}
