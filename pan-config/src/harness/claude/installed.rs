//! The plugins that Claude Code has installed.

use anyhow::{Result, bail};
use camino::Utf8Path;
use serde_json::Value;

use crate::error::problem;
use crate::harness::Installed;
use crate::model::Survey;
use crate::scope::Scope;
use crate::sys::files;
use crate::text::{shell_word, without_bom};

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
    if let Some(Installed { key, .. }) =
        among(config_dir, &Scope::default(), &names.collect::<Vec<_>>()).first()
    {
        bail!(problem(
            "also installed as a Claude plugin — skills will appear twice",
            format_args!("run claude plugin uninstall {}", shell_word(key))
        ));
    }
    Ok(())
}

pub fn among(config_dir: &Utf8Path, scope: &Scope, names: &[&str]) -> Vec<Installed> {
    let text = files::peek(&config_dir.join(RECORDS)).unwrap_or_default();
    if !names.iter().any(|name| text.contains(&format!("\"{name}@"))) {
        return Vec::new();
    }
    let project = scope.root().join(".claude");
    let settings = [
        project.join("settings.local.json"),
        project.join("settings.json"),
        config_dir.join("settings.json"),
    ];
    let settings = settings.map(|file| read(&file));
    let installed = |(key, records): (&String, &Value)| {
        let name = key.split('@').next().filter(|name| names.contains(name))?;
        let is_on = settings.iter().find_map(|settings| settings["enabledPlugins"][key].as_bool());
        let is_for_here =
            |record: &Value| record["projectPath"].as_str().is_none_or(|dir| scope.dir.starts_with(dir));
        let record = records.as_array().and_then(|all| all.iter().find(|record| is_for_here(record)));
        let is_elsewhere = record.is_none() && !records[0].is_null();
        is_on.unwrap_or(!is_elsewhere).then_some(())?;
        let record = record.unwrap_or(&records[0]);
        let dir = record["installPath"].as_str().map(Utf8Path::new);
        let manifest = dir.map(|dir| read(&dir.join(".claude-plugin/plugin.json"))).unwrap_or_default();
        let has = |(key, place): (&str, &str)| {
            dir.is_some_and(|dir| dir.join(place).exists())
                || !manifest[key].is_null()
                || !record["entryDeclarations"][key].is_null()
        };
        Some(Installed {
            name: name.to_owned(),
            key: key.clone(),
            has_code: CODE.into_iter().any(has),
            has_prompts: PROMPTS.into_iter().any(has),
        })
    };
    let records: Value = serde_json::from_str(without_bom(&text)).unwrap_or_default();
    records["plugins"].as_object().into_iter().flatten().filter_map(installed).collect()
}

fn read(file: &Utf8Path) -> Value {
    serde_json::from_str(without_bom(&files::peek(file).unwrap_or_default())).unwrap_or_default()
}
