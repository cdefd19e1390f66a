//! What was adopted and whose installed copy is gone or off, so that only the launcher brings it.

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;

use super::{reinstall, skills_cli};
use crate::harness::{Harness, Installation, across};
use crate::home::Home;
use crate::settings::adopted::Original;
use crate::settings::{Adopted, AdoptedSkill, PackEntry, Settings};
use crate::state::{Item, Registry};
use crate::store::Cached;
use crate::sys::{disk, files};

#[derive(Serialize)]
pub struct Missing {
    pub name: String,
    pub installer: String,
    pub project: Option<Utf8PathBuf>,
    /// The command line that installs it again.
    pub install: String,
}

pub fn missing(settings: &Settings) -> Result<Vec<Missing>> {
    let home = &settings.home;
    let adopted = settings.adopted()?;
    if *adopted == Adopted::default() {
        return Ok(Vec::new());
    }
    let mut plugins = Vec::new();
    for harness in Harness::all() {
        plugins.extend(harness.installations(&harness.config_dir(home))?);
    }

    let mut missing = Vec::new();
    for original in originals(settings, &adopted, &plugins)? {
        if let Some(install) = way_back(home, &original, &plugins)? {
            let Original { key, installer, project, .. } = original;
            missing.push(Missing { name: key, installer, project, install });
        }
    }
    Ok(missing)
}

/// `None` if nothing is missing.
fn way_back(home: &Home, original: &Original, plugins: &[Installation]) -> Result<Option<String>> {
    let Original { installer, key, project, .. } = original;
    if let Some(dir) = project
        && !disk::is_dir(dir)?
    {
        return Ok(None);
    }
    if installer == skills_cli::INSTALLER && !skills_cli::copies(home, project.as_deref(), key)?.is_empty() {
        return Ok(None);
    }
    match plugins.iter().find(|it| it.installer == installer && it.key == *key && it.project == *project) {
        Some(plugin) if original.was_on && !plugin.is_on => Ok(reinstall::enable(original)),
        Some(_) => Ok(None),
        None => reinstall::install(home, original).map(Some),
    }
}

/// All that was adopted, but for the packs that the user has removed since.
fn originals(settings: &Settings, adopted: &Adopted, plugins: &[Installation]) -> Result<Vec<Original>> {
    let home = &settings.home;
    let registry = Registry::global(settings)?;
    let recorded = adopted.adoptions.iter().filter(|adoption| registry.mentions(&adoption.pack));
    let mut originals: Vec<_> = recorded.map(|adoption| adoption.original.clone()).collect();

    // An earlier release kept only names and paths.
    for key in &adopted.plugins {
        let is_recorded = adopted.adoptions.iter().any(|adoption| adoption.original.key == *key);
        if !is_recorded && !plugins.iter().any(|plugin| plugin.key == *key) {
            originals.extend(infer_plugin(home, &registry, key)?);
        }
    }
    for skill in &adopted.skills {
        let Some(pack) = registry.get(&skill.pack) else { continue };
        let inferred = infer_skill(home, pack, skill);
        let is_it = |known: &Original| {
            known.installer == inferred.installer
                && skills_cli::directory_of(&known.key) == files::name(&skill.copy)
                && known.project == inferred.project
        };
        if !originals.iter().any(is_it) {
            originals.push(inferred);
        }
    }
    Ok(originals)
}

/// For each harness that has its marketplace, or else for the first that has a configuration.
fn infer_plugin(home: &Home, registry: &Registry, key: &str) -> Result<Vec<Original>> {
    let (mut with_marketplace, mut configured) = (Vec::new(), None);
    for (harness, installer) in reinstall::plugin_installers() {
        let config_dir = harness.config_dir(home);
        if installer.has_marketplace_of(key, &config_dir)? {
            with_marketplace.push(harness);
        }
        if configured.is_none() && disk::is_dir(&config_dir.join("plugins"))? {
            configured = Some(harness);
        }
    }
    if with_marketplace.is_empty() {
        with_marketplace.push(configured.unwrap_or(Harness::DEFAULT));
    }

    let name = key.split_once('@').map_or(key, |(name, _)| name);
    let marketplace = registry.iter().find(|pack| lists(home, pack, name));
    let original = |harness: Harness| Original {
        installer: harness.facts().title.to_owned(),
        key: key.to_owned(),
        source: marketplace.map(source_of),
        ..Original::default()
    };
    Ok(with_marketplace.into_iter().map(original).collect())
}

/// Whether `pack` is a marketplace with the plugin `name`.
fn lists(home: &Home, pack: &PackEntry, name: &str) -> bool {
    // Without its cache, the plugin is still named, and only the marketplace's address is not.
    let survey = || Cached::open(home, pack)?.survey();
    pack.read_options.listed_as.is_none()
        && (pack.read_options.plugins.iter().any(|plugin| plugin == name)
            || survey().is_ok_and(|survey| survey.authored().any(|plugin| plugin.name == name)))
}

fn infer_skill(home: &Home, pack: &PackEntry, skill: &AdoptedSkill) -> Original {
    let is_in = |project: Option<&Utf8Path>| {
        across::skill_roots(home, project)
            .iter()
            .any(|root| skill.copy.parent() == Some(&files::real_path(root)))
    };
    let project = skill.copy.ancestors().find(|dir| !is_in(None) && is_in(Some(dir)));
    Original {
        installer: skills_cli::INSTALLER.to_owned(),
        key: Item::named(&skill.skill).name.to_owned(),
        project: project.map(Into::into),
        source: Some(source_of(pack)),
        ..Original::default()
    }
}

fn source_of(pack: &PackEntry) -> String {
    pack.url.without_credentials().expose().to_owned()
}
