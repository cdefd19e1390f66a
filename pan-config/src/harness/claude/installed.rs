//! The user's own plugins, from every place that Claude Code loads them from.

use anyhow::{Result, bail};
use camino::Utf8Path;
use serde_json::{Map, Value};

use super::home::TITLE;
use super::plugin::OwnPlugin;
use super::records::{self, Marketplace, Record};
use super::settings::{PLUGIN_CONFIGS, Session, Settings};
use crate::error::problem;
use crate::harness::installed::KnownMarketplace;
use crate::harness::{Extras, Installation, Installed};
use crate::model::Survey;
use crate::names::{Commit, plain_name};
use crate::scope::Scope;
use crate::settings::options::Declared;
use crate::sys::disk;
use crate::text::shell_word;

/// In the key of a plugin that comes by `--plugin-dir`.
pub const INLINE: &str = "inline";
/// In the key of one that lies among the skills.
pub const SKILLS_DIR: &str = "skills-dir";

/// By which settings speak of one of our plugins.
pub fn inline_key(name: &str) -> String {
    format!("{name}@{INLINE}")
}

/// A skills-only pack has the name of its id, and so loads beside the plugin that it is made from.
pub fn check_pack(config_dir: &Utf8Path, id: &str, survey: &Survey) -> Result<()> {
    let names: Vec<_> = survey.plugin_names.iter().map(String::as_str).filter(|name| *name != id).collect();
    if names.is_empty() {
        return Ok(());
    }

    let installed = among(config_dir, &Scope::default(), Some(&names))?;
    let (key, verb) = match installed.into_iter().find(|plugin| plugin.is_on) {
        Some(Installed { key, extras: None, options, .. })
            if options.is_empty() && !key.ends_with(SKILLS_DIR) =>
        {
            (key, "uninstall")
        }
        Some(Installed { key, .. }) => (key, "disable"),
        None => match listed_without_record(config_dir, &names)? {
            Some(key) => (key, "uninstall"),
            None => return Ok(()),
        },
    };
    bail!(problem(
        "also installed as a Claude plugin — skills will appear twice",
        format_args!("run claude plugin {verb} {}", shell_word(&key))
    ))
}

/// Overdeck goes by the key alone.
fn listed_without_record(config_dir: &Utf8Path, names: &[&str]) -> Result<Option<String>> {
    let mut keys =
        records::read(config_dir)?.into_iter().filter(|(_, records)| records.is_empty()).map(|it| it.0);
    Ok(keys.find(|key| key.split_once('@').is_some_and(|(name, _)| names.contains(&name))))
}

pub fn among(config_dir: &Utf8Path, scope: &Scope, names: Option<&[&str]>) -> Result<Vec<Installed>> {
    let settings = Settings::readable(config_dir, Some(Session::of(scope)))?;
    let enabled: Vec<_> = settings.enabled_plugins().collect();

    let mut plugins = of_marketplaces(config_dir, &scope.dir, &enabled)?;
    plugins.extend(plugins_in(&config_dir.join("skills"), SKILLS_DIR)?);
    let own_count = plugins.len();
    if scope.dir.join(".claude") != config_dir && scope.dir.is_absolute() {
        plugins.extend(plugins_in(&scope.dir.join(".claude/skills"), SKILLS_DIR)?);
    }

    let is_wanted = |plugin: &OwnPlugin| names.is_none_or(|names| plugin.is_among(names));
    if !plugins.iter().any(is_wanted) {
        return Ok(Vec::new());
    }

    let settings = settings.complete()?;
    let personal = Settings::load(config_dir, None)?;
    let mut installed = Vec::new();
    for (position, plugin) in plugins.into_iter().enumerate().filter(|(_, plugin)| is_wanted(plugin)) {
        // A repository could otherwise keep out a guard that the user allowed.
        let is_own = position < own_count;
        installed.push(Installed {
            is_on: settings.enables(&plugin.key) != Some(false),
            has_code: plugin.has_code()?,
            has_hooks: plugin.has_hooks()?,
            has_prompts: plugin.has_prompts()?,
            extras: if is_own { extras(config_dir, &personal, &plugin)? } else { None },
            options: if is_own { options(&personal, &plugin) } else { Vec::new() },
            has_packages: position < own_count && plugin.has_file("node_modules")?,
            data_dir: None,
            name: plugin.name,
            key: plugin.key,
            dir: plugin.dir,
            declared: plugin.declared,
        });
    }
    Ok(installed)
}

/// Those that are installed for `dir`, and the `enabled` ones, which it loads even without a record.
pub fn of_marketplaces(config_dir: &Utf8Path, dir: &Utf8Path, enabled: &[&str]) -> Result<Vec<OwnPlugin>> {
    let mut all = records::read(config_dir)?;
    for key in enabled {
        all.entry((*key).to_owned()).or_default();
    }
    if all.is_empty() {
        return Ok(Vec::new());
    }

    let marketplaces = records::marketplaces(config_dir)?;
    let mut plugins = Vec::new();
    for (key, records) in &all {
        let Some((name, marketplace_name)) = key.split_once('@') else { continue };
        let marketplace = marketplaces.get(marketplace_name);
        let is_for_here =
            |record: &&Record| record.project_path.as_ref().is_none_or(|it| dir.starts_with(it));
        let record = records.iter().find(is_for_here);
        if record.is_none() && !enabled.contains(&key.as_str()) {
            continue;
        }

        let record = record.or(records.first());
        let in_marketplace = match marketplace {
            Some(marketplace) if marketplace.is_directory() || record.is_none() => marketplace.find(name)?,
            _ => None,
        };
        let (files, declared) = match (in_marketplace, record) {
            (Some((files, entry)), _) => (Some(files), entry),
            (None, Some(record)) => (record.install_path.clone(), record.entry_declarations.clone()),
            (None, None) => match records::cached_copy(config_dir, marketplace_name, name)? {
                Some(files) => (Some(files), Value::Null),
                None => continue,
            },
        };
        plugins.push(OwnPlugin::listed(key, files, declared)?);
    }
    Ok(plugins)
}

/// The children of `parent` that have a manifest.
pub fn plugins_in(parent: &Utf8Path, origin: &str) -> Result<Vec<OwnPlugin>> {
    let mut plugins = Vec::new();
    for (name, _) in disk::entries(parent)? {
        if !name.starts_with('.') {
            plugins.extend(OwnPlugin::unlisted(&parent.join(name), origin)?);
        }
    }
    Ok(plugins)
}

/// The values of sensitive ones are with the user's credentials, where we do not look.
fn options(settings: &Settings, plugin: &OwnPlugin) -> Vec<Declared> {
    let theirs = settings.options(&plugin.key);
    let ours = settings.options(&inline_key(&plugin.name));

    let mut options = Declared::among(plugin.declares(Declared::KEY));
    options.retain(|it| (it.is_sensitive || theirs.contains_key(&it.key)) && !ours.contains_key(&it.key));
    options
}

fn extras(config_dir: &Utf8Path, settings: &Settings, plugin: &OwnPlugin) -> Result<Option<Extras>> {
    let theirs = &plugin.key;
    let ours = &inline_key(&plugin.name);

    // `pan option` sets only what a plugin declares.
    let is_declared = |key: &str| !plugin.declares(Declared::KEY)[key].is_null();
    let of_ours = settings.options(ours);
    if settings.options(theirs).keys().any(|key| !is_declared(key) && !of_ours.contains_key(key)) {
        let next_step = format!("copy {theirs} to {ours} under {PLUGIN_CONFIGS} in settings.json");
        return Ok(Some(Extras { what: "options", next_step }));
    }

    let data = records::plugins_dir(config_dir).join("data");
    Extras::data(&data.join(plain_name(theirs)), &data.join(plain_name(ours)))
}

pub fn installations(config_dir: &Utf8Path) -> Result<Vec<Installation>> {
    let marketplaces = records::marketplaces(config_dir)?;
    let unknown = Marketplace::default();

    let mut installations = Vec::new();
    for (key, records) in records::read(config_dir)? {
        let Some((name, marketplace)) = key.split_once('@') else { continue };
        let Marketplace { source, install_location } = marketplaces.get(marketplace).unwrap_or(&unknown);
        for record in &records {
            let Some(files) = &record.install_path else { continue };
            let session = record.project_path.as_deref().map(|dir| Session { root: dir, dir });
            let settings = Settings::load(config_dir, session)?;
            installations.push(Installation {
                installer: TITLE,
                key: key.clone(),
                name: name.to_owned(),
                files: files.clone(),
                source: source.url(),
                reference: source.reference.clone(),
                commit: record.git_commit_sha.as_deref().and_then(Commit::parse),
                marketplace: Some(install_location.clone().unwrap_or_else(|| "/nonexistent".into())),
                project: record.project_path.clone(),
                is_on: settings.enables(&key) != Some(false),
                is_recorded_in_repository: false,
                removal: removal(&key, record, &settings)?,
                options: options_to_carry(config_dir, &key, name)?,
            });
        }
    }
    Ok(installations)
}

/// Where the user has given our mount a value of its own, that goes on applying.
fn options_to_carry(config_dir: &Utf8Path, key: &str, name: &str) -> Result<Map<String, Value>> {
    let personal = Settings::load(config_dir, None)?;
    let of_ours = personal.options(&inline_key(name));

    let mut options = personal.options(key);
    for (key, value) in &mut options {
        if let Some(ours) = of_ours.get(key) {
            value.clone_from(ours);
        }
    }
    Ok(options)
}

/// Even with `--keep-data`, uninstalling a plugin erases its options.
fn removal(key: &str, record: &Record, settings: &Settings) -> Result<String> {
    let plugin = OwnPlugin::listed(key, record.install_path.clone(), record.entry_declarations.clone())?;
    let has_options = plugin.takes_options() || !settings.get(&[PLUGIN_CONFIGS, key]).is_null();

    let mut target = shell_word(key).into_owned();
    if let Some(scope) = record.scope.as_deref().filter(|scope| *scope != "user") {
        target += &format!(" --scope {}", shell_word(scope));
    }
    Ok(if has_options {
        format!("claude plugin disable {target}")
    } else {
        format!("claude plugin uninstall {target} --keep-data")
    })
}

pub fn marketplaces(config_dir: &Utf8Path) -> Result<Vec<KnownMarketplace>> {
    let known = |(name, Marketplace { source, install_location }): (String, Marketplace)| {
        let url = source.url()?.into();
        let marketplace =
            crate::settings::Marketplace { name, url, reference: source.reference, path: String::new() };
        Some(KnownMarketplace { marketplace, copy: install_location })
    };
    let mut all: Vec<_> = records::marketplaces(config_dir)?.into_iter().filter_map(known).collect();
    all.sort_by(|a, b| a.marketplace.name.cmp(&b.marketplace.name));
    Ok(all)
}
