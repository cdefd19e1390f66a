//! The command lines with which each installer installs something.

use anyhow::Result;
use camino::Utf8Path;

use crate::harness::Harness;
use crate::harness::installed::read_json;
use crate::home::Home;
use crate::names::SourceUrl;
use crate::settings::adopted::Original;
use crate::sys::disk;
use crate::text::shell_word;

/// A harness that installs plugins from marketplaces.
pub struct PluginInstaller {
    harness: &'static str,
    install: &'static str,
    /// If it has a command that turns an installed plugin on.
    enable: Option<&'static str>,
    /// The words that name a marketplace's source at a ref.
    at_ref: fn(&str, &str) -> String,
    /// Whether the configuration directory has a marketplace of this name.
    knows: fn(&Utf8Path, &str) -> Result<bool>,
}

const PLUGIN_INSTALLERS: [PluginInstaller; 2] = [
    PluginInstaller {
        harness: "claude",
        install: "install",
        enable: Some("enable"),
        at_ref: with_fragment,
        knows: |dir, name| Ok(read_json(&dir.join("plugins/known_marketplaces.json"))?.get(name).is_some()),
    },
    PluginInstaller {
        harness: "codex",
        install: "add",
        enable: None,
        at_ref: |source, reference| format!("{} --ref {}", shell_word(source), shell_word(reference)),
        knows: |dir, name| {
            let text = disk::read_lossy(&dir.join("config.toml"))?.unwrap_or_default();
            let config: toml_edit::DocumentMut = text.parse()?;
            Ok(config.get("marketplaces").and_then(|all| all.get(name)).is_some())
        },
    },
];

pub fn plugin_installers() -> impl Iterator<Item = (Harness, &'static PluginInstaller)> {
    PLUGIN_INSTALLERS.iter().filter_map(|installer| Some((Harness::named(installer.harness)?, installer)))
}

impl PluginInstaller {
    pub fn has_marketplace_of(&self, key: &str, config_dir: &Utf8Path) -> Result<bool> {
        (self.knows)(config_dir, key.split_once('@').map_or(key, |(_, marketplace)| marketplace))
    }
}

/// One line for a shell.
pub fn install(home: &Home, original: &Original) -> Result<String> {
    let Some((harness, installer)) = installer_of(original) else {
        let source = source_of(original, with_fragment).unwrap_or("SOURCE".into());
        let global = if original.project.is_some() { "" } else { " --global" };
        let add = format!("npx skills add {source} --skill {}{global}", shell_word(&original.key));
        return Ok(in_its_project(original, add));
    };

    let mut line = plugin_command(harness, installer.install, original);
    if let Some(source) = source_of(original, installer.at_ref)
        && !installer.has_marketplace_of(&original.key, &harness.config_dir(home))?
    {
        line = format!("{} plugin marketplace add {source} && {line}", harness.name());
    }
    Ok(in_its_project(original, line))
}

/// Like [`install`], for a plugin that is still there and was turned off.
pub fn enable(original: &Original) -> Option<String> {
    let (harness, installer) = installer_of(original)?;
    Some(in_its_project(original, plugin_command(harness, installer.enable?, original)))
}

/// `None` for a skill.
fn installer_of(original: &Original) -> Option<(Harness, &'static PluginInstaller)> {
    plugin_installers().find(|(harness, _)| harness.facts().title == original.installer)
}

fn plugin_command(harness: Harness, verb: &str, original: &Original) -> String {
    let scope = original.scope.as_ref().map(|scope| format!(" --scope {}", shell_word(scope)));
    format!("{} plugin {verb} {}{}", harness.name(), shell_word(&original.key), scope.unwrap_or_default())
}

fn in_its_project(original: &Original, line: String) -> String {
    match &original.project {
        Some(dir) => format!("cd {} && {line}", shell_word(dir.as_str())),
        None => line,
    }
}

fn source_of(original: &Original, at_ref: fn(&str, &str) -> String) -> Option<String> {
    let source = original.source.as_ref()?;
    Some(match &original.reference {
        // A directory is taken as it is.
        Some(reference) if !SourceUrl::from(source).is_local() => at_ref(source, reference),
        _ => shell_word(source).into_owned(),
    })
}

fn with_fragment(source: &str, reference: &str) -> String {
    shell_word(&format!("{source}#{reference}")).into_owned()
}
