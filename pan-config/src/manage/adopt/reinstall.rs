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
    verb: &'static str,
    /// The words that name a marketplace's source at a ref.
    at_ref: fn(&str, &str) -> String,
    /// Whether the configuration directory has a marketplace of this name.
    knows: fn(&Utf8Path, &str) -> Result<bool>,
}

const PLUGIN_INSTALLERS: [PluginInstaller; 2] = [
    PluginInstaller {
        harness: "claude",
        verb: "install",
        at_ref: with_fragment,
        knows: |dir, name| Ok(read_json(&dir.join("plugins/known_marketplaces.json"))?.get(name).is_some()),
    },
    PluginInstaller {
        harness: "codex",
        verb: "add",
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
pub fn command(home: &Home, original: &Original) -> Result<String> {
    let mut steps = Vec::new();
    if let Some(dir) = &original.project {
        steps.push(format!("cd {}", shell_word(dir.as_str())));
    }

    let key = shell_word(&original.key);
    match plugin_installers().find(|(harness, _)| harness.facts().title == original.installer) {
        Some((harness, installer)) => {
            if let Some(source) = source_of(original, installer.at_ref)
                && !installer.has_marketplace_of(&original.key, &harness.config_dir(home))?
            {
                steps.push(format!("{} plugin marketplace add {source}", harness.name()));
            }
            let scope = original.scope.as_ref().map(|scope| format!(" --scope {}", shell_word(scope)));
            steps.push(format!(
                "{} plugin {} {key}{}",
                harness.name(),
                installer.verb,
                scope.unwrap_or_default()
            ));
        }
        None => {
            let source = source_of(original, with_fragment).unwrap_or("SOURCE".into());
            let global = if original.project.is_some() { "" } else { " --global" };
            steps.push(format!("npx skills add {source} --skill {key}{global}"));
        }
    }
    Ok(steps.join(" && "))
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
