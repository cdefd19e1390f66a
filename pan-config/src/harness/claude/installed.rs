//! The plugins that Claude Code has installed.

use anyhow::{Result, bail};
use camino::Utf8Path;
use serde_json::{Map, Value};

use super::settings::Settings;
use crate::error::problem;
use crate::harness::installed::read_json;
use crate::harness::{Belongings, Installation, Installed};
use crate::model::Survey;
use crate::names::{Commit, plain_name};
use crate::scope::Scope;

use crate::sys::observe::Observe;
use crate::text::shell_word;

const RECORDS: &str = "plugins/installed_plugins.json";

/// Each kind's key in a manifest, and its usual place.
const CODE: [(&str, &str); 6] = [
    ("hooks", "hooks/hooks.json"),
    ("mcpServers", ".mcp.json"),
    ("lspServers", ".lsp.json"),
    ("monitors", "monitors"),
    ("bin", "bin"),
    ("workflows", "workflows"),
];
const PROMPTS: [(&str, &str); 3] =
    [("commands", "commands"), ("agents", "agents"), ("outputStyles", "output-styles")];

/// A skills-only pack has the name of its id, and so loads beside the plugin that it is made from.
pub fn check_pack(config_dir: &Utf8Path, id: &str, survey: &Survey) -> Result<()> {
    let names = survey.plugin_names.iter().map(String::as_str).filter(|name| *name != id && !survey.is_whole);
    let installed = among(config_dir, &Scope::default(), Some(&names.collect::<Vec<_>>()))?;
    if let Some(Installed { key, .. }) = installed.iter().find(|plugin| plugin.is_on) {
        bail!(problem(
            "also installed as a Claude plugin — skills will appear twice",
            format_args!("run claude plugin uninstall {}", shell_word(key))
        ));
    }
    Ok(())
}

pub fn among(config_dir: &Utf8Path, scope: &Scope, names: Option<&[&str]>) -> Result<Vec<Installed>> {
    let records = read_json(&config_dir.join(RECORDS))?;
    let keys = || records["plugins"].as_object().into_iter().flat_map(Map::keys);
    if !keys()
        .any(|key| names.is_none_or(|names| names.iter().any(|name| key.starts_with(&format!("{name}@")))))
    {
        return Ok(Vec::new());
    }
    let settings = Settings::load(config_dir, Some(scope.root()))?;
    let installed = |(key, records): (&String, &Value)| {
        let name = key.split('@').next().filter(|name| names.is_none_or(|names| names.contains(name)))?;
        let is_on = settings.get(&["enabledPlugins", key]).as_bool();
        let is_for_here =
            |record: &Value| record["projectPath"].as_str().is_none_or(|dir| scope.dir.starts_with(dir));
        let record = records.as_array().and_then(|all| all.iter().find(|record| is_for_here(record)));
        let is_elsewhere = record.is_none() && !records[0].is_null();
        (is_on == Some(true) || !is_elsewhere).then_some(())?;
        let record = record.unwrap_or(&records[0]);
        let dir = record["installPath"].as_str().map(Utf8Path::new);
        let manifest_file = dir.map(|dir| dir.join(".claude-plugin/plugin.json"));
        let manifest = manifest_file.as_deref().and_then(|file| read_json(file).ok()).unwrap_or_default();
        let has = |(key, place): (&str, &str)| {
            dir.is_some_and(|dir| dir.join(place).status().exists())
                || !manifest[key].is_null()
                || !record["entryDeclarations"][key].is_null()
        };
        let data_of = |key: &str| config_dir.join("plugins/data").join(plain_name(key));
        Some(Installed {
            name: name.to_owned(),
            key: key.clone(),
            dir: dir.map(Into::into),
            is_on: is_on.unwrap_or(true),
            declared: record["entryDeclarations"].clone(),
            has_code: CODE.into_iter().any(has),
            has_hooks: has(CODE[0])
                || !dir.is_some_and(|dir| dir.status().is_dir())
                || manifest_file.is_some_and(|file| file.status().exists() && manifest.is_null()),
            has_prompts: PROMPTS.into_iter().any(has),
            belongings: options(&settings, name, key, &manifest)
                .or_else(|| Belongings::packages(dir?))
                .or_else(|| Belongings::data(&data_of(key), &data_of(&mounted(name)))),
        })
    };
    Ok(records["plugins"].as_object().into_iter().flatten().filter_map(installed).collect())
}

/// The key of a plugin that comes by `--plugin-dir`.
fn mounted(name: &str) -> String {
    format!("{name}@inline")
}

fn options(settings: &Settings, name: &str, key: &str, manifest: &Value) -> Option<Belongings> {
    // Their values are with the user's credentials, where we do not look.
    let mut declared = manifest["userConfig"].as_object().into_iter().flat_map(Map::values);
    if declared.any(|option| option["sensitive"] == true) {
        return Some(Belongings {
            what: "secret options",
            move_them: "uninstall it, and set them again with /plugin".into(),
        });
    }
    let [theirs, ours] = [key, &mounted(name)].map(|key| settings.get(&["pluginConfigs", key, "options"]));
    let move_them = format!("copy {key} to {} under pluginConfigs in settings.json", mounted(name));
    theirs
        .as_object()?
        .keys()
        .any(|option| ours[option].is_null())
        .then_some(Belongings { what: "options", move_them })
}

pub fn installations(config_dir: &Utf8Path) -> Result<Vec<Installation>> {
    let marketplaces = read_json(&config_dir.join("plugins/known_marketplaces.json"))?;
    let installation = |key: &String, record: &Value| {
        let (name, marketplace) = key.split_once('@')?;
        let (source, project) =
            (&marketplaces[marketplace]["source"], record["projectPath"].as_str().map(Utf8Path::new));
        let url = match source["source"].as_str() {
            Some("github") => source["repo"].as_str().map(|repo| format!("https://github.com/{repo}")),
            Some("git") => source["url"].as_str().map(Into::into),
            Some("directory") => source["path"].as_str().map(Into::into),
            _ => None,
        };
        let scope = record["scope"]
            .as_str()
            .filter(|scope| *scope != "user")
            .map(|scope| format!(" --scope {}", shell_word(scope)));
        let is_on = Settings::load(config_dir, project)
            .map(|settings| settings.get(&["enabledPlugins", key]) != false);
        let files = record["installPath"].as_str()?.into();
        Some(is_on.map(|is_on| Installation {
            installer: super::FACTS.title,
            key: key.clone(),
            name: name.to_owned(),
            files,
            source: url,
            reference: source["ref"].as_str().map(Into::into),
            commit: record["gitCommitSha"].as_str().and_then(Commit::parse),
            marketplace: Some(
                marketplaces[marketplace]["installLocation"].as_str().unwrap_or("/nonexistent").into(),
            ),
            project: project.map(Into::into),
            is_on,
            is_recorded_in_repository: false,
            removal: format!(
                "claude plugin uninstall {}{} --keep-data",
                shell_word(key),
                scope.unwrap_or_default()
            ),
        }))
    };
    let records = read_json(&config_dir.join(RECORDS))?;
    let plugins = records["plugins"].as_object().into_iter().flatten();
    let all = plugins
        .flat_map(|(key, records)| records.as_array().into_iter().flatten().map(move |record| (key, record)));
    all.filter_map(|(key, record)| installation(key, record)).collect()
}
