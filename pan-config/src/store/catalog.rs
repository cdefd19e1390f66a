//! Whether a name is that of a skill, and if not, what may have been meant.

use anyhow::{Result, bail};

use super::Cached;
use crate::error::{problem, unknown};
use crate::harness::across;
use crate::home::Home;
use crate::model::Index;
use crate::names::{PluginId, SkillId};
use crate::scope::Scope;
use crate::settings::Settings;
use crate::state::Registry;

pub fn check_skill(settings: &Settings, registry: &Registry, scope: &Scope, name: &str) -> Result<()> {
    let home = &settings.home;
    let ids_in = |cached: Cached<'_>| -> Result<Vec<String>> {
        Ok(cached.index()?.skills.iter().map(|skill| format!("{}/{skill}", cached.entry.id)).collect())
    };
    if let Some(id) = SkillId::parse(name)
        && Cached::open(home, registry.pack(id.pack)?)?.index()?.has(id.name)
    {
        return Ok(());
    }
    let mut known = match SkillId::parse(name) {
        Some(SkillId { pack, .. }) => ids_in(Cached::open(home, registry.pack(pack)?)?)?,
        None => across::native_skills(home, scope)?.into_keys().collect(),
    };
    if known.iter().any(|known| known == name)
        || (SkillId::is_native(name) && is_in_any_project(settings, name)?)
    {
        return Ok(());
    }
    if registry.has(name) {
        let hint = format!("{name} is a pack; use pan skills set --pack {name}");
        bail!(problem(format_args!("unknown skill: {name}"), hint));
    }
    let packs = registry.iter().filter_map(|entry| ids_in(Cached::open(home, entry).ok()?).ok());
    known.extend(packs.flatten());
    Err(unknown("skill", name, known, "pan skills list shows the skills"))
}

pub fn check_plugin(home: &Home, registry: &Registry, id: PluginId<'_>) -> Result<()> {
    check_plugin_in(&Cached::open(home, registry.pack(id.pack)?)?.index()?, id)
}

pub fn check_plugin_in(index: &Index, id: PluginId<'_>) -> Result<()> {
    let names = index.plugin_names();
    if names.iter().any(|name| *name == id.plugin) {
        return Ok(());
    }
    if names.is_empty() {
        let hint = format!("use --pack {0}, or run pan add {0}", id.pack);
        bail!(problem(format_args!("pack {} has skills only, and no plugins", id.pack), hint));
    }
    let known = names.iter().map(|plugin| PluginId { plugin, ..id }.to_string());
    Err(unknown("plugin", &id.to_string(), known, "pan list PACK shows its plugins"))
}

/// A global value may be meant for a skill that only some other project has.
fn is_in_any_project(settings: &Settings, name: &str) -> Result<bool> {
    for project in &settings.projects()?.0 {
        let scope = Scope { dir: project.path.clone(), ..Scope::default() };
        if across::native_skills(&settings.home, &scope)?.contains_key(name) {
            return Ok(true);
        }
    }
    Ok(false)
}
