//! From a name or a glob, as people type them, to the toggles that it stands for.

use anyhow::{Result, bail};
use indexmap::IndexSet;
use wildmatch::WildMatch;

use super::Cached;
use crate::error::{is_io, problem, suggest, unknown};
use crate::harness::{Harness, Installed, across};
use crate::home::Home;
use crate::model::Index;
use crate::names::{CORE_SKILLS, InstalledId, PackId, PluginId, SkillId, ToggleKey, redact};
use crate::scope::Scope;
use crate::state::{Item, Registry, Subject};
use crate::text::enumerated;

pub struct Targets<'a> {
    pub home: &'a Home,
    pub registry: &'a Registry,
    pub scope: &'a Scope,
    /// If so, a glob passes over the skills that are only turned on one by one.
    pub turning_on: bool,
}

pub fn is_glob(typed: &str) -> bool {
    typed.contains(['*', '?'])
}

/// What `find` makes of the name in `typed`, for the harness that `typed` may end with.
pub(super) fn in_its_harness(
    typed: &str,
    find: impl Fn(&str) -> Result<Vec<Subject>>,
) -> Result<Vec<Subject>> {
    let ToggleKey { name, harness, is_mark } = ToggleKey::parse(typed);
    if is_mark {
        bail!(problem(
            format_args!("invalid target: {}", redact(typed)),
            "use --manual, or in a group TARGET=manual"
        ));
    }
    if let Some(harness) = harness.filter(|harness| Harness::named(harness).is_none()) {
        let known = Harness::all().map(Harness::name);
        return Err(unknown("harness", harness, known, format_args!("use {}", Harness::names("or"))));
    }
    Ok(find(name)?.iter().map(|subject| subject.in_harness(harness)).collect())
}

impl Targets<'_> {
    /// Each once, in order. Fails at the first that matches nothing.
    pub fn find_all(&self, typed: &[String]) -> Result<Vec<Subject>> {
        let mut all = IndexSet::new();
        for target in typed {
            all.extend(self.find(target)?);
        }
        Ok(all.into_iter().collect())
    }

    pub fn find(&self, typed: &str) -> Result<Vec<Subject>> {
        in_its_harness(typed, |name| self.named(name))
    }

    fn named(&self, typed: &str) -> Result<Vec<Subject>> {
        let mut found = self.in_packs(typed)?;
        if found.is_empty() || is_glob(typed) {
            found.extend(self.native(typed)?);
        }
        if found.is_empty() {
            found = self.installed(typed)?;
        }
        if found.is_empty() && !is_glob(typed) {
            found = self.bare_part(typed)?;
        }
        if found.is_empty() { Err(self.unmatched(typed)) } else { Ok(found) }
    }

    /// A hook event or a server, without its pack, its kind or both.
    fn bare_part(&self, typed: &str) -> Result<Vec<Subject>> {
        let glob = match SkillId::parse(typed) {
            Some(SkillId { pack, name }) if self.registry.has(pack) => format!("{pack}/*/{name}"),
            Some(_) => format!("*/{typed}"),
            None => format!("*/*/{typed}"),
        };

        let mut found = self.in_packs(&glob)?;
        found.retain(|subject| matches!(subject, Subject::Part(_)));
        if found.len() > 1 {
            let names = enumerated(found.iter().map(Subject::name), "or");
            bail!(problem(
                format_args!("several hooks or servers are called {typed}"),
                format_args!("write {names}")
            ));
        }
        Ok(found)
    }

    pub fn in_packs(&self, typed: &str) -> Result<Vec<Subject>> {
        if InstalledId::parse(typed).is_some() {
            return Ok(Vec::new());
        }
        let skills = |pack, name| self.in_each(pack, |id, index| self.skills(id, index, name));
        let plugins = |pack, name| self.in_each(pack, |id, index| plugins(id, index, name));
        if let Some(SkillId { pack, name }) = SkillId::parse(typed) {
            let mut found = skills(pack, name)?;
            if SkillId::may_be_part(typed) {
                found.extend(self.in_each(pack, |id, index| matching(id, index.parts(), name))?);
            }
            return if found.is_empty() { plugins(pack, name) } else { Ok(found) };
        }
        if let Some(PluginId { plugin, pack }) = PluginId::parse(typed) {
            return plugins(pack, plugin);
        }
        // An agent shows `pack:name` for skills alone, and `plugin:name` for a whole pack.
        if let Some((pack, name)) = typed.split_once(':') {
            let found = skills(pack, name)?;
            return if found.is_empty() { skills("*", typed) } else { Ok(found) };
        }
        let pattern = WildMatch::new(typed);
        let ids = self.registry.iter().map(|entry| &entry.id).filter(|id| pattern.matches(id));
        Ok(ids.map(|id| Subject::Pack(id.to_string())).collect())
    }

    /// A pack, `plugin@pack`, or the name of a plugin that only one pack has.
    pub fn packs_or_plugins(&self, typed: &str) -> Result<Vec<Subject>> {
        let mut found = self.in_packs(typed)?;
        found.retain(|subject| matches!(subject, Subject::Pack(_) | Subject::Plugin(_)));
        if !found.is_empty() || typed.contains(['@', '/', ':']) {
            return Ok(found);
        }

        let namesakes = self.in_packs(&format!("{typed}@*"))?;
        if namesakes.len() > 1 && !is_glob(typed) {
            let names = enumerated(namesakes.iter().map(Subject::name), "or");
            bail!(problem(
                format_args!("several packs have a plugin {typed}"),
                format_args!("write {names}")
            ));
        }
        Ok(namesakes)
    }

    fn in_each(&self, pack: &str, find: impl Fn(&PackId, &Index) -> Vec<Subject>) -> Result<Vec<Subject>> {
        let (pattern, mut found) = (WildMatch::new(pack), Vec::new());
        for entry in self.registry.iter().filter(|entry| pattern.matches(&entry.id)) {
            match Cached::open(self.home, entry).and_then(|cached| cached.index()) {
                Ok(index) => found.extend(find(&entry.id, &index)),
                Err(error) if is_glob(pack) && !is_io(&error) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(found)
    }

    fn skills(&self, pack: &PackId, index: &Index, typed: &str) -> Vec<Subject> {
        let items = index.skills.iter().map(|name| index.item(name));
        let mut found =
            matching(pack, items.filter(|item| !(item.opt_in && self.turning_on && is_glob(typed))), typed);
        // An agent may call itself anything, even `hooks/Stop`.
        found.retain(|subject| matches!(subject, Subject::Skill(_)));
        found
    }

    /// By `name@marketplace`, or by the name alone.
    pub fn installed(&self, typed: &str) -> Result<Vec<Subject>> {
        let pattern = WildMatch::new(InstalledId::parse(typed).map_or(typed, |id| id.0));
        let is_meant = |it: &Installed| {
            if typed.contains('@') {
                pattern.matches(&it.key)
            } else {
                it.name == typed || it.key.starts_with(&format!("{typed}@"))
            }
        };
        let all = across::installed_plugins(self.home, self.scope)?.into_iter().map(|(_, plugin)| plugin);
        let names: IndexSet<_> = all.filter(is_meant).map(|it| InstalledId(&it.key).to_string()).collect();
        Ok(names.into_iter().map(Subject::Installed).collect())
    }

    /// What `--plugin` means by `typed`: an installed plugin, if it is one and no pack has such a plugin.
    pub fn plugin(&self, typed: &str) -> Result<Subject> {
        if InstalledId::parse(typed).is_some() {
            return Ok(Subject::Installed(typed.to_owned()));
        }
        let is_of_no_pack = !is_glob(typed) && self.in_packs(typed).is_ok_and(|found| found.is_empty());
        let installed = if is_of_no_pack { self.installed(typed)?.pop() } else { None };
        Ok(installed.unwrap_or_else(|| Subject::Plugin(typed.to_owned())))
    }

    fn native(&self, typed: &str) -> Result<Vec<Subject>> {
        let pattern = WildMatch::new(typed);
        let is_meant =
            |name: &String| name == typed || (pattern.matches(name) && !CORE_SKILLS.contains(&name.as_str()));
        Ok(across::native_skills(self.home, self.scope)?
            .into_keys()
            .filter(is_meant)
            .map(Subject::Skill)
            .collect())
    }

    /// Every name that is no glob, as far as they can be read. They are only ever suggested.
    pub fn names(&self) -> Vec<String> {
        let all = Self { turning_on: false, ..*self };
        let in_packs = ["*", "*@*", "*/*", "*/*/*"].map(|glob| all.in_packs(glob).unwrap_or_default());
        let installed = across::installed_plugins(self.home, self.scope)
            .into_iter()
            .flatten()
            .map(|(_, plugin)| plugin.key);
        in_packs
            .iter()
            .flatten()
            .chain(&all.native("*").unwrap_or_default())
            .map(|subject| subject.name().to_owned())
            .chain(installed)
            .collect()
    }

    fn unmatched(&self, typed: &str) -> anyhow::Error {
        let is_in_a_pack =
            SkillId::parse(typed).is_some_and(|id| self.registry.has(id.pack) || is_glob(typed));
        let otherwise = self.registry.hint_for_source(typed).filter(|_| !is_in_a_pack);
        let otherwise = otherwise.unwrap_or("pan list PACK shows the names in a pack".into());
        let hint = suggest(&typed.replace(['*', '?'], ""), self.names(), otherwise);
        problem(format_args!("nothing matches {}", redact(typed)), hint)
    }
}

fn matching<'a>(pack: &PackId, items: impl Iterator<Item = Item<'a>>, typed: &str) -> Vec<Subject> {
    let pattern = WildMatch::new(typed);
    // `python-*` is about names, and not about everything in a plugin that starts so.
    let is_meant = |name: &str| pattern.matches(name) && (typed.contains(':') || !name.contains(':'));
    let names: IndexSet<_> = items
        .filter_map(|item| {
            let nested = Some(item.name.into()).filter(|_| pattern.matches(item.name));
            item.spellings().find(|name| is_meant(name)).or(nested)
        })
        .collect();
    names.iter().map(|name| Subject::of_pack_toggle(&SkillId { pack, name }.to_string())).collect()
}

fn plugins(pack: &PackId, index: &Index, typed: &str) -> Vec<Subject> {
    let pattern = WildMatch::new(typed);
    let names = index.plugin_names().into_iter().filter(|plugin| pattern.matches(plugin));
    names.map(|plugin| Subject::Plugin(PluginId { plugin, pack }.to_string())).collect()
}
